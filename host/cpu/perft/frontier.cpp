#include "host/cpu/perft/frontier.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "core/perft/merge_index.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::cpu {
namespace {

constexpr int kLeastBlockBits = 9;
constexpr int kMostBlockBits = 17;
constexpr int kMostBucketBits = 20;

std::deque<NodeBlocks> blocks_of(const Forest& forest) {
  std::deque<NodeBlocks> parts;
  parts.emplace_back(forest.roots.size());
  for (std::size_t root = 0; root < forest.roots.size(); ++root)
    parts[0].append(std::array{Node{forest.roots[root], forest.paths[root]}});
  return parts;
}

}  // namespace

NodeBlocks::NodeBlocks(std::size_t expected_nodes)
    : block_bits_(std::clamp(static_cast<int>(std::bit_width(expected_nodes / 16)), kLeastBlockBits,
                             kMostBlockBits)) {}

void NodeBlocks::append(std::span<const Node> nodes, std::span<const Link> links) {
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

Frontier::Frontier(std::deque<NodeBlocks> parts, std::size_t figures)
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

/// A counting sort by the high bits leaves most buckets with one group, and so in order.
void Frontier::sort() {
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

Frontier::Frontier(const Forest& forest, std::size_t figures)
    : Frontier(blocks_of(forest), figures) {}

void Frontier::carry_totals_to(const Frontier& parents) const {
  for_each_range(links_.size(), 1, [&](std::size_t set, std::size_t /*end*/) {
    for (const Link link : links_[set].moves) {
      const std::span<Count> sums = parents.totals_at(link.parent);
      const std::span<Count> below = totals_at(links_[set].first_child + link.child);
      for (std::size_t i = 0; i < figures_; ++i) sums[i] = saturating_add(sums[i], below[i]);
    }
  });
}

std::size_t Frontier::end_of_group(std::size_t index, std::size_t limit) const {
  const std::uint64_t last = order_[index] | 0xffffffff;
  while (index < std::min(limit, size()) && order_[index] <= last) ++index;
  return index;
}

}  // namespace gridmate::cpu
