#include "host/formats/bytes/stream.hpp"

#include <algorithm>

namespace gridmate::formats {
namespace {

constexpr std::size_t kSmallestRead = 64 << 10;

class MemoryStream final : public ByteStream {
 public:
  explicit MemoryStream(std::string bytes) : bytes_(std::move(bytes)) {}

  std::size_t read_some(std::span<char> buffer) override {
    const std::size_t count = bytes_.copy(buffer.data(), buffer.size(), position_);
    position_ += count;
    return count;
  }

 private:
  std::string bytes_;
  std::size_t position_ = 0;
};

}  // namespace

std::unique_ptr<ByteStream> stream_from_memory(std::string bytes) {
  return std::make_unique<MemoryStream>(std::move(bytes));
}

std::size_t BlockStream::read_some(std::span<char> buffer) {
  if (rest_.empty()) rest_ = next_block(own_buffers_, kSmallestRead);
  const std::size_t count = rest_.view().copy(buffer.data(), buffer.size());
  rest_.drop_first(count);
  return count;
}

std::optional<Block> BlockStream::read_block(const Buffers& buffers, std::size_t size) {
  if (rest_.empty()) return next_block(buffers, size);
  return buffers.copy(std::exchange(rest_, {}).view());
}

std::size_t Reader::pull(std::span<char> buffer) {
  try {
    if (const std::size_t count = stream_->read_some(buffer); count > 0) return count;
  } catch (...) {
    failure_ = std::current_exception();
  }
  stream_.reset();
  return 0;
}

std::string_view Reader::look_ahead(std::size_t count) {
  if (at_hand().size() >= count || !stream_) return at_hand();
  if (taken_ > 0) {
    const std::string kept(at_hand());
    buffer_.clear();
    buffer_.append(kept);
    taken_ = 0;
  }
  while (buffer_.size() < count && stream_) {
    const std::size_t wanted = std::max(count - buffer_.size(), kSmallestRead);
    char* room = buffer_.room(wanted);
    buffer_.commit(room + pull({room, wanted}));
  }
  return at_hand();
}

std::string_view Reader::peek(std::size_t count) {
  const std::string_view bytes = look_ahead(count);
  if (bytes.empty() && failure_) std::rethrow_exception(failure_);
  return bytes;
}

void Reader::skip(std::size_t count) {
  taken_ += count;
  position_ += count;
}

std::size_t Reader::read(std::span<char> buffer) {
  std::size_t filled = at_hand().copy(buffer.data(), buffer.size());
  taken_ += filled;
  while (filled < buffer.size() && stream_) filled += pull(buffer.subspan(filled));
  if (filled == 0 && !buffer.empty() && failure_) std::rethrow_exception(failure_);
  position_ += filled;
  return filled;
}

Block Reader::read_block(const Buffers& buffers, std::size_t size) {
  if (!at_hand().empty() || !stream_) {
    size = peek(0).size();
    if (size == 0) return {};
  } else if (std::optional<Block> block = stream_->read_block(buffers, size)) {
    position_ += block->size();
    return std::move(*block);
  }
  Block block = buffers.take(size);
  block.keep_first(read(block.bytes));
  return block;
}

}  // namespace gridmate::formats
