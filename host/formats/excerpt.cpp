#include "host/formats/excerpt.hpp"

namespace gridmate::formats {

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 32;
  std::size_t length = text.size();
  if (length > kLongest) {
    length = kLongest;
    while (length > kLongest - 3 && (text[length] & 0xc0) == 0x80) --length;  // whole characters
  }
  std::string shown = "'";
  for (const char c : text.substr(0, length)) {
    shown += static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? '?' : c;
  }
  return shown + (length < text.size() ? "...'" : "'");
}

}  // namespace gridmate::formats
