#include "host/engine_check/diagnosis.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "core/rules/move_list.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"

namespace gridmate::jobs {
namespace {

/// An engine's answer beside the truth.
struct Comparison {
  /// A legal move, with the name that this engine knows it by.
  struct Branch {
    Move move;
    std::string name;
  };

  std::vector<Branch> missing;
  std::vector<std::string> extra;
  std::vector<std::string> duplicate;  ///< legal, and listed before
  std::vector<Branch> miscounted;
  bool wrong_total = false;

  bool lists_differ() const { return !missing.empty() || !extra.empty() || !duplicate.empty(); }
  bool agrees() const { return !lists_differ() && miscounted.empty() && !wrong_total; }
};

/// Castling has three names: king takes rook, where the king goes, and O-O.
bool names(std::string_view name, const Position& position, Move move) {
  Position notation = position;
  notation.chess960 = true;
  if (name == formats::to_uci(notation, move)) return true;
  if (!is_castling(position.board, move)) return false;
  notation.chess960 = false;
  return name == formats::to_uci(notation, move) ||
         name == (move.to() > move.from() ? "O-O" : "O-O-O");
}

/// A move that need not be legal.
Move named_move(const Position& position, std::string_view name) {
  const auto square = [&](std::size_t at) {
    return position.oriented(square_at(name[at] - 'a', name[at + 1] - '1'));
  };
  return {square(0), square(2)};
}

bool is_pinned(const Board& board, Square square) {
  const Square king = board.king<Side::kMover>();
  return attackers<Side::kWaiter>(board, king, board.occupied() & ~bit(square)) != checkers(board);
}

/// `truth` has a count for each move of the position's MoveList.
Comparison compare(const Position& position, std::span<const Count> truth, const Divide& answer) {
  const MoveList moves(position.board);
  std::vector<Divide::Entry> entries = answer.entries;
  Comparison comparison;
  // In Chess960 "f1g1" may be a king's step or castling, so the counts help to tell them apart.
  std::vector<Move> unmatched;
  for (int index = 0; index < moves.size(); ++index) {
    const std::string own_name = formats::to_uci(position, moves[index]);
    const bool castles = is_castling(position.board, moves[index]);
    const auto entry = std::ranges::find_if(entries, [&](const Divide::Entry& candidate) {
      return candidate.count == truth[index] &&
             (candidate.move == own_name ||
              (castles && names(candidate.move, position, moves[index])));
    });
    if (entry == entries.end()) {
      unmatched.push_back(moves[index]);
    } else {
      entries.erase(entry);
    }
  }
  for (const Move move : unmatched) {
    const auto entry = std::ranges::find_if(entries, [&](const Divide::Entry& candidate) {
      return names(candidate.move, position, move);
    });
    if (entry == entries.end()) {
      comparison.missing.push_back({move, formats::to_uci(position, move)});
    } else {
      const bool sendable = formats::parse_uci(position, entry->move) == move;
      comparison.miscounted.push_back(
          {move, sendable ? entry->move : formats::to_uci(position, move)});
      entries.erase(entry);
    }
  }
  for (const Divide::Entry& entry : entries) {
    const bool legal = std::any_of(moves.begin(), moves.end(),
                                   [&](Move move) { return names(entry.move, position, move); });
    (legal ? comparison.duplicate : comparison.extra).push_back(entry.move);
  }

  Count sum = 0;
  for (const Divide::Entry& entry : answer.entries) sum = saturating_add(sum, entry.count);
  comparison.wrong_total = answer.total && *answer.total != sum;
  return comparison;
}

/// The rule that the first missing or extra move points to: "castling", "en_passant", "promotion",
/// "check_evasion", "pin", "king_move" or "piece_move". Without either, "duplicate".
std::string_view suspected_rule(const Position& position, const Comparison& comparison) {
  const Board& board = position.board;
  const bool legal = !comparison.missing.empty();
  if (!legal && comparison.extra.empty()) return "duplicate";
  if (!legal && comparison.extra.front().starts_with('O')) return "castling";
  const Move move =
      legal ? comparison.missing.front().move : named_move(position, comparison.extra.front());

  const Bitboard own = board.pieces<Side::kMover>();
  const bool king = contains(board.kings() & own, move.from());
  const bool pawn = contains(board.pawns() & own, move.from());
  const int files = std::abs(file_of(move.to()) - file_of(move.from()));
  const bool along_back_rank = rank_of(move.from()) == 0 && rank_of(move.to()) == 0;
  if (king && along_back_rank && (files != 1 || contains(board.rooks() & own, move.to()))) {
    return "castling";
  }
  if (pawn && files == 1 && rank_of(move.to()) == 5 && !contains(board.occupied(), move.to())) {
    return "en_passant";
  }
  const bool promotes = pawn && rank_of(move.to()) == 7;
  if (promotes && legal) return "promotion";
  if (!king && contains(own, move.from()) && is_pinned(board, move.from())) return "pin";
  if (checkers(board) != 0) return "check_evasion";
  if (promotes) return "promotion";
  return king ? "king_move" : "piece_move";
}

using Branch = Comparison::Branch;

/// A query, and the position that its moves lead to.
struct Path {
  Query query;
  Position end;

  Path after(const Branch& branch) const {
    Path longer{query, play(end, branch.move)};
    longer.query.moves.push_back(branch.name);
    --longer.query.depth;
    return longer;
  }
};

/// Whether an en passant capture is legal is for the engine to find out.
Path straight_to(const Position& position, int depth) {
  return {{formats::to_fen(with_idle_en_passant(position)), position.chess960, {}, depth},
          position};
}

/// A question that was not answered rightly.
struct Mistake {
  Path path;
  Comparison comparison;
  std::optional<EngineFailure> failure;

  bool is_timeout() const { return failure && failure->kind == "timeout"; }
};

class Search {
 public:
  Search(ForeignEngine& engine, const Oracle& oracle) : engine_(engine), oracle_(oracle) {}

  std::optional<Mistake> ask(const Path& path, std::span<const Count> truth) const {
    try {
      Comparison comparison = compare(path.end, truth, engine_.ask(path.query));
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
    return ask(path, oracle_(path.end, path.query.depth));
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
      for (const Move move : MoveList(mistake.path.end.board)) {
        suspects.push_back({move, formats::to_uci(mistake.path.end, move)});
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
    finding.kind = mistake.failure->kind;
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
    finding.kind = suspected_rule(mistake.path.end, comparison);
    finding.cause = finding.kind == "duplicate" ? "the engine lists a legal move more than once"
                                                : "the engine's moves are not the legal ones";
  } else {
    finding.kind = "count";
    finding.cause = "at depth 1, " + comparison.miscounted.front().name + " does not count as 1";
  }
}

}  // namespace

std::optional<Finding> diagnose(ForeignEngine& engine, const Oracle& oracle, const Position& root,
                                int depth, std::span<const Count> truth) {
  const Search search(engine, oracle);
  std::optional<Mistake> first = search.ask(straight_to(root, depth), truth);
  if (!first) return std::nullopt;
  const Mistake narrowed = search.narrow(std::move(*first));

  Finding finding{.query = narrowed.path.query,
                  .fen = formats::to_fen(with_idle_en_passant(narrowed.path.end)),
                  .extra = narrowed.comparison.extra,
                  .duplicate = narrowed.comparison.duplicate,
                  .make_unmake = search.is_right_without_moves(narrowed.path)};
  for (const Branch& branch : narrowed.comparison.missing) finding.missing.push_back(branch.name);
  name_kind(narrowed, finding);
  return finding;
}

}  // namespace gridmate::jobs
