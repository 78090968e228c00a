#include "host/label/select/position_census.hpp"

#include <algorithm>

namespace gridmate::jobs {

bool PositionCensus::enter(std::span<const RowKey> keys, std::size_t place, std::uint64_t row) {
  constexpr std::size_t kLookAhead = 8;
  if (place + kLookAhead < keys.size()) census_.expect(keys[place + kLookAhead].board);
  const RowKey& key = keys[place];
  if (place == 0 || keys[place - 1].record != key.record) {
    census_.make_room();
    met_in_game_.clear();
  }
  Sighting first = lone_sighting(row);
  if (key.is_lone()) return census_.meet(first).second;
  first.board = key.board;
  first.black_to_move = key.turn == Color::kBlack;
  const auto [entry, is_new] = census_.meet(first);
  ++entry->counts[0];
  if (key.result == 0 || key.result >= entry->counts.size()) return is_new;

  // A game counts once, though it may come back to a position until the next capture or pawn move.
  const auto since =
      met_in_game_.end() - std::min<std::ptrdiff_t>(std::ssize(met_in_game_), key.halfmove_clock);
  if (is_new || std::find(since, met_in_game_.end(), entry) == met_in_game_.end())
    ++entry->counts[key.result];
  met_in_game_.push_back(entry);
  return is_new;
}

}  // namespace gridmate::jobs
