#include "host/engine_check/diagnosis.hpp"

#include "core/rules/move_list.hpp"
#include "host/engine_check/comparison.hpp"
#include "host/formats/notation/moves.hpp"

namespace gridmate::jobs {
namespace {

using Branch = Comparison::Branch;

/// A query, and the position that its moves lead to.
struct Path {
  Query query;
  Setup end;

  Path after(const Branch& branch) const {
    Path longer{query, setup_after(end.position, branch.move)};
    longer.query.moves.push_back(branch.name);
    --longer.query.depth;
    return longer;
  }
};

Path straight_to(const Setup& setup, int depth) {
  return {{.fen = setup.fen, .chess960 = setup.position.chess960, .depth = depth}, setup};
}

/// A question that was not answered rightly.
struct Mistake {
  Path path;
  Comparison comparison;
  std::optional<EngineFailure> failure;

  bool is_timeout() const { return failure && failure->breakdown == Breakdown::kTimeout; }
};

class Search {
 public:
  Search(ForeignEngine& engine, const Oracle& oracle) : engine_(engine), oracle_(oracle) {}

  std::optional<Mistake> ask(const Path& path, std::span<const Count> truth) const {
    try {
      Comparison comparison = compare(path.end.position, truth, engine_.ask(path.query));
      if (comparison.agrees()) return std::nullopt;
      return Mistake{path, std::move(comparison)};
    } catch (const EngineFailure& failure) {
      return Mistake{.path = path, .failure = failure};
    }
  }

  /// Fewer plies, then one move further down, for as long as the engine stays wrong. A hang is left
  /// as it is, since each try would take the whole timeout.
  Mistake narrow(Mistake mistake) const {
    while (mistake.path.query.depth > 1 && !mistake.is_timeout()) {
      std::optional<Mistake> smaller = shallower(mistake.path);
      if (!smaller) smaller = one_move_down(mistake);
      if (!smaller) break;
      mistake = std::move(*smaller);
    }
    return mistake;
  }

  bool is_right_without_moves(const Path& path) const {
    return !path.query.moves.empty() && !ask(straight_to(path.end, path.query.depth));
  }

 private:
  std::optional<Mistake> ask(const Path& path) const {
    return ask(path, oracle_(path.end.position, path.query.depth));
  }

  std::optional<Mistake> shallower(Path path) const {
    const int depth = path.query.depth;
    for (path.query.depth = 1; path.query.depth < depth; ++path.query.depth) {
      if (auto mistake = ask(path)) return mistake;
    }
    return std::nullopt;
  }

  std::optional<Mistake> one_move_down(const Mistake& mistake) const {
    std::vector<Branch> suspects = mistake.comparison.miscounted;
    if (mistake.failure) {
      for (const Move move : MoveList(mistake.path.end.position.board)) {
        suspects.push_back({move, formats::to_uci(mistake.path.end.position, move)});
      }
    }
    for (const Branch& branch : suspects) {
      if (auto below = ask(mistake.path.after(branch))) return below;
    }
    return std::nullopt;
  }

  ForeignEngine& engine_;
  const Oracle& oracle_;
};

void name_kind(const Mistake& mistake, Finding& finding) {
  const Comparison& comparison = mistake.comparison;
  if (mistake.failure) {
    const Breakdown breakdown = mistake.failure->breakdown;
    finding.kind = breakdown == Breakdown::kCrash     ? "crash"
                   : breakdown == Breakdown::kTimeout ? "timeout"
                                                      : "nonsense";
    finding.cause = mistake.failure->what();
    finding.last_output = mistake.failure->last_output;
  } else if (!comparison.lists_differ() && comparison.miscounted.empty()) {
    finding.kind = "count";
    finding.cause = "the total is not the sum of the moves' counts";
  } else if (mistake.path.query.depth > 1) {
    finding.kind = "state";
    finding.make_unmake = true;
    finding.cause = comparison.lists_differ()
                        ? "the moves are right at depth 1 and wrong in a deeper search"
                        : "the count of " + comparison.miscounted.front().name +
                              " is wrong here, but right when that move is searched alone";
  } else if (comparison.lists_differ()) {
    finding.kind = suspected_rule(mistake.path.end.position, comparison);
    finding.cause = finding.kind == "duplicate" ? "the engine lists a legal move more than once"
                                                : "the engine's moves are not the legal ones";
  } else {
    finding.kind = "count";
    finding.cause = "at depth 1, " + comparison.miscounted.front().name + " does not count as 1";
  }
}

}  // namespace

std::optional<Finding> diagnose(ForeignEngine& engine, const Oracle& oracle, const Setup& root,
                                int depth, std::span<const Count> truth) {
  const Search search(engine, oracle);
  std::optional<Mistake> first = search.ask(straight_to(root, depth), truth);
  if (!first) return std::nullopt;
  const Mistake narrowed = search.narrow(std::move(*first));

  Finding finding{.query = narrowed.path.query,
                  .setup = narrowed.path.end,
                  .extra = narrowed.comparison.extra,
                  .duplicate = narrowed.comparison.duplicate,
                  .make_unmake = search.is_right_without_moves(narrowed.path)};
  for (const Branch& branch : narrowed.comparison.missing) finding.missing.push_back(branch.name);
  name_kind(narrowed, finding);
  return finding;
}

}  // namespace gridmate::jobs
