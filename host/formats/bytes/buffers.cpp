#include "host/formats/bytes/buffers.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <utility>

#include "host/system/byte_buffer.hpp"

namespace gridmate::formats {
namespace {

constexpr std::size_t kLeastCapacity = std::size_t{128} << 10;

/// A buffer serves for sizes down to this many times less.
constexpr std::size_t kMostWaste = 8;

/// Sizes that are near each other get the same.
std::size_t capacity_for(std::size_t size) {
  size = std::max(size, kLeastCapacity);
  const std::size_t step = std::bit_floor(size) / 8;
  return (size + step - 1) / step * step;
}

/// For the text that is left of the buffer before: what the search for a boundary wants to see.
std::size_t headroom_for(std::size_t capacity) {
  return std::clamp(capacity / 8, kLeastCapacity, std::size_t{512} << 10);
}

std::shared_ptr<char[]> ordinary_memory(std::size_t size) {
  return std::make_unique_for_overwrite<char[]>(size);
}

}  // namespace

class Buffers::Pool {
 public:
  using Idle = std::multimap<std::size_t, std::shared_ptr<char[]>>;  ///< by capacity
  using Buffer = Idle::node_type;

  Pool(std::size_t memory, Allocate allocate) : memory_(memory), allocate_(std::move(allocate)) {}

  std::size_t memory() const { return memory_; }

  Buffer take(std::size_t capacity) {
    if (Buffer idle = nearest_idle(capacity); idle && idle.key() >= capacity) return idle;
    Idle fresh{{capacity, allocate_(headroom_for(capacity) + capacity + ByteBuffer::kPadding)}};
    return fresh.extract(fresh.begin());
  }

  /// The latest goes out first, while it is still in a cache.
  void give_back(Buffer buffer) {
    const std::scoped_lock lock(mutex_);
    const auto place = idle_.lower_bound(buffer.key());
    idle_.insert(place, std::move(buffer));
  }

 private:
  /// One that serves, or else one that has been outgrown, and is to be freed.
  Buffer nearest_idle(std::size_t capacity) {
    const std::scoped_lock lock(mutex_);
    auto found = idle_.lower_bound(capacity);
    if (found != idle_.end() && found->first <= kMostWaste * capacity) return idle_.extract(found);
    if (found != idle_.begin() && kMostWaste * (--found)->first >= capacity)
      return idle_.extract(found);
    return {};
  }

  std::size_t memory_;
  Allocate allocate_;
  std::mutex mutex_;
  Idle idle_;
};

Buffers::Buffers(std::size_t memory, Allocate allocate)
    : pool_(std::make_shared<Pool>(memory, allocate ? std::move(allocate) : ordinary_memory)) {}

std::size_t Buffers::memory() const { return pool_->memory(); }

Block Buffers::take(std::size_t size) const {
  Pool::Buffer buffer = pool_->take(capacity_for(size));
  char* const start = buffer.mapped().get();
  const std::span bytes(start + headroom_for(buffer.key()), size);
  auto give_back = [pool = pool_, lent = std::move(buffer)](char* /*start*/) mutable {
    pool->give_back(std::move(lent));
  };
  return {{start, std::move(give_back)}, bytes};
}

Block Buffers::copy(std::string_view bytes) const {
  Block block = take(bytes.size());
  std::ranges::copy(bytes, block.bytes.begin());
  return block;
}

Block Buffers::join(std::string_view front, Block back) const {
  const std::size_t size = front.size() + back.size();
  if (std::cmp_less_equal(front.size(), back.bytes.data() - back.buffer.get())) {
    back.bytes = {back.bytes.data() - front.size(), size};
  } else {
    Block larger = take(size);
    back.view().copy(larger.bytes.data() + front.size(), back.size());
    back = std::move(larger);
  }
  std::ranges::copy(front, back.bytes.begin());
  return back;
}

}  // namespace gridmate::formats
