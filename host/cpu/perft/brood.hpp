#pragma once

#include <functional>
#include <memory>

#include "core/perft/sieve.hpp"
#include "host/cpu/perft/group_table.hpp"

namespace gridmate::cpu {

/// The children of some groups of a frontier, as one thread has made them. Equal children of one
/// group are merged, in a table that is small enough to stay in the cache.
class Brood {
 public:
  static constexpr std::size_t kBytesPerNode = sizeof(Node) + MergeIndex::kBytesPerNode;

  /// Gets the children of one group or more, each group's up to the next of `ends`.
  using Take =
      std::function<void(std::span<const Node> children, std::span<const std::size_t> ends)>;

  /// A group with more than `capacity` children is merged in pieces.
  Brood(std::size_t capacity, bool merge, const Sieve& sieve, Take take);

  void add_children(const Frontier& parents, std::size_t begin, std::size_t end);

  /// Hands over what is left.
  void flush();

 private:
  std::size_t play_some(const Frontier& parents, std::size_t begin, std::size_t end,
                        std::size_t enough);
  std::size_t add_group(const Frontier& parents, std::size_t begin, std::size_t end);

  std::size_t capacity_;
  bool merge_;
  Sieve sieve_;
  Board group_men_;
  std::optional<Sieve> group_sieve_;
  Take take_;
  std::unique_ptr<Litter> litter_;
  PageArray<Node> children_;
  std::size_t size_ = 0;
  std::vector<std::size_t> ends_;
  std::vector<MergeIndex::Slot> slots_;
};

}  // namespace gridmate::cpu
