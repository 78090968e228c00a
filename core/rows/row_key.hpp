#pragma once

// What `unique` and `unique_games` need to know of a row, wherever it was made.

#include <array>
#include <vector>

#include "core/rows/labels.hpp"

namespace gridmate {

/// How often a position was met, and in how many games that White won, were drawn and Black won.
using Counts = std::array<std::uint64_t, 4>;

struct RowKey {
  /// The `move` of a row that is left out, since its game ends there.
  static constexpr std::uint16_t kNoMove = UINT16_MAX;

  Board board;                ///< or the key of a game. Empty for a row that is like no other
  std::uint32_t record : 29;  ///< its place in its chunk
  std::uint32_t black_to_move : 1;
  std::uint32_t result : 2;  ///< the place of its game's result in Counts, or 0
  std::uint16_t halfmove_clock;
  std::uint16_t move;  ///< the bits of the one that was played, if that counts

  bool operator==(const RowKey&) const = default;
  bool is_lone() const { return board == Board{}; }
};

/// Which of some keys were met for the first time.
struct Firsts {
  std::vector<std::uint8_t> kept;
  std::vector<Counts> counts;  ///< for each that is kept, if they are known already
};

/// What `unique_games` and `unique` compare.
enum class KeyKind : std::uint8_t { kGame, kPosition };

/// `row` is as for label_cell().
template <class Row>
GM_INLINE RowKey key_of(KeyKind kind, const Row& row, std::uint32_t record) {
  const bool of_game = row.scope() >= Scope::kGame;
  if (kind == KeyKind::kGame && of_game)
    return {Board{row.game_key().low, row.game_key().high}, record};
  if (kind == KeyKind::kGame || row.scope() == Scope::kRecord) return {Board{}, record};
  const Position& position = row.position();
  const std::optional<Result> declared = of_game ? row.statement().declared() : std::nullopt;
  const std::uint8_t result = declared == Result::kWhiteWins   ? 1
                              : declared == Result::kDraw      ? 2
                              : declared == Result::kBlackWins ? 3
                                                               : 0;
  std::uint16_t move = 0;
  if (row.rules().counts_moves)
    move = detail::tells(row, Scope::kMove, Fact::kUci) ? row.move().bits() : RowKey::kNoMove;
  return {position.board,          record, position.turn == Color::kBlack, result,
          position.halfmove_clock, move};
}

}  // namespace gridmate
