#pragma once

#include <cstdint>

#include "core/board.hpp"
#include "core/perft/shared_count.hpp"
#include "cuda/runtime.cuh"

namespace gridmate::cuda {

/// One memory sector, read by two vector loads.
struct alignas(32) AlignedBoard : Board {};

/// A frontier as kernels see it. The nodes of a root stand together.
struct FrontierView {
  AlignedBoard* boards;
  SharedCount* paths;
  std::uint32_t* roots;  ///< only nodes of the same root may merge
  std::uint32_t size;
};

/// The nodes of one ply, in device memory.
class Frontier {
 public:
  static constexpr std::size_t kBytesPerNode =
      sizeof(AlignedBoard) + sizeof(SharedCount) + sizeof(std::uint32_t);

  Frontier(std::size_t capacity, const Stream& stream)
      : boards_(capacity, stream), paths_(capacity, stream), roots_(capacity, stream) {}

  std::size_t size() const { return size_; }
  std::size_t capacity() const { return boards_.size(); }
  std::size_t bytes() const { return capacity() * kBytesPerNode; }
  void grow(std::size_t nodes) { size_ += static_cast<std::uint32_t>(nodes); }

  FrontierView view() const { return {boards_.data(), paths_.data(), roots_.data(), size_}; }

 private:
  DeviceBuffer<AlignedBoard> boards_;
  DeviceBuffer<SharedCount> paths_;
  DeviceBuffer<std::uint32_t> roots_;
  std::uint32_t size_ = 0;
};

}  // namespace gridmate::cuda
