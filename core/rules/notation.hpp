#pragma once

// Between moves and the way they are written. Both directions work back from the target square,
// and never list the legal moves.

#include "core/rules/labels.hpp"
#include "core/rules/movegen.hpp"

namespace gridmate {

struct Resolution {
  Move move = kNullMove;
  MoveFault fault = MoveFault::kIllegal;
};

namespace detail {

GM_INLINE constexpr Bitboard all_if(bool condition) { return Bitboard{0} - condition; }

GM_INLINE Piece kind_on(const Board& board, Square square) {
  return contains(board.rooks(), square) ? Piece::kRook : board.piece_on(square);
}

/// A table spares branches, since the kind of the next move is unpredictable.
GM_INLINE const PieceTraits& traits_of(Piece piece) {
  return attack_tables().traits[static_cast<unsigned>(piece)];
}

GM_INLINE Bitboard pieces_of_kind(const Board& board, Piece piece) {
  const PieceTraits& traits = traits_of(piece);
  const Bitboard special = board.special ^ board.castling_rooks();
  return ~((board.straight ^ traits.straight) | (board.diagonal ^ traits.diagonal) |
           (special ^ traits.special));
}

/// The squares from which a piece reaches `to` on an empty board.
GM_INLINE Bitboard approaches(Piece piece, Square to, bool captures) {
  return attack_tables().approaches[64 * (8 * captures + static_cast<unsigned>(piece)) + to];
}

/// Whether the mover's king is out of check after a move that its piece can make.
GM_INLINE bool keeps_king_safe(const Board& board, Square from, Square to, bool en_passant) {
  const Bitboard victim = bit(en_passant ? to - 8 : to);
  const Bitboard occupied = (board.occupied() & ~(bit(from) | victim)) | bit(to);
  const Square king = board.king<Side::kMover>();
  return !(attackers<Side::kWaiter>(board, from == king ? to : king, occupied) & ~victim);
}

/// The squares among `named` from which a piece of this kind could go to `to`, if its king did not
/// matter. Castling is left out.
GM_INLINE Bitboard origins(const Board& board, Piece piece, Bitboard named, Square to) {
  const Bitboard own = board.pieces<Side::kMover>();
  if (contains(own, to)) return 0;
  const bool captures = contains(board.occupied() | board.mover, to);
  const Bitboard placed =
      approaches(piece, to, captures) & pieces_of_kind(board, piece) & own & named;
  return in_sight(to, placed, board.occupied());
}

GM_INLINE Bitboard legal_origins(const Board& board, Piece piece, Bitboard named, Square to) {
  const bool en_passant = piece == Piece::kPawn && contains(board.en_passant(), to);
  Bitboard legal = 0;
  for (const Square from : Squares(origins(board, piece, named, to))) {
    legal |= bit(from) & all_if(keeps_king_safe(board, from, to, en_passant));
  }
  return legal;
}

GM_INLINE Bitboard named_files(MoveToken token) {
  return file_squares(token.from_file % 8) | all_if(token.from_file & MoveToken::kAny);
}

/// The rook that a token asks the king to castle with, if it may be such a request at all.
GM_INLINE Bitboard castling_partner(const Position& position, MoveToken token, Square king) {
  const Bitboard rooks = position.board.castling_rooks() & kRank1;
  const Bitboard queenside = rooks & (bit(king) - 1);
  if (token.kind == MoveToken::kQueenside) return queenside;
  if (token.kind == MoveToken::kKingside) return rooks & ~queenside;

  // With its origin spelt out, a king's move onto its rook castles; so do e1g1 and e1c1.
  const Square home = position.oriented(king);
  if (token.from_file != file_of(home) || token.from_rank != rank_of(home) ||
      (token.piece != Piece::kNone && token.piece != Piece::kKing) ||
      token.promotion != Piece::kNone) {
    return 0;
  }
  const Bitboard target = bit(position.oriented(token.to));
  const Bitboard corner = shift<1, 0>(target & file_squares(6)) |  //
                          shift<-2, 0>(target & file_squares(2));
  return rooks & (position.chess960 ? target : target | corner);
}

GM_INLINE Resolution resolve_castling(const Board& board, Square king, Bitboard rook) {
  if (!(rook & rooks_ready_to_castle<Side::kMover>(board, king, find_constraints(board, king)))) {
    return {};
  }
  // As in attackers(), a few squares are sooner traced than looked up.
  const Bitboard occupied = board.occupied();
  Bitboard danger = 0;
  for (const Square square : Squares(castling_path(king, first_square(rook)).must_be_safe)) {
    danger |= bit(square) & all_if(attackers<Side::kWaiter>(board, square, occupied ^ bit(king)));
  }
  if (!may_castle(king, first_square(rook), occupied, danger)) return {};
  return {Move(king, first_square(rook)), MoveFault::kNone};
}

}  // namespace detail

/// The one legal move that a token stands for.
GM_INLINE Resolution resolve(const Position& position, MoveToken token) {
  const Board& board = position.board;
  const Square to = position.oriented(token.to);
  Piece piece = token.piece;
  Bitboard named = detail::named_files(token);
  if (token.from_rank != MoveToken::kAny) [[unlikely]] {
    named &= position.oriented_set(rank_squares(token.from_rank));
    if (piece == Piece::kNone) piece = detail::kind_on(board, first_square(named));
  }

  // Castling and null moves name no piece, and so find none.
  const Bitboard origins = detail::legal_origins(board, piece, named, to);
  const bool promotes = (piece == Piece::kPawn) & (rank_of(to) == 7);
  if (origins && promotes == (token.promotion != Piece::kNone)) [[likely]] {
    return {Move(first_square(origins), to, token.promotion),
            several(origins) ? MoveFault::kAmbiguous : MoveFault::kNone};
  }

  if (token.kind == MoveToken::kNull) {
    return {kNullMove, checkers(board) ? MoveFault::kIllegal : MoveFault::kNone};
  }
  const Square king = board.king<Side::kMover>();
  return detail::resolve_castling(board, king, detail::castling_partner(position, token, king));
}

/// The token that standard algebraic notation writes for a legal move: no more origin than needed.
GM_INLINE MoveToken shortest_token(const Position& position, Move move) {
  const Board& board = position.board;
  const Square from = move.from();
  if (move == kNullMove) return {.kind = MoveToken::kNull};
  if (is_castling(board, move)) {
    return {.kind = move.to() > from ? MoveToken::kKingside : MoveToken::kQueenside};
  }

  MoveToken token;
  token.to = position.oriented(move.to());
  token.piece = detail::kind_on(board, from);
  token.promotion = move.promotion();
  const Bitboard rivals = detail::legal_origins(board, token.piece, ~bit(from), move.to());
  const bool needs_rank = rivals & file_squares(file_of(from));
  const bool needs_file = needs_rank ? rivals & rank_squares(rank_of(from)) : rivals;
  if (needs_file || token.piece == Piece::kPawn) token.from_file = file_of(from);
  if (needs_rank) token.from_rank = rank_of(position.oriented(from));
  return token;
}

/// Where UCI says that a move goes. In castling that is the king's square, or in Chess960 the
/// rook's.
GM_INLINE Square written_target(const Position& position, Move move) {
  const bool two_steps = !position.chess960 && is_castling(position.board, move);
  return two_steps ? Castling{move.from(), move.to()}.king_to() : move.to();
}

}  // namespace gridmate
