#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "core/engines/backend.hpp"
#include "host/cpu/page_array.hpp"

namespace gridmate::cpu {

struct Node {
  Board board;
  Count paths = 1;
};

/// The nodes that one thread has made, in blocks of one size. Large blocks get huge pages, without
/// which a walk in another order misses the TLB at every node.
class NodeBlocks {
 public:
  explicit NodeBlocks(std::size_t expected_nodes);

  void append(std::span<const Node> nodes);

 private:
  friend class Frontier;

  struct Block {
    PageArray<Node> nodes;
    std::vector<std::uint32_t> kinships{};
  };

  int block_bits_;
  std::vector<Block> blocks_;
};

/// The positions of one ply, in the order of their group key. A few may stand more than once.
class Frontier {
 public:
  static constexpr std::size_t kMostNodes = std::size_t{1} << 31;
  static constexpr std::size_t kBytesPerNode =
      sizeof(Node) + sizeof(std::uint64_t) + sizeof(std::uint32_t);

  /// There is one part at least, and all expect as many nodes.
  explicit Frontier(std::deque<NodeBlocks> parts);
  explicit Frontier(const Forest& forest);
  explicit Frontier(const Board& root) : Frontier(Forest{{&root, 1}, std::array{Count{1}}}) {}

  std::size_t size() const { return order_.size(); }
  std::size_t bytes() const { return size() * kBytesPerNode; }

  const Node& operator[](std::size_t index) const {
    const auto place = static_cast<std::uint32_t>(order_[index]);
    return blocks_[place >> block_bits_].nodes[place & ((1U << block_bits_) - 1)];
  }

  /// The index after the last node of this one's group, or `limit` if that is less.
  std::size_t end_of_group(std::size_t index, std::size_t limit) const;

 private:
  void sort();

  int block_bits_;
  std::vector<NodeBlocks::Block> blocks_;
  std::vector<std::uint64_t> order_;  ///< the group key above the place
};

}  // namespace gridmate::cpu
