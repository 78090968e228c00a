#pragma once

// A chessboard as the FIDE Laws of 2023 describe it. Numbers in comments are their articles.
// Nothing here uses the rules in core/, so that each can check the other.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/board/position.hpp"

namespace gridmate::reference {

enum class Kind : std::uint8_t { kNone, kPawn, kKnight, kBishop, kRook, kQueen, kKing };

/// What stands on a cell. An empty cell holds Man{}.
struct Man {
  Kind kind = Kind::kNone;
  Color color = Color::kWhite;

  bool operator==(const Man&) const = default;
  bool empty() const { return kind == Kind::kNone; }
  bool belongs_to(Color player) const { return !empty() && color == player; }
};

/// A square as White sees it: a1 is {0, 0}. Also the step from one square to another.
struct Cell {
  int file = 0;
  int rank = 0;

  bool operator==(const Cell&) const = default;
  Cell operator+(Cell step) const { return {file + step.file, rank + step.rank}; }
  bool on_board() const { return file >= 0 && file < 8 && rank >= 0 && rank < 8; }
  bool dark() const { return (file + rank) % 2 == 0; }
};

/// a1, b1 and so on to h8.
inline constexpr std::array<Cell, 64> kCells = [] {
  std::array<Cell, 64> cells;
  for (int index = 0; index < 64; ++index) cells[index] = {index % 8, index / 8};
  return cells;
}();

/// One player's move. In castling, `to` is the cell of the king's own rook.
struct Ply {
  Cell from;
  Cell to;
  Kind promotion = Kind::kNone;

  bool operator==(const Ply&) const = default;
};

constexpr Color other(Color player) {
  return player == Color::kWhite ? Color::kBlack : Color::kWhite;
}
constexpr int forward(Color player) { return player == Color::kWhite ? 1 : -1; }
constexpr int first_rank(Color player) { return player == Color::kWhite ? 0 : 7; }

/// Equal mailboxes are the same position in the sense of 9.2.3.
class Mailbox {
 public:
  /// An empty board, to be filled with put(), allow_castling() and allow_en_passant().
  explicit Mailbox(Color turn) : turn_(turn) {}

  bool operator==(const Mailbox&) const = default;

  void put(Cell cell, Man man);
  void allow_castling(Cell rook) { may_castle_[rook.rank == 7][rook.file] = true; }
  /// Has no effect unless a pawn can legally make the capture.
  void allow_en_passant(Cell crossed);

  Man operator[](Cell cell) const { return men_[cell.rank][cell.file]; }
  Color turn() const { return turn_; }
  Cell king(Color player) const { return kings_[static_cast<std::size_t>(player)]; }
  std::optional<Cell> en_passant() const { return en_passant_; }
  bool may_castle_with(Cell rook) const {
    return (rook.rank == 0 || rook.rank == 7) && may_castle_[rook.rank == 7][rook.file];
  }

  /// The cells of `player`'s men that attack `target` (3.1.2, 3.1.3).
  std::vector<Cell> attackers(Cell target, Color player) const;
  bool attacks(Color player, Cell target) const;
  bool in_check() const { return attacks(other(turn_), king(turn_)); }

  std::vector<Ply> legal_plies() const;
  bool checkmate() const { return in_check() && legal_plies().empty(); }

  // These take a legal ply.
  bool is_castling(Ply ply) const { return (*this)[ply.to].belongs_to(turn_); }
  bool is_en_passant(Ply ply) const;
  bool is_capture(Ply ply) const;
  Mailbox after(Ply ply) const;

  /// The same men with the other player to move: a null move, which the Laws do not have.
  Mailbox after_pass() const;

 private:
  void move_men(Ply ply);
  bool leaves_king_safe(Ply ply) const;
  void add_pawn_plies(Cell from, std::vector<Ply>& plies) const;
  void add_castling(std::vector<Ply>& plies) const;

  std::array<std::array<Man, 8>, 8> men_{};
  std::array<std::array<bool, 8>, 2> may_castle_{};  ///< by the rook's file, on ranks 1 and 8
  std::array<Cell, 2> kings_{};
  std::optional<Cell> en_passant_;
  Color turn_;
};

/// Where castling leaves the king and the rook, in Chess960 too (3.8.2, Guidelines II.3).
inline Cell castled_king(Ply ply) { return {ply.to.file > ply.from.file ? 6 : 2, ply.from.rank}; }
inline Cell castled_rook(Ply ply) { return {ply.to.file > ply.from.file ? 5 : 3, ply.from.rank}; }

}  // namespace gridmate::reference
