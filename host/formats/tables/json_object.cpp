#include "host/formats/tables/json_object.hpp"

#include <simdjson.h>

#include "core/text/ascii.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::formats {

struct JsonObjectReader::State {
  bool split() {
    namespace json = simdjson::ondemand;
    json::document document;
    json::object object;
    text.room(simdjson::SIMDJSON_PADDING);
    if (parser.iterate(text.data(), text.size(), text.size() + simdjson::SIMDJSON_PADDING)
            .get(document) ||
        document.get_object().get(object)) {
      return false;
    }
    for (auto member : object) {
      Field& field = fields.emplace_back();
      json::value value;
      json::json_type type{};
      if (member.unescaped_key().get(field.name) || member.value().get(value)) return false;
      const bool is_known = !value.type().get(type);
      field.is_string = is_known && type == json::json_type::string;
      if (!is_known || (type != json::json_type::array && type != json::json_type::object)) {
        field.value = trim(value.raw_json_token());
        if (field.is_string && field.value.find('\\') == std::string_view::npos) {
          field.value = field.value.substr(1, field.value.size() - 2);
        } else if (field.is_string && value.get_string().get(field.value)) {
          return false;
        }
      } else if (simdjson::to_json_string(value).get(field.value)) {
        return false;
      }
    }
    return document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  }

  simdjson::ondemand::parser parser;
  ByteBuffer text;
  std::vector<Field> fields;
};

JsonObjectReader::JsonObjectReader() : state_(std::make_unique<State>()) {}

JsonObjectReader::~JsonObjectReader() = default;

const std::vector<JsonObjectReader::Field>* JsonObjectReader::read(std::string_view text) {
  state_->fields.clear();
  state_->text.clear();
  system::append_as_utf8(text, state_->text);
  return state_->split() ? &state_->fields : nullptr;
}

void append_minified(std::string_view json, ByteBuffer& out) {
  char* const room = out.room(json.size() + simdjson::SIMDJSON_PADDING);
  std::size_t size = 0;
  if (simdjson::minify(json.data(), json.size(), room, size)) return out.append(json);
  out.commit(room + size);
}

}  // namespace gridmate::formats
