#include <simdjson.h>

#include "host/formats/excerpt.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/records/record_format.hpp"
#include "host/formats/records/record_lines.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::formats {
namespace {

std::optional<simdjson::dom::element> field_named(simdjson::dom::object object,
                                                  std::string_view name) {
  for (const auto [key, value] : object) {
    if (equal_ignoring_case(key, name)) return value;
  }
  return std::nullopt;
}

std::optional<std::string_view> text_of(std::optional<simdjson::dom::element> value) {
  if (!value || !value->is_string()) return std::nullopt;
  return value->get_string().value_unsafe();
}

/// A string without its quotes, and any other value as JSON. Nothing for a null.
std::optional<std::string> written(std::optional<simdjson::dom::element> value) {
  if (!value || value->is_null()) return std::nullopt;
  const std::optional<std::string_view> text = text_of(value);
  return text ? std::string(*text) : simdjson::minify(*value);
}

/// A JSON object a line.
class JsonLinesFormat final : public RecordFormat {
 public:
  explicit JsonLinesFormat(ReadOptions options) : options_(std::move(options)) {}

  void parse(RecordBatch& batch, std::string_view part) const override {
    simdjson::dom::parser parser;
    for_each_record_line(batch, part, [&](std::string_view content, std::uint32_t number) {
      parse_line(parser, content, number, batch);
    });
  }

 private:
  void parse_line(simdjson::dom::parser& parser, std::string_view line, std::uint32_t number,
                  RecordBatch& batch) const {
    simdjson::dom::object object;
    auto failure = parser.parse(line.data(), line.size()).get(object);
    if (failure == simdjson::UTF8_ERROR) {
      ByteBuffer repaired;
      system::append_as_utf8(line, repaired);
      failure = parser.parse(repaired.data(), repaired.size()).get(object);
    }
    if (failure) {
      batch.add_error({"bad_json", excerpt(line) + " is not one whole JSON object"}, number);
      return;
    }

    if (const auto fen = find_fen(object)) {
      batch.add_position(*fen, number, options_.chess960).operations = {};  // the parser's memory
    } else {
      const std::string& name = options_.fen_column;
      const std::string cause =
          name.empty() ? "no field holds a position" : "no text in " + excerpt(name);
      batch.records.push_back({.line = number, .errors = {{"missing_fen", cause}}});
    }
    for (std::size_t tag = 0; tag < options_.tags.size(); ++tag) {
      append_tag(batch.tags[tag], written(field_named(object, options_.tags[tag])));
    }
    if (options_.cells.empty() || !field_named(object, options_.cells[0])) return;
    std::vector<std::string>& kept = batch.add_cells();
    for (const std::string& name : options_.cells)
      kept.push_back(written(field_named(object, name)).value_or(""));
  }

  std::optional<std::string_view> find_fen(simdjson::dom::object object) const {
    if (!options_.fen_column.empty()) return text_of(field_named(object, options_.fen_column));
    if (const auto named = field_named(object, "fen")) return text_of(named);
    for (const auto field : object) {
      if (const auto text = text_of(field.value); text && resembles_fen(*text)) return text;
    }
    return std::nullopt;
  }

  ReadOptions options_;
};

}  // namespace

std::vector<std::string> json_field_names(std::string_view line) {
  simdjson::dom::parser parser;
  simdjson::dom::object object;
  std::vector<std::string> names;
  if (parser.parse(line.data(), line.size()).get(object)) return names;
  for (const auto field : object) names.emplace_back(field.key);
  return names;
}

std::unique_ptr<RecordFormat> make_json_lines_format(const ReadOptions& options) {
  return std::make_unique<JsonLinesFormat>(options);
}

}  // namespace gridmate::formats
