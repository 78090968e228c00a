#pragma once

#include <cstdint>
#include <vector>

#include "core/board/board.hpp"
#include "core/perft/shared_count.hpp"
#include "cuda/runtime.cuh"

namespace gridmate::cuda {

/// One memory sector, read by two vector loads.
struct alignas(32) AlignedBoard : Board {};

/// A move, by the nodes that it joins.
struct alignas(8) Link {
  std::uint32_t parent;
  std::uint32_t child;
};

/// A frontier as kernels see it.
struct FrontierView {
  AlignedBoard* boards;
  SharedCount* paths;
  std::uint32_t* roots;
  const std::uint32_t* order;  ///< by root and then by group key; null if as they stand
  SharedCount* totals;         ///< what has been counted below each node; null unless carried up
  std::uint32_t size;

  __device__ unsigned node_at(unsigned place) const { return order ? order[place] : place; }
};

/// The nodes of one ply, in device memory. A few may stand more than once.
class Frontier {
 public:
  static constexpr std::size_t kBytesPerNode =
      sizeof(AlignedBoard) + sizeof(SharedCount) + 2 * sizeof(std::uint32_t);

  /// `trees` bounds the numbers of the roots.
  explicit Frontier(std::size_t trees) : trees_(trees) {}

  std::size_t size() const { return size_; }
  std::size_t capacity() const { return boards_.size(); }
  std::size_t trees() const { return trees_; }
  const std::vector<DeviceBuffer<Link>>& links() const { return links_; }
  std::size_t link_bytes() const { return link_bytes_; }

  std::size_t bytes() const {
    return capacity() * kBytesPerNode + totals_.size() * sizeof(SharedCount) + link_bytes_;
  }

  void reserve(std::size_t capacity, const Stream& stream) {
    const auto move_to_larger = [&]<class T>(DeviceBuffer<T>& array) {
      DeviceBuffer<T> larger(capacity, stream);
      copy_async(larger.data(), array.data(), size_, stream);
      array = std::move(larger);
    };
    move_to_larger(boards_);
    move_to_larger(paths_);
    move_to_larger(roots_);
  }

  void grow(std::size_t nodes) { size_ += static_cast<std::uint32_t>(nodes); }
  void set_order(DeviceBuffer<std::uint32_t> order) { order_ = std::move(order); }

  void add_links(DeviceBuffer<Link> links) {
    link_bytes_ += links.size() * sizeof(Link);
    links_.push_back(std::move(links));
  }

  /// Gives each node so many totals, once all nodes are there.
  void start_totals(std::size_t figures, const Stream& stream) {
    totals_ = {size_ * figures, stream};
    zero_async(totals_.data(), totals_.size(), stream);
  }

  FrontierView view() const {
    return {boards_.data(), paths_.data(), roots_.data(), order_.data(), totals_.data(), size_};
  }

 private:
  DeviceBuffer<AlignedBoard> boards_;
  DeviceBuffer<SharedCount> paths_;
  DeviceBuffer<std::uint32_t> roots_;
  DeviceBuffer<std::uint32_t> order_;
  DeviceBuffer<SharedCount> totals_;
  std::vector<DeviceBuffer<Link>> links_;  ///< from the ply before
  std::size_t link_bytes_ = 0;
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
