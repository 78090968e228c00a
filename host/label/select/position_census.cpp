#include "host/label/select/position_census.hpp"

#include <algorithm>

namespace gridmate::jobs {
namespace {

/// The place among a sighting's counts, or 0 for none.
std::size_t place_of_result(std::optional<Result> result) {
  return result == Result::kWhiteWins   ? 1
         : result == Result::kDraw      ? 2
         : result == Result::kBlackWins ? 3
                                        : 0;
}

}  // namespace

bool PositionCensus::enter(const LabelledBatch& batch, std::size_t place, std::uint64_t row) {
  if (batch.opens_record(place)) {
    census_.make_room();
    met_in_game_.clear();
  }
  Sighting first = lone_sighting(row);
  const std::uint32_t slot = batch.rows[place].slot;
  if (slot == Row::kNoSlot) return census_.meet(first).second;
  const Position& position = batch.positions[slot];
  first.board = position.board;
  first.black_to_move = position.turn == Color::kBlack;
  const auto [entry, is_new] = census_.meet(first);
  ++entry->counts[0];
  if (!batch.input.holds_games) return is_new;

  // A game counts once, though it may come back to a position until the next capture or pawn move.
  const auto since = met_in_game_.end() -
                     std::min<std::ptrdiff_t>(std::ssize(met_in_game_), position.halfmove_clock);
  const bool is_again =
      !is_new && std::find(since, met_in_game_.end(), entry) != met_in_game_.end();
  met_in_game_.push_back(entry);
  const std::size_t result = place_of_result(batch.statement(batch.rows[place]).declared());
  if (result != 0 && !is_again) ++entry->counts[result];
  return is_new;
}

}  // namespace gridmate::jobs
