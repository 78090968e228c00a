#include "host/system/unicode.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <array>
#include <cstdint>

#include "core/text/safety.hpp"
#include "host/system/descriptor.hpp"

namespace gridmate::system {
namespace {

/// A table, so that threads can share it. Made on first use, since iconv has to load a module.
std::string_view from_windows_1252(char byte) {
  static const auto table = [] {
    Decoder decoder("WINDOWS-1252");
    std::array<ByteBuffer, 256> characters;
    for (std::size_t code = 0; code < characters.size(); ++code) {
      decoder.append(std::string(1, static_cast<char>(code)), characters[code]);
    }
    return characters;
  }();
  return table[static_cast<unsigned char>(byte)].view();
}

/// Gives each character's code point and its UTF-8.
template <class Visit>
void for_each_character(std::string_view bytes, Visit visit) {
  while (!bytes.empty()) {
    if (const auto [code_point, size] = first_character(bytes); size != 0) {
      visit(code_point, std::string_view(bytes.data(), size));
      bytes.remove_prefix(size);
    } else {
      const std::string_view utf8 = from_windows_1252(bytes.front());
      visit(first_character(utf8).code_point, utf8);
      bytes.remove_prefix(1);
    }
  }
}

bool is_ascii(std::string_view bytes) {
  unsigned char all = 0;
  for (const char byte : bytes) all |= static_cast<unsigned char>(byte);
  return all < 0x80;
}

}  // namespace

Decoder::Decoder(const std::string& encoding) : state_(iconv_open("UTF-8", encoding.c_str())) {
  if (reinterpret_cast<std::intptr_t>(state_) == -1) {
    throw_system_error("the C library's iconv cannot read " + encoding);
  }
  ByteBuffer nulls;
  append(std::string(4, '\0'), nulls);
  if (nulls.size() == 1 || nulls.size() == 2) unit_size_ = 4 / nulls.size();
}

std::size_t Decoder::append(std::string_view bytes, ByteBuffer& out) {
  char* next = const_cast<char*>(bytes.data());  // iconv only reads it
  std::size_t left = bytes.size();
  while (left > 0) {
    std::size_t room = 4 * left;
    char* end = out.room(room);
    const int failure = iconv(state_, &next, &left, &end, &room) == SIZE_MAX ? errno : 0;
    out.commit(end);
    if (failure != EILSEQ) break;
    out.append(kReplacementCharacter);
    next += unit_size_;
    left -= unit_size_;
  }
  return bytes.size() - left;
}

void append_as_utf8(std::string_view bytes, ByteBuffer& out) {
  if (is_ascii(bytes)) return out.append(bytes);
  char* end = out.room(3 * bytes.size());
  for_each_character(bytes, [&](char32_t /*c*/, std::string_view utf8) {
    for (const char byte : utf8) *end++ = byte;
  });
  out.commit(end);
}

std::string printable(std::string_view bytes, std::string_view allowed) {
  std::string text;
  for_each_character(bytes, [&](char32_t c, std::string_view utf8) {
    if (is_control(c) && allowed.find(static_cast<char>(c)) == std::string_view::npos) {
      text += fmt::format("\\x{:02x}", static_cast<unsigned>(c));
    } else if (is_direction_override(c)) {
      text += fmt::format("\\u{:04x}", static_cast<unsigned>(c));
    } else {
      text += utf8;
    }
  });
  return text;
}

std::size_t display_width(std::string_view utf8) {
  std::size_t width = 0;
  for_each_character(utf8, [&](char32_t c, std::string_view /*utf8*/) {
    width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(c));
  });
  return width;
}

}  // namespace gridmate::system
