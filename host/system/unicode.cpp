#include "host/system/unicode.hpp"

#include <fmt/format.h>

#include <array>

#include "core/text/safety.hpp"

namespace gridmate::system {
namespace {

/// Where Windows-1252 differs from Latin-1, which has only unused controls from 0x80 to 0x9f.
constexpr std::u32string_view kWindows1252 = U"€�‚ƒ„…†‡ˆ‰Š‹Œ�Ž��‘’“”•–—˜™š›œ�žŸ";
static_assert(kWindows1252.size() == 32);

Character first_in_any_encoding(std::string_view bytes) {
  if (const Character character = first_character(bytes); character.size != 0) return character;
  const auto byte = static_cast<unsigned char>(bytes.front());
  return {byte < 0xa0 ? kWindows1252[byte - 0x80] : byte, 1};
}

template <class Visit>
void for_each_character(std::string_view bytes, Visit visit) {
  while (!bytes.empty()) {
    const Character character = first_in_any_encoding(bytes);
    visit(character.code_point);
    bytes.remove_prefix(character.size);
  }
}

bool is_ascii(std::string_view bytes) {
  unsigned char all = 0;
  for (const char byte : bytes) all |= static_cast<unsigned char>(byte);
  return all < 0x80;
}

bool is_combining(char32_t c) { return c >= 0x300 && c < 0x370; }

/// The large blocks of East Asian characters and emoji.
bool is_wide(char32_t c) {
  return (c >= 0x2e80 && c < 0xd7a4) || (c >= 0xff01 && c < 0xff61) || c >= 0x1f300;
}

}  // namespace

char* write_utf8(char32_t code_point, char* out) {
  if (code_point < 0x80) {
    *out++ = static_cast<char>(code_point);
    return out;
  }
  const int size = code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
  *out++ = static_cast<char>(0xff00 >> size | code_point >> 6 * (size - 1));
  for (int shift = 6 * (size - 2); shift >= 0; shift -= 6) {
    *out++ = static_cast<char>(0x80 | (code_point >> shift & 0x3f));
  }
  return out;
}

void append_as_utf8(std::string_view bytes, ByteBuffer& out) {
  if (is_ascii(bytes)) return out.append(bytes);
  char* end = out.room(3 * bytes.size());
  for_each_character(bytes, [&](char32_t c) { end = write_utf8(c, end); });
  out.commit(end);
}

std::string printable(std::string_view bytes, std::string_view allowed) {
  std::string text;
  for_each_character(bytes, [&](char32_t c) {
    if (is_control(c) && allowed.find(static_cast<char>(c)) == std::string_view::npos) {
      text += fmt::format("\\x{:02x}", static_cast<unsigned>(c));
    } else if (is_direction_override(c)) {
      text += fmt::format("\\u{:04x}", static_cast<unsigned>(c));
    } else {
      std::array<char, 4> encoded{};
      text.append(encoded.data(), write_utf8(c, encoded.data()));
    }
  });
  return text;
}

std::size_t display_width(std::string_view utf8) {
  std::size_t width = 0;
  for_each_character(utf8, [&](char32_t c) { width += is_combining(c) ? 0 : is_wide(c) ? 2 : 1; });
  return width;
}

}  // namespace gridmate::system
