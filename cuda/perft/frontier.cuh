#pragma once

#include <cstdint>

#include "core/board/board.hpp"
#include "core/perft/shared_count.hpp"
#include "cuda/runtime.cuh"

namespace gridmate::cuda {

/// One memory sector, read by two vector loads.
struct alignas(32) AlignedBoard : Board {};

/// A frontier as kernels see it.
struct FrontierView {
  AlignedBoard* boards;
  SharedCount* paths;
  std::uint32_t* roots;
  const std::uint32_t* order;  ///< by root and then by group key; null if as they stand
  std::uint32_t size;

  __device__ unsigned node_at(unsigned place) const { return order ? order[place] : place; }
};

/// The nodes of one ply, in device memory. A few may stand more than once.
class Frontier {
 public:
  static constexpr std::size_t kBytesPerNode =
      sizeof(AlignedBoard) + sizeof(SharedCount) + 2 * sizeof(std::uint32_t);

  /// `trees` bounds the numbers of the roots.
  Frontier(std::size_t capacity, std::size_t trees, const Stream& stream)
      : boards_(capacity, stream),
        paths_(capacity, stream),
        roots_(capacity, stream),
        trees_(trees) {}

  std::size_t size() const { return size_; }
  std::size_t capacity() const { return boards_.size(); }
  std::size_t bytes() const { return capacity() * kBytesPerNode; }
  std::size_t trees() const { return trees_; }
  void grow(std::size_t nodes) { size_ += static_cast<std::uint32_t>(nodes); }
  void set_order(DeviceBuffer<std::uint32_t> order) { order_ = std::move(order); }

  FrontierView view() const {
    return {boards_.data(), paths_.data(), roots_.data(), order_.data(), size_};
  }

 private:
  DeviceBuffer<AlignedBoard> boards_;
  DeviceBuffer<SharedCount> paths_;
  DeviceBuffer<std::uint32_t> roots_;
  DeviceBuffer<std::uint32_t> order_;
  std::size_t trees_;
  std::uint32_t size_ = 0;
};

template <class T>
T read_back(const T* value, const Stream& stream) {
  T copy;
  copy_async(&copy, value, 1, stream);
  stream.spin();
  return copy;
}

/// What a faulty device says must not steer the next launch out of bounds.
inline void require_sane(bool sane) {
  if (!sane) throw DeviceFault("the GPU returned an impossible size, so it may be faulty");
}

}  // namespace gridmate::cuda
