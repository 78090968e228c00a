#include "host/label/batch_labeller.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/text/names.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/reference/backend.hpp"

namespace gridmate::jobs {
namespace {

std::string describe(const Position& position, const Labels& labels) {
  return fmt::format(
      "fen={} legal_moves={} in_check={} outcome={} result={} threefold={} fifty_moves={}",
      formats::to_fen(position), labels.legal_moves, labels.in_check, name_of(labels.outcome),
      name_of(labels.result), labels.threefold, labels.fifty_moves);
}

std::string describe(const Replay& replay) {
  const char* fault = replay.fault == MoveFault::kIllegal ? " and an illegal move"
                      : replay.fault == MoveFault::kNone  ? ""
                                                          : " and an ambiguous move";
  return fmt::format("{} plies={}{} ended_at={} by {}", describe(replay.last, replay.labels),
                     replay.plies, fault, replay.ended_at, name_of(replay.ended_by));
}

std::string describe(const Position& position, ForcedMate mate) {
  if (mate.moves == 0) return "no forced mate";
  return fmt::format("mate in {} by {}", mate.moves, formats::to_uci(position, mate.move));
}

std::string describe(Screening screening) {
  const auto name = [](MatingChance chance) {
    return chance == MatingChance::kHopeless   ? "hopeless"
           : chance == MatingChance::kHasMated ? "has mated"
           : chance == MatingChance::kDoubtful ? "doubtful"
                                               : "open";
  };
  return fmt::format("the screening ({}, {})", name(screening.mover), name(screening.waiter));
}

std::optional<std::string> check_position(const LabelledBatch& batch, Row row,
                                          LabelEngine& reference) {
  const Position& position = batch.positions[row.slot];
  const Labels expected = reference.label({&position, 1}).front();
  if (batch.labels[row.slot] == expected) return std::nullopt;
  return both_answers(describe(position, batch.labels[row.slot]), describe(position, expected));
}

/// `first` is the game's first row.
std::optional<std::string> check_game(const LabelledBatch& batch, Row first,
                                      LabelEngine& reference) {
  const std::uint32_t item = batch.record(first).item;
  const std::span<const MoveToken> tokens = batch.input.games.moves(item);
  Games game{.tokens = {tokens.begin(), tokens.end()}};
  game.finish_game(batch.input.games.starts[item]);
  Plies plies;
  const Replay expected = reference.replay(game, &plies).front();
  if (batch.replays[item] != expected) {
    return both_answers(describe(batch.replays[item]), describe(expected));
  }
  if (batch.moves.empty() || first.slot == Row::kNoSlot) return std::nullopt;

  for (std::size_t ply = 0, slot = first.slot; ply <= expected.plies; ++ply, ++slot) {
    const bool same_move = ply == expected.plies || batch.moves[slot] == plies.moves[ply];
    if (same_move && batch.positions[slot] == plies.positions[ply] &&
        batch.labels[slot] == plies.labels[ply]) {
      continue;
    }
    return both_answers(fmt::format("at ply {} {}{}", ply, same_move ? "" : "another move from ",
                                    describe(batch.positions[slot], batch.labels[slot])),
                        describe(plies.positions[ply], plies.labels[ply]));
  }
  return std::nullopt;
}

std::optional<std::string> check_proofs(const LabelledBatch& batch, std::uint32_t slot) {
  using winnability::Verdict;
  constexpr std::size_t kRefutationBudget = 500;  // positions, to find a mate that was ruled out
  const Position& position = batch.positions[slot];
  const Analysis& analysis = batch.analysis;
  const Screening expected = reference::screen(position);
  if (analysis.screenings[slot] != expected)
    return both_answers(describe(analysis.screenings[slot]), describe(expected));
  for (const Color winner : {Color::kWhite, Color::kBlack}) {
    const Verdict verdict = analysis.verdicts[slot].of(winner);
    std::span<const Move> line;
    if (!analysis.decisions.empty()) line = analysis.decisions[slot].of(winner).helpmate;
    const std::string_view side = winner == Color::kWhite ? "white" : "black";
    const MatingChance chance = winner == position.turn ? expected.mover : expected.waiter;
    if (verdict == Verdict::kCanMate && !reference::is_helpmate(position, line, winner)) {
      return both_answers(fmt::format("{}_helpmate={}", side, to_uci_line(position, line)),
                          "no mate by that line");
    }
    if (verdict == Verdict::kCannotMate && chance != MatingChance::kHopeless &&
        reference::finds_helpmate(position, winner, kRefutationBudget)) {
      return both_answers(fmt::format("{}_can_mate=false", side), "a mate");
    }
  }
  return std::nullopt;
}

/// `check(slot)` gives what is wrong there. A record is reported once.
template <class Check>
Verification check_rows(const LabelledBatch& batch, double share, const Advance& advance,
                        Check check) {
  Verification verification;
  std::optional<std::uint32_t> faulted;
  for (const Row row : batch.rows) {
    if (row.slot == Row::kNoSlot || row.record == faulted || !is_sampled(batch.index(row), share))
      continue;
    advance(0);
    if (const std::optional<std::string> fault = check(row.slot)) {
      faulted = row.record;
      verification.add_mismatch(
          batch.place(row), batch.index(row),
          fmt::format("in {} {}", formats::to_fen(batch.positions[row.slot]), *fault));
    }
  }
  return verification;
}

}  // namespace

Verification verify_proofs(const LabelledBatch& batch, double share, const Advance& advance) {
  return check_rows(batch, share, advance,
                    [&](std::uint32_t slot) { return check_proofs(batch, slot); });
}

Verification verify_mates(const LabelledBatch& batch, double share, int max_moves,
                          const Advance& advance) {
  const std::unique_ptr<SearchEngine> checker = reference::make_search_engine();
  return check_rows(batch, share, advance, [&](std::uint32_t slot) -> std::optional<std::string> {
    const Position& position = batch.positions[slot];
    const ForcedMate expected = checker->find_mates({&position, 1}, max_moves).front();
    if (batch.analysis.mates[slot] == expected) return std::nullopt;
    return both_answers(describe(position, batch.analysis.mates[slot]),
                        describe(position, expected));
  });
}

std::string both_answers(std::string_view backend, std::string_view reference) {
  return fmt::format("the backend has {}; the reference has {}", backend, reference);
}

bool is_sampled(std::uint64_t index, double share) {
  const auto count = static_cast<double>(index);
  return std::ceil(count * share) > std::ceil((count - 1) * share);
}

Verification verify(const LabelledBatch& batch, double share, LabelEngine& reference) {
  Verification verification;
  for (std::size_t number = 0; number < batch.rows.size(); ++number) {
    const Row row = batch.rows[number];
    if (!batch.opens_record(number) || batch.record(row).item == formats::Record::kNoItem ||
        !is_sampled(batch.index(row), share)) {
      continue;
    }
    ++verification.checked;
    if (const auto answers = batch.input.holds_games ? check_game(batch, row, reference)
                                                     : check_position(batch, row, reference)) {
      verification.add_mismatch(batch.place(row), batch.index(row), *answers);
    }
  }
  return verification;
}

}  // namespace gridmate::jobs
