#include "host/label/verify.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/text/names.hpp"
#include "host/formats/notation/fen.hpp"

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

}  // namespace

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
