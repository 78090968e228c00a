#include "host/formats/output/row_encoder.hpp"

#include <fmt/format.h>

#include <iomanip>
#include <sstream>

#include "core/text/pen.hpp"
#include "core/text/safety.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::formats {
namespace {

/// Whether all is printable ASCII other than `"` and `special`. No early exit, so it vectorises.
bool is_ordinary(std::string_view text, char special) {
  unsigned char found = 0;
  for (const char c : text) {
    const bool unprintable = static_cast<unsigned char>(c - ' ') > '~' - ' ';
    found |= static_cast<unsigned char>(unprintable) | static_cast<unsigned char>(c == '"') |
             static_cast<unsigned char>(c == special);
  }
  return found == 0;
}

bool may_start_formula(char c) { return c == '=' || c == '@' || c == '+' || c == '-' || c <= ' '; }

}  // namespace

bool DelimitedEscape::is_plain(const Column& column) const {
  if (!is_ordinary(column.values(), separator)) return false;
  if (column.values().empty()) return true;
  for (std::size_t row = 0; row < column.size(); ++row) {
    const std::string_view text = column.text_at(row);
    if (!text.empty() && may_start_formula(text.front()) && is_formula(text)) return false;
  }
  return true;
}

std::string DelimitedEscape::operator()(std::string_view text) const {
  const std::string shown = is_ordinary(text, separator)
                                ? std::string(text)
                                : system::printable(text, keep_line_breaks ? "\t\n\r" : "");
  std::string cell(2 * shown.size() + "\"'\""sv.size(), ' ');
  Pen pen{cell.data()};
  spell_delimited(pen, shown, is_formula(text), separator);
  cell.resize(pen.at - cell.data());
  return cell;
}

bool JsonEscape::is_plain(const Column& column) { return is_ordinary(column.values(), '\\'); }

std::string JsonEscape::operator()(std::string_view text) const {
  std::string escaped;
  for (std::size_t size = 0; !text.empty(); text.remove_prefix(size)) {
    const Character character = first_character(text);
    size = std::max<std::size_t>(character.size, 1);
    if (is_control(character.code_point) || is_direction_override(character.code_point)) {
      escaped += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(character.code_point));
    } else {
      if (text[0] == '"' || text[0] == '\\') escaped += '\\';
      escaped += text.substr(0, size);
    }
  }
  return escaped;
}

std::string pgn_string(std::string_view text) {
  return (std::ostringstream() << std::quoted(system::printable(text))).str();
}

}  // namespace gridmate::formats
