#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/engines/backend.hpp"
#include "core/perft/merge_index.hpp"
#include "host/cpu/page_array.hpp"
#include "host/cpu/threads.hpp"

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

inline constexpr int kLeastBlockBits = 9;
inline constexpr int kMostBlockBits = 17;
inline constexpr int kMostBucketBits = 20;

/// The nodes that one thread has made, in blocks of one size. Large blocks get huge pages, without
/// which a walk in another order misses the TLB at every node.
class NodeBlocks {
 public:
  explicit NodeBlocks(std::size_t expected_nodes)
      : block_bits_(std::clamp(static_cast<int>(std::bit_width(expected_nodes / 16)),
                               kLeastBlockBits, kMostBlockBits)) {}

  void append(std::span<const Node> nodes, std::span<const Link> links = {}) {
    if (!links.empty()) links_.push_back({size_, {links.begin(), links.end()}});
    size_ += nodes.size();
    const std::size_t block_size = std::size_t{1} << block_bits_;
    for (const Node& node : nodes) {
      if (blocks_.empty() || blocks_.back().keys.size() == block_size) {
        blocks_.push_back({PageArray<Node>(block_size)});
        blocks_.back().keys.reserve(block_size);
      }
      Block& block = blocks_.back();
      block.nodes[block.keys.size()] = node;
      block.keys.push_back(group_key(node.board));
    }
  }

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
  Frontier(std::deque<NodeBlocks> parts, std::size_t figures)
      : block_bits_(parts[0].block_bits_), figures_(figures) {
    for (NodeBlocks& part : parts) {
      for (NodeBlocks::Links& links : part.links_) {
        links.first_child += blocks_.size() << block_bits_;
        link_bytes_ += links.moves.size() * sizeof(Link);
        links_.push_back(std::move(links));
      }
      std::ranges::move(part.blocks_, std::back_inserter(blocks_));
    }
    if (figures > 0)
      totals_ = std::make_unique<PageArray<Count>>((blocks_.size() << block_bits_) * figures);
    sort();
  }

  explicit Frontier(const Forest& forest, std::size_t figures = 0)
      : Frontier(blocks_of(forest), figures) {}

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

  void carry_totals_to(const Frontier& parents) const {
    for_each_range(links_.size(), 1, [&](std::size_t set, std::size_t /*end*/) {
      for (const Link link : links_[set].moves) {
        const std::span<Count> sums = parents.totals_at(link.parent);
        const std::span<Count> below = totals_at(links_[set].first_child + link.child);
        for (std::size_t i = 0; i < figures_; ++i) sums[i] = saturating_add(sums[i], below[i]);
      }
    });
  }

  bool is_between_groups(std::size_t index) const {
    return index == 0 || index == size() || order_[index] >> 32 != order_[index - 1] >> 32;
  }

  /// The index after the last node of this one's group, or `limit` if that is less.
  std::size_t end_of_group(std::size_t index, std::size_t limit) const {
    const std::uint64_t last = order_[index] | 0xffffffff;
    while (index < std::min(limit, size()) && order_[index] <= last) ++index;
    return index;
  }

 private:
  static std::deque<NodeBlocks> blocks_of(const Forest& forest) {
    std::deque<NodeBlocks> parts;
    parts.emplace_back(forest.roots.size());
    for (std::size_t root = 0; root < forest.roots.size(); ++root)
      parts[0].append(std::array{Node{forest.roots[root], forest.paths[root]}});
    return parts;
  }

  /// A counting sort by the high bits leaves most buckets with one group, and so in order.
  void sort() {
    std::size_t size = 0;
    for (const NodeBlocks::Block& block : blocks_) size += block.keys.size();
    const int bits = std::clamp(static_cast<int>(std::bit_width(size / 4)), 1, kMostBucketBits);
    std::vector<std::uint32_t> places(std::size_t{1} << bits);
    for (const NodeBlocks::Block& block : blocks_) {
      for (const std::uint32_t key : block.keys) ++places[key >> (32 - bits)];
    }
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    order_.resize(size);
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
      std::uint64_t place = block << block_bits_;
      for (const std::uint64_t key : std::exchange(blocks_[block].keys, {}))
        order_[places[key >> (32 - bits)]++] = key << 32 | place++;
    }
    constexpr std::size_t kBucketsATask = 1024;
    for_each_range(places.size(), kBucketsATask, [&](std::size_t bucket, std::size_t end) {
      for (; bucket < end; ++bucket) {
        const std::span entries(order_.begin() + (bucket == 0 ? 0 : places[bucket - 1]),
                                order_.begin() + places[bucket]);
        if (!std::ranges::is_sorted(entries)) std::ranges::sort(entries);
      }
    });
  }

  int block_bits_;
  std::vector<NodeBlocks::Block> blocks_;
  std::vector<std::uint64_t> order_;  ///< the group key above the place
  std::size_t figures_;
  std::unique_ptr<PageArray<Count>> totals_;
  std::vector<NodeBlocks::Links> links_;
  std::size_t link_bytes_ = 0;
};

}  // namespace gridmate::cpu
