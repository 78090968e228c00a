#include "host/perft/audit/cut_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/rules/move_list.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs {
namespace {

/// Twice what a list is ever cut into.
constexpr std::size_t kMostOnAPly = std::size_t{1} << 22;

bool has_path(const Board& board, int depth) {
  if (depth == 0) return true;
  const MoveList moves(board);
  return std::any_of(moves.begin(), moves.end(),
                     [&](Move move) { return has_path(play(board, move), depth - 1); });
}

}  // namespace

void CutCheck::fail(const Place& place, std::string cause) const {
  context_.fail_check({.cause = std::move(cause), .place = place});
}

void CutCheck::take(const ListedSubtree& subtree, const ListedSubtree::Origin& origin) {
  if (cases_ == 0 || origin != origin_) {
    end_tree();
    const bool same_case = cases_ > 0 && origin.root == origin_.root &&
                           origin.total_depth == origin_.total_depth && origin.move > origin_.move;
    if (!same_case) {
      end_case();
      ++cases_;
    }
    origin_ = origin;
    place_ = subtree.place;
    moves_.insert(origin.move);
    begin_tree();
  }
  if (!example_) return;
  const auto found = unlisted_.find(subtree.position.board);
  if (found == unlisted_.end()) {
    return fail(subtree.place, fmt::format("{} has counted {}, which is no subtree of {}",
                                           subtree.device, formats::to_fen(subtree.position),
                                           name_of_count(origin.root, origin.total_depth)));
  }
  Count& paths = found->second;
  if (subtree.multiplicity > paths) {
    fail(subtree.place,
         fmt::format("doubled: {} has counted {} for {} paths, of {} that other rows leave",
                     subtree.device, formats::to_fen(subtree.position), subtree.multiplicity,
                     paths));
  }
  paths -= std::min(paths, subtree.multiplicity);
}

void CutCheck::finish() {
  end_tree();
  end_case();
}

void CutCheck::begin_tree() {
  Position position = origin_.root;
  int plies = origin_.total_depth - origin_.depth;
  if (!origin_.move.empty()) {
    const std::optional<Move> move = formats::parse_uci(position, origin_.move);
    if (!move) return fail(place_, origin_.move + " is not a legal move in its root");
    position = play(position, *move);
    --plies;
  }
  if (plies < 0) return fail(place_, "the subtree is deeper than its tree");

  Ply ply{{position.board, 1}};
  for (; plies > 0; --plies) {
    Ply next;
    for (const auto& [board, paths] : ply) {
      context_.throw_if_stopped();
      for (const Move move : MoveList(board)) {
        Count& sum = next[play(board, move)];
        sum = saturating_add(sum, paths);
      }
      if (next.size() > kMostOnAPly)
        return fail(place_, "no list is cut as far from its root as this row");
    }
    ply = std::move(next);
    position = advance(position, position.board, true);
  }
  unlisted_ = std::move(ply);
  example_ = position;
}

void CutCheck::end_tree() {
  std::erase_if(unlisted_, [](const auto& entry) { return entry.second == 0; });
  if (example_ && !unlisted_.empty() && !origin_.is_shared) {
    example_->board = unlisted_.begin()->first;
    fail(place_,
         fmt::format("missing: {} lacks paths to {}, such as {}",
                     name_of_count(origin_.root, origin_.total_depth),
                     system::counted(unlisted_.size(), "subtree"), formats::to_fen(*example_)));
  }
  unlisted_ = {};
  example_.reset();
}

/// A first move has no row if every game after it ends before the cut.
void CutCheck::end_case() {
  const std::set<std::string> listed = std::exchange(moves_, {});
  if (origin_.move.empty() || origin_.is_shared || origin_.total_depth == 0) return;
  for (const Move move : MoveList(origin_.root.board)) {
    const std::string name = formats::to_uci(origin_.root, move);
    if (!listed.contains(name) &&
        has_path(play(origin_.root.board, move), origin_.total_depth - 1)) {
      fail({place_.source}, fmt::format("missing: {} has no subtree after {}",
                                        name_of_count(origin_.root, origin_.total_depth), name));
    }
  }
}

}  // namespace gridmate::jobs
