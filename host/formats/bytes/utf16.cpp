#include "host/formats/bytes/utf16.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::formats {
namespace {

constexpr char32_t kByteOrderMark = 0xfeff;

char32_t unit_at(std::string_view bytes, std::size_t offset, std::endian order) {
  const char32_t first = static_cast<unsigned char>(bytes[offset]);
  const char32_t second = static_cast<unsigned char>(bytes[offset + 1]);
  return order == std::endian::little ? second << 8 | first : first << 8 | second;
}

class Utf16Stream final : public ByteStream {
 public:
  Utf16Stream(Reader input, std::endian order)
      : input_(std::move(input)),
        decoder_(order == std::endian::little ? "UTF-16LE" : "UTF-16BE", 2) {}

  std::size_t read_some(std::span<char> buffer) override {
    if (taken_ == text_.size()) convert_more();
    const std::size_t count = text_.view().copy(buffer.data(), buffer.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  void convert_more() {
    const std::string_view bytes = input_.peek(4);
    if (bytes.size() == 1) {
      input_.skip(1);
      input_.peek();  // throws if damage further down is the cause
      throw Error("the UTF-16 text is truncated in the middle of a character");
    }
    text_.clear();
    taken_ = 0;
    std::size_t count = decoder_.append(bytes, text_);
    if (count == 0 && !bytes.empty()) {  // the text ends in half a surrogate pair
      text_.append(system::kReplacementCharacter);
      count = 2;
    }
    input_.skip(count);
  }

  Reader input_;
  system::Decoder decoder_;
  ByteBuffer text_;
  std::size_t taken_ = 0;
};

}  // namespace

std::optional<std::endian> utf16_order(std::string_view first_bytes) {
  const std::size_t units = std::min<std::size_t>(first_bytes.size() / 2, 32);
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    if (units > 0 && unit_at(first_bytes, 0, order) == kByteOrderMark) return order;
    std::size_t ascii = 0;
    for (std::size_t index = 0; index < units; ++index) {
      const char32_t unit = unit_at(first_bytes, 2 * index, order);
      if (unit > 0 && unit < 0x80) ++ascii;
    }
    if (units >= 4 && 2 * ascii > units) return order;
  }
  return std::nullopt;
}

std::unique_ptr<ByteStream> utf16_to_utf8(Reader input, std::endian order) {
  return std::make_unique<Utf16Stream>(std::move(input), order);
}

}  // namespace gridmate::formats
