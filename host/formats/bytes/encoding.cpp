#include "host/formats/bytes/decoders.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::formats {
namespace {

constexpr char32_t kByteOrderMark = 0xfeff;
constexpr std::size_t kLongestCharacter = 8;

char32_t unit_at(std::string_view bytes, std::size_t offset, std::endian order) {
  const char32_t first = static_cast<unsigned char>(bytes[offset]);
  const char32_t second = static_cast<unsigned char>(bytes[offset + 1]);
  return order == std::endian::little ? second << 8 | first : first << 8 | second;
}

class DecodedStream final : public ByteStream {
 public:
  DecodedStream(Reader input, std::string encoding, std::size_t unit_size)
      : input_(std::move(input)),
        encoding_(std::move(encoding)),
        unit_size_(unit_size),
        decoder_(encoding_, unit_size) {}

  std::size_t read_some(std::span<char> buffer) override {
    while (taken_ == text_.size() && !input_.peek().empty()) convert_more();
    const std::size_t count = text_.view().copy(buffer.data(), buffer.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  void convert_more() {
    const std::string_view bytes = input_.peek(kLongestCharacter);
    if (bytes.size() < unit_size_) {
      input_.skip(1);
      input_.peek();  // throws if damage further down is the cause
      throw Error("the " + encoding_ + " text is truncated in the middle of a character");
    }
    text_.clear();
    taken_ = 0;
    std::size_t count = decoder_.append(bytes, text_);
    if (count == 0) {  // the text ends within a character, such as half a surrogate pair
      text_.append(system::kReplacementCharacter);
      count = unit_size_;
    }
    input_.skip(count);
  }

  Reader input_;
  std::string encoding_;
  std::size_t unit_size_;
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
  return std::make_unique<DecodedStream>(std::move(input),
                                         order == std::endian::little ? "UTF-16LE" : "UTF-16BE", 2);
}

std::unique_ptr<ByteStream> to_utf8(Reader input, const std::string& encoding) {
  return std::make_unique<DecodedStream>(std::move(input), encoding, 1);
}

}  // namespace gridmate::formats
