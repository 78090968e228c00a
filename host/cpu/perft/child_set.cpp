#include "host/cpu/perft/child_set.hpp"

#include <algorithm>

#include "core/perft/merge_index.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/perft/tuning.hpp"

namespace gridmate::cpu {

ChildSet::ChildSet(std::size_t capacity, bool merge, const SliceFilter& slice_filter, Take take)
    : capacity_(std::max<std::size_t>(capacity, 2 * kMaxMoves)),
      merge_(merge),
      slice_filter_(slice_filter),
      take_(std::move(take)),
      litter_(std::make_unique<Litter>()),
      children_(capacity_) {}

void ChildSet::add_children(const Frontier& parents, std::size_t begin, std::size_t end) {
  while (begin < end) {
    const std::size_t group_end = parents.end_of_group(begin, end);
    while (begin < group_end) {
      begin = add_group(parents, begin, group_end);
      if (size_ >= std::min(perft_tuning::kChildSetNodes, capacity_ / 8) || is_full_of_links())
        flush();
    }
  }
}

void ChildSet::flush() {
  if (size_ > 0) take_({{children_.data(), size_}, ends_, links_});
  size_ = 0;
  ends_.clear();
  links_.clear();
}

void ChildSet::link_litter() {
  const Litter& litter = *litter_;
  const auto first_node = static_cast<std::uint32_t>(size_);
  links_.resize(links_.size() + litter.size);
  const std::span<Link> links = std::span(links_).last(litter.size);
  for (std::size_t i = 0; i < links.size(); ++i)
    links[i] = {litter.parents[i], first_node + litter.nodes[i]};
}

/// Fills the litter until it has `enough`, and returns the first parent that is left.
std::size_t ChildSet::play_some(const Frontier& parents, std::size_t begin, std::size_t end,
                                std::size_t enough) {
  Litter& litter = *litter_;
  litter.size = dispatch([&] {
    std::size_t size = 0;
    for (; begin < end && size < enough; ++begin) {
      if (begin + perft_tuning::kParentsAhead < parents.size()) {
        __builtin_prefetch(&parents[begin + perft_tuning::kParentsAhead].board);
        __builtin_prefetch(&parents[begin + perft_tuning::kParentsAhead].paths);
      }
      const Node parent = parents[begin];
      if (const Board men = waiters_men(parent.board); men != group_men_) {
        group_men_ = men;
        group_slice_filter_ = slice_filter_.for_group_of(parent.board);
      }
      if (!group_slice_filter_) continue;
      const std::size_t children =
          play_all(parent.board, group_slice_filter_->moves(parent.board), &litter.boards[size])
              .size();
      std::fill_n(&litter.paths[size], children, parent.paths);
      if (parents.figures() > 0)
        std::fill_n(&litter.parents[size], children, parents.place_of(begin));
      size += children;
    }
    return size;
  });
  return begin;
}

/// Returns the first parent that found no room.
std::size_t ChildSet::add_group(const Frontier& parents, std::size_t begin, std::size_t end) {
  const std::size_t room =
      std::min(capacity_ - size_, (end - begin) * perft_tuning::kMostChildrenOfAParent + kMaxMoves);
  Node* const group = children_.data() + size_;
  GroupTable table({group, merge_ ? room : 0}, slots_);
  std::size_t made = 0;
  while (begin < end && made + kMaxMoves < room && !is_full_of_links()) {
    begin = play_some(parents, begin, end,
                      std::min(room - made - kMaxMoves, perft_tuning::kLitterNodes));
    if (merge_) {
      table.add(*litter_);
      made = table.size();
      if (parents.figures() > 0) link_litter();
    } else {
      for (std::size_t i = 0; i < litter_->size; ++i)
        group[made++] = {litter_->boards[i], litter_->paths[i]};
    }
  }
  if (made > 0) ends_.push_back(size_ += made);
  return begin;
}

}  // namespace gridmate::cpu
