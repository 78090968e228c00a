#include "host/reference/convert.hpp"

namespace gridmate::reference {
namespace {

Square to_square(Cell cell, Color turn) {
  return 8 * (turn == Color::kWhite ? cell.rank : 7 - cell.rank) + cell.file;
}

Cell to_cell(Square square, Color turn) {
  return {square % 8, turn == Color::kWhite ? square / 8 : 7 - square / 8};
}

Kind to_kind(Piece piece) {
  switch (piece) {
    case Piece::kPawn: return Kind::kPawn;
    case Piece::kKnight: return Kind::kKnight;
    case Piece::kBishop: return Kind::kBishop;
    case Piece::kRook:
    case Piece::kCastlingRook: return Kind::kRook;
    case Piece::kQueen: return Kind::kQueen;
    case Piece::kKing: return Kind::kKing;
    default: return Kind::kNone;
  }
}

Piece to_piece(Kind kind) {
  switch (kind) {
    case Kind::kPawn: return Piece::kPawn;
    case Kind::kKnight: return Piece::kKnight;
    case Kind::kBishop: return Piece::kBishop;
    case Kind::kRook: return Piece::kRook;
    case Kind::kQueen: return Piece::kQueen;
    case Kind::kKing: return Piece::kKing;
    default: return Piece::kNone;
  }
}

}  // namespace

Mailbox to_mailbox(const Board& board, Color turn) {
  Mailbox mailbox(turn);
  std::optional<Cell> crossed;
  for (const Cell cell : kCells) {
    const Square square = to_square(cell, turn);
    const Piece piece = board.piece_on(square);
    const bool marked = contains(board.mover, square);
    if (piece != Piece::kNone) {
      mailbox.put(cell, {to_kind(piece), marked ? turn : other(turn)});
    } else if (marked) {
      crossed = cell;
    }
    if (piece == Piece::kCastlingRook) mailbox.allow_castling(cell);
  }
  if (crossed) mailbox.allow_en_passant(*crossed);
  return mailbox;
}

Board to_board(const Mailbox& mailbox) {
  Board board;
  for (const Cell cell : kCells) {
    const Square square = to_square(cell, mailbox.turn());
    const Man man = mailbox[cell];
    board.put(mailbox.may_castle_with(cell) ? Piece::kCastlingRook : to_piece(man.kind), square);
    if (man.belongs_to(mailbox.turn()) || cell == mailbox.en_passant()) board.mover |= bit(square);
  }
  return board;
}

Ply to_ply(Move move, Color turn) {
  return {to_cell(move.from(), turn), to_cell(move.to(), turn), to_kind(move.promotion())};
}

Move to_move(Ply ply, Color turn) {
  return {to_square(ply.from, turn), to_square(ply.to, turn), to_piece(ply.promotion)};
}

}  // namespace gridmate::reference
