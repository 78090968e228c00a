#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "core/engines/backend.hpp"
#include "host/cpu/page_array.hpp"

namespace gridmate::cpu {

/// A third of the instructions of hash().
GM_INLINE std::uint64_t quick_hash(const Board& board) {
  const auto fold = [](Bitboard a, Bitboard b) {
    const __uint128_t product = __uint128_t{a ^ 0x9e3779b97f4a7c15} * (b ^ 0xd1b54a32d192ed03);
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
  };
  return fold(board.straight, board.special) + fold(board.diagonal, board.mover);
}

struct Node {
  Board board;
  Count paths = 1;
};

/// A move: the place of its parent in a frontier, and the number of the node that it leads to.
struct Link {
  std::uint32_t parent;
  std::uint32_t child;
};

/// The children of some groups of a frontier.
struct Children {
  std::span<const Node> nodes;
  std::span<const std::size_t> ends;  ///< of each group's nodes
  std::span<const Link> links;        ///< none, unless the parents have totals
};

/// The nodes that one thread has made, in blocks of one size. Large blocks get huge pages, without
/// which a walk in another order misses the TLB at every node.
class NodeBlocks {
 public:
  explicit NodeBlocks(std::size_t expected_nodes);

  void append(std::span<const Node> nodes, std::span<const Link> links = {});

 private:
  friend class Frontier;

  struct Block {
    PageArray<Node> nodes;
    std::vector<std::uint32_t> keys{};
  };

  /// The links of one child set, whose nodes follow each other. No other has the same parents.
  struct Links {
    std::size_t first_child;
    std::vector<Link> moves;
  };

  int block_bits_;
  std::size_t size_ = 0;
  std::vector<Block> blocks_;
  std::vector<Links> links_;
};

/// The positions of one ply, in the order of their group key. A few may stand more than once.
class Frontier {
 public:
  static constexpr std::size_t kMostNodes = std::size_t{1} << 31;

  /// There is one part at least, and all expect as many nodes. Each node gets so many totals.
  Frontier(std::deque<NodeBlocks> parts, std::size_t figures);
  explicit Frontier(const Forest& forest, std::size_t figures = 0);
  explicit Frontier(const Board& root) : Frontier(Forest{{&root, 1}, std::array{Count{1}}}) {}

  static std::size_t bytes_per_node(std::size_t figures) {
    return sizeof(Node) + sizeof(std::uint64_t) + sizeof(std::uint32_t) + figures * sizeof(Count);
  }

  std::size_t size() const { return order_.size(); }
  std::size_t bytes() const { return size() * bytes_per_node(figures_) + link_bytes_; }
  std::size_t figures() const { return figures_; }

  /// Where a node is kept. The roots of a forest have their own numbers.
  std::uint32_t place_of(std::size_t index) const {
    return static_cast<std::uint32_t>(order_[index]);
  }

  const Node& operator[](std::size_t index) const {
    const std::uint32_t place = place_of(index);
    return blocks_[place >> block_bits_].nodes[place & ((1U << block_bits_) - 1)];
  }

  /// What has been counted below a node so far.
  std::span<Count> totals_at(std::size_t place) const {
    return {totals_->data() + place * figures_, figures_};
  }

  void carry_totals_to(const Frontier& parents) const;

  bool is_between_groups(std::size_t index) const {
    return index == 0 || index == size() || order_[index] >> 32 != order_[index - 1] >> 32;
  }

  /// The index after the last node of this one's group, or `limit` if that is less.
  std::size_t end_of_group(std::size_t index, std::size_t limit) const;

 private:
  void sort();

  int block_bits_;
  std::vector<NodeBlocks::Block> blocks_;
  std::vector<std::uint64_t> order_;  ///< the group key above the place
  std::size_t figures_;
  std::unique_ptr<PageArray<Count>> totals_;
  std::vector<NodeBlocks::Links> links_;
  std::size_t link_bytes_ = 0;
};

}  // namespace gridmate::cpu
