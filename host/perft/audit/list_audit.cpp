#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <unordered_map>

#include "core/board/position.hpp"
#include "core/perft/options.hpp"
#include "core/rules/move_list.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/tables/table_rows.hpp"
#include "host/formats/text.hpp"
#include "host/perft/audit/recounter.hpp"
#include "host/perft/sorted_rows.hpp"
#include "host/system/job_context.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs {
namespace {

/// A row of a list of subtrees.
struct ListedSubtree {
  /// The tree that it is part of.
  struct Origin {
    std::uint64_t tree = 0;
    Position root;
    int total_depth = 0;
    std::string move;
    int depth = 0;           ///< of the subtrees
    bool is_shared = false;  ///< other shards have some of them

    bool operator==(const Origin&) const = default;
  };

  Place place;
  std::string device;
  Position position;
  int depth = 0;
  Count multiplicity = 0;  ///< both are kOverflow where the cell is empty
  Count nodes = 0;
  std::optional<Origin> origin;  ///< older lists do not name it
};

/// Throws a Failure that names the place and the cell.
ListedSubtree read_subtree(const formats::TableRow& row) {
  const auto damaged = [&](std::string_view column, std::string_view expected) {
    return Failure(Diagnostic{
        .cause = fmt::format("the row is cut off or damaged: its {} is {}, which is not {}", column,
                             formats::excerpt(row[column]), expected),
        .place = row.place});
  };
  const auto number = [&](std::string_view column, Count most) {
    const std::optional<Count> value = formats::parse_count_cell(row[column]);
    if (!value) throw damaged(column, "a whole number with all its digits");
    if (*value > most) throw damaged(column, fmt::format("{} or less", most));
    return *value;
  };
  const auto count = [&](std::string_view column) {
    return row[column].empty() ? kOverflow : number(column, kOverflow);
  };
  const auto position = [&](std::string_view column) {
    const formats::ParsedFen parsed = formats::parse_fen(row[column]);
    if (!parsed.errors.empty()) throw damaged(column, "a position");
    return parsed.position;
  };

  ListedSubtree subtree{row.place,
                        std::string(row["device"]),
                        position("fen"),
                        static_cast<int>(number("depth", kMaxPerftDepth)),
                        count("multiplicity"),
                        count("nodes")};
  if (subtree.multiplicity == 0) throw damaged("multiplicity", "1 or more");
  if (!row.has("root")) return subtree;
  subtree.origin = {static_cast<std::uint64_t>(number("tree", UINT64_MAX)),
                    position("root"),
                    static_cast<int>(number("total_depth", kMaxPerftDepth)),
                    std::string(row["move"]),
                    subtree.depth,
                    !row["share"].empty()};
  return subtree;
}

/// Twice what a list is ever cut into.
constexpr std::size_t kMostOnAPly = std::size_t{1} << 22;

bool has_path(const Board& board, int depth) {
  if (depth == 0) return true;
  const MoveList moves(board);
  return std::any_of(moves.begin(), moves.end(),
                     [&](Move move) { return has_path(play(board, move), depth - 1); });
}

/// Checks that listed subtrees are the positions at one ply of their tree, each with the paths that
/// lead to it. It finds them by itself, so it checks the cut, and fits a list of any version.
class CutCheck {
 public:
  explicit CutCheck(const JobContext& context) : context_(context) {}

  /// In the order of the list. `origin` is that of the subtree.
  void take(const ListedSubtree& subtree, const ListedSubtree::Origin& origin) {
    if (cases_ == 0 || origin != origin_) {
      end_tree();
      const bool same_case = cases_ > 0 && origin.root == origin_.root &&
                             origin.total_depth == origin_.total_depth &&
                             origin.move > origin_.move;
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
      return context_.fail_check(
          subtree.place, fmt::format("{} has counted {}, which is no subtree of {}", subtree.device,
                                     formats::to_fen(subtree.position),
                                     name_of_count(origin.root, origin.total_depth)));
    }
    Count& paths = found->second;
    if (subtree.multiplicity > paths) {
      context_.fail_check(
          subtree.place,
          fmt::format("doubled: {} has counted {} for {} paths, of {} that other rows leave",
                      subtree.device, formats::to_fen(subtree.position), subtree.multiplicity,
                      paths));
    }
    paths -= std::min(paths, subtree.multiplicity);
  }

  void finish() {
    end_tree();
    end_case();
  }

  /// The positions and depths that it has seen trees of.
  std::uint64_t cases() const { return cases_; }

 private:
  struct BoardHash {
    std::size_t operator()(const Board& board) const { return hash(board); }
  };
  using Ply = std::unordered_map<Board, Count, BoardHash>;

  void begin_tree() {
    Position position = origin_.root;
    int plies = origin_.total_depth - origin_.depth;
    if (!origin_.move.empty()) {
      const std::optional<Move> move = formats::parse_uci(position, origin_.move);
      if (!move)
        return context_.fail_check(place_, origin_.move + " is not a legal move in its root");
      position = play(position, *move);
      --plies;
    }
    if (plies < 0) return context_.fail_check(place_, "the subtree is deeper than its tree");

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
          return context_.fail_check(place_, "no list is cut as far from its root as this row");
      }
      ply = std::move(next);
      position = advance(position, position.board, true);
    }
    unlisted_ = std::move(ply);
    example_ = position;
  }

  void end_tree() {
    std::erase_if(unlisted_, [](const auto& entry) { return entry.second == 0; });
    if (example_ && !unlisted_.empty() && !origin_.is_shared) {
      example_->board = unlisted_.begin()->first;
      context_.fail_check(place_, fmt::format("missing: {} lacks paths to {}, such as {}",
                                              name_of_count(origin_.root, origin_.total_depth),
                                              system::counted(unlisted_.size(), "subtree"),
                                              formats::to_fen(*example_)));
    }
    unlisted_ = {};
    example_.reset();
  }

  /// A first move has no row if every game after it ends before the cut.
  void end_case() {
    const std::set<std::string> listed = std::exchange(moves_, {});
    if (origin_.move.empty() || origin_.is_shared || origin_.total_depth == 0) return;
    for (const Move move : MoveList(origin_.root.board)) {
      const std::string name = formats::to_uci(origin_.root, move);
      if (!listed.contains(name) &&
          has_path(play(origin_.root.board, move), origin_.total_depth - 1)) {
        context_.fail_check({place_.source},
                            fmt::format("missing: {} has no subtree after {}",
                                        name_of_count(origin_.root, origin_.total_depth), name));
      }
    }
  }

  const JobContext& context_;
  ListedSubtree::Origin origin_;
  Place place_;                      ///< of the tree's first row
  std::optional<Position> example_;  ///< on the ply of the cut, if the tree has one
  Ply unlisted_;                     ///< the paths that no row has claimed yet
  std::set<std::string> moves_;      ///< of the case, that have a tree
  std::uint64_t cases_ = 0;
};

constexpr std::size_t kRecountedAtOnce = std::size_t{1} << 14;

std::string why_out_of_turn(const formats::TableRow& row, std::uint64_t before) {
  const std::uint64_t number = number_in(row, "row");
  if (number == 0) return "the row is cut off or damaged: it has no number";
  if (number == before)
    return fmt::format("doubled: row {}, counted by {}, is there twice", number, row["device"]);
  return fmt::format("missing: {} before this one, which is row {}",
                     system::counted(number - before - 1, "row"), number);
}

class ListAudit {
 public:
  ListAudit(const AuditRequest& request, const JobContext& context)
      : request_(request),
        context_(context),
        rows_(context.memory / kListShareIsOneIn),
        recounter_(job_, with_own_progress()) {
    job_.backend = request.backend;
  }

  AuditSummary run() {
    read();
    if (summary_.knows_whole) {
      check_numbering();
    } else {
      context_.warn(
          request_.input +
          " is a list of an older gridmate, which does not name its root: only its counts are "
          "checked, and not its multiplicities, nor that no row is missing or doubled");
    }
    CutCheck cut(context_);
    Sampler sampler(request_.sample);
    for (; next_ < rows_.size(); ++next_) {
      ListedSubtree subtree = read_subtree(rows_.at(next_).row());
      summary_.nodes =
          saturating_add(summary_.nodes, saturating_product(subtree.multiplicity, subtree.nodes));
      if (subtree.origin) {
        cut.take(subtree, *subtree.origin);
        if (next_ == 0)
          summary_.first_case = name_of_count(subtree.origin->root, subtree.origin->total_depth);
      }
      if (sampler.takes_next()) sample_.push_back(std::move(subtree));
      if (sample_.size() == kRecountedAtOnce) recount();
    }
    cut.finish();
    recount();
    summary_.cases = cut.cases();
    summary_.backend = recounter_.description();
    return summary_;
  }

 private:
  JobContext with_own_progress() const {
    JobContext of_sample = context_;
    of_sample.on_progress = [this](const Progress& progress) {
      const double rows = std::lerp(static_cast<double>(sample_begin_), static_cast<double>(next_),
                                    progress.share.value_or(0));
      context_.on_progress({rows / static_cast<double>(rows_.size()), progress.amount, "nodes"});
    };
    return of_sample;
  }

  /// Keeps the rows that can be read, in the order in which they were written.
  void read() {
    formats::Inputs inputs({request_.input});
    for_each_row(inputs, [&](const formats::TableRow& row) {
      context_.advance({0});
      for (const char* column : {"multiplicity", "depth", "nodes", "device"}) {
        if (row.has(column)) continue;
        throw Failure(Diagnostic{.cause = "there is no column " + std::string(column) +
                                          ", so this is no list of " + OptionName{"subtrees"} +
                                          "; `gridmate perft` checks a table of counts",
                                 .place = {row.place.source}});
      }
      for (const char* column : {"tree", "total_depth", "row", "rows"}) {
        if (row.has(column) || !row.has("root")) continue;
        throw Failure(Diagnostic{
            .cause = "there is no column " + std::string(column) + ", which goes with root",
            .place = {row.place.source}});
      }
      ++summary_.entries;
      summary_.knows_whole = summary_.knows_whole && row.has("root");
      if (summary_.share.empty()) summary_.share = row["share"];
      try {
        read_subtree(row);
      } catch (const Failure<>& damage) {
        return context_.fail_check(damage);
      }
      rows_.add({number_in(row, "row"), 0}, row);
    });
    if (summary_.entries == 0) throw Error(request_.input + " holds no subtree");
    rows_.sort();
  }

  /// This also finds a tree that is lost whole, and what a shard has lost.
  void check_numbering() const {
    std::uint64_t before = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const std::uint64_t number = rows_.key(i).first;
      if (number != before + 1) {
        const SortedRows::Kept kept = rows_.at(i);
        context_.fail_check(kept.place, why_out_of_turn(kept.row(), before));
      }
      before = number;
    }
    if (before > 0 && number_in(rows_.at(rows_.size() - 1).row(), "rows") != before)
      context_.fail_check({request_.input},
                          fmt::format("missing: the list is cut off after row {}", before));
  }

  void recount() {
    std::vector<PerftCase> cases;
    cases.reserve(sample_.size());
    for (const ListedSubtree& subtree : sample_)
      cases.push_back({.trees = {{subtree.position, subtree.depth}}});
    const Split split(cases, {}, context_);
    SubtreeTable subtree_table(split, job_, [&](const Tally& tally) {
      for (const Split::Run& run : split.runs(tally.subtrees))
        compare(sample_[run.tree->item - cases.data()], run.tree->item->nodes(), tally.device);
    });
    recounter_.count(split, subtree_table);
    summary_.recounted += sample_.size();
    sample_.clear();
    sample_begin_ = next_;
  }

  /// A list leaves out a count whose product with its multiplicity overflows.
  void compare(const ListedSubtree& subtree, Count nodes, const std::string& device) const {
    const bool is_left_out = subtree.nodes == kOverflow;
    if (subtree.nodes == (is_left_out ? saturating_product(nodes, subtree.multiplicity) : nodes))
      return;
    context_.fail_check(subtree.place,
                        fmt::format("{} is {} as listed by {}, {} on {}",
                                    name_of_count(subtree.position, subtree.depth),
                                    is_left_out ? "too large" : fmt::to_string(subtree.nodes),
                                    subtree.device, nodes, device));
  }

  const AuditRequest& request_;
  const JobContext& context_;
  PerftRequest job_;
  SortedRows rows_;
  Recounter recounter_;
  std::vector<ListedSubtree> sample_;
  std::size_t sample_begin_ = 0;  ///< the rows that it is taken from
  std::size_t next_ = 0;
  AuditSummary summary_;
};

}  // namespace

AuditSummary audit_list(const AuditRequest& request, const JobContext& context) {
  return ListAudit(request, context).run();
}

}  // namespace gridmate::jobs
