#include "host/formats/bytes/decoders.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "host/system/timings.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::formats {
namespace {

constexpr std::size_t kLargestStep = 1 << 30;

class FrameStream final : public ByteStream {
 public:
  FrameStream(const Codec& codec, Reader& input, std::uint64_t offset)
      : codec_(codec), input_(input), offset_(offset), decoder_(codec.make_decoder()) {}

  std::size_t read_some(std::span<char> buffer) override {
    const system::TimedStep timed("decompress", system::Pace::kInOrder);
    while (!last_.frame_ended) {
      if (last_.damage != nullptr) fail("corrupt near", std::string(" (") + last_.damage + ")");
      last_ = decoder_->decode(input_.peek().substr(0, kLargestStep),
                               buffer.first(std::min(buffer.size(), kLargestStep)));
      input_.skip(last_.consumed);
      if (last_.produced > 0) return last_.produced;
      const bool stuck = last_.consumed == 0 && !last_.frame_ended && last_.damage == nullptr;
      if (stuck) fail("truncated at", "");
    }
    return 0;
  }

 private:
  [[noreturn]] void fail(const std::string& how, const std::string& detail) const {
    throw Error("the " + std::string(codec_.name) + " data is " + how + " byte " +
                std::to_string(offset_ + input_.position()) + detail);
  }

  const Codec& codec_;
  Reader& input_;
  std::uint64_t offset_;
  std::unique_ptr<FrameDecoder> decoder_;
  FrameDecoder::Step last_;
};

class AllFramesStream final : public ByteStream {
 public:
  AllFramesStream(const Codec& codec, Reader input, std::uint64_t offset)
      : codec_(codec), input_(std::move(input)), offset_(offset) {}

  std::size_t read_some(std::span<char> buffer) override {
    while (true) {
      if (const std::size_t count = frame_ ? frame_->read_some(buffer) : 0; count > 0) return count;
      if (&codec_ != &kZstd) skip_padding();
      if (input_.peek().empty()) return 0;
      frame_ = decompress_frame(codec_, input_, offset_);
    }
  }

 private:
  void skip_padding() {
    while (input_.peek().starts_with('\0')) input_.skip(1);
  }

  const Codec& codec_;
  Reader input_;
  std::uint64_t offset_;
  std::unique_ptr<ByteStream> frame_;
};

constexpr std::size_t kLongestCharacter = 8;

class DecodedStream final : public ByteStream {
 public:
  DecodedStream(Reader input, std::string encoding)
      : input_(std::move(input)), encoding_(std::move(encoding)), decoder_(encoding_) {}

  std::size_t read_some(std::span<char> buffer) override {
    while (taken_ == text_.size() && !input_.peek().empty()) convert_more();
    const std::size_t count = text_.view().copy(buffer.data(), buffer.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  void convert_more() {
    const std::string_view bytes = input_.peek(kLongestCharacter);
    if (bytes.size() < decoder_.unit_size()) {
      input_.skip(1);
      input_.peek();  // throws if damage further down is the cause
      throw Error("the " + encoding_ + " text is truncated in the middle of a character");
    }
    text_.clear();
    taken_ = 0;
    std::size_t count = decoder_.append(bytes, text_);
    if (count == 0) {  // the text ends within a character, such as half a surrogate pair
      text_.append(system::kReplacementCharacter);
      count = decoder_.unit_size();
    }
    input_.skip(count);
  }

  Reader input_;
  std::string encoding_;
  system::Decoder decoder_;
  ByteBuffer text_;
  std::size_t taken_ = 0;
};

}  // namespace

std::unique_ptr<ByteStream> decompress_frame(const Codec& codec, Reader& input,
                                             std::uint64_t offset) {
  return std::make_unique<FrameStream>(codec, input, offset);
}

std::unique_ptr<ByteStream> decompress(const Codec& codec, Reader input, std::uint64_t offset) {
  return std::make_unique<AllFramesStream>(codec, std::move(input), offset);
}

std::unique_ptr<ByteStream> to_utf8(Reader input, const std::string& encoding) {
  return std::make_unique<DecodedStream>(std::move(input), encoding);
}

}  // namespace gridmate::formats
