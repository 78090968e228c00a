#pragma once

// Between moves and the way they are written. Both directions work back from the target square,
// and never list the legal moves.

#include "core/labels.hpp"
#include "core/movegen.hpp"

namespace gridmate {

struct Resolution {
  Move move = kNullMove;
  MoveFault fault = MoveFault::kIllegal;
};

namespace detail {

GM_INLINE constexpr Bitboard all_if(bool condition) { return Bitboard{0} - condition; }

/// The pieces of one kind, or all for kNone. It takes no branch, since the kind is unpredictable.
GM_INLINE Bitboard pieces_of_kind(const Board& board, Piece piece) {
  const auto code = static_cast<unsigned>(piece);
  const Bitboard special = board.special & ~board.castling_rooks();
  const Bitboard differing = (board.straight ^ all_if(code & 1)) |
                             (board.diagonal ^ all_if(code & 2)) | (special ^ all_if(code & 4));
  return ~differing | all_if(piece == Piece::kNone);
}

/// The mover's pieces that could go to `to`, if their king did not matter. Castling is left out.
GM_INLINE Bitboard origins(const Board& board, Square to) {
  const Bitboard target = bit(to);
  const Bitboard occupied = board.occupied();
  const Bitboard own = board.pieces<Side::kMover>();
  const Bitboard one_back = shift<0, -1>(target & ~occupied);
  const Bitboard pushes = one_back | shift<0, -1>(one_back & ~occupied & rank_squares(2));
  const bool pawns_capture = target & (board.pieces<Side::kWaiter>() | board.en_passant());
  const Bitboard attacking =
      attackers<Side::kMover>(board, to, occupied) & (~board.pawns() | all_if(pawns_capture));
  return (attacking | (pushes & board.pawns() & own)) & all_if(!(target & own));
}

/// Whether a move from one of those origins leaves the mover's king out of check.
GM_INLINE bool keeps_king_safe(const Board& board, Square from, Square to) {
  const Bitboard passed = board.en_passant() & all_if(contains(board.pawns(), from));
  const Bitboard victim = bit(to) | shift<0, -1>(bit(to) & passed);
  const Bitboard occupied = (board.occupied() & ~bit(from) & ~victim) | bit(to);
  const Square king = board.king<Side::kMover>();
  return !(attackers<Side::kWaiter>(board, from == king ? to : king, occupied) & ~victim);
}

GM_INLINE Bitboard legal_origins(const Board& board, Bitboard candidates, Square to) {
  Bitboard legal = 0;
  for (const Square from : Squares(candidates)) {
    legal |= bit(from) & all_if(keeps_king_safe(board, from, to));
  }
  return legal;
}

/// The rook that a token asks the king to castle with, if it may be such a request at all.
GM_INLINE Bitboard castling_partner(const Position& position, MoveToken token, Square king,
                                    Bitboard named_origins) {
  const Bitboard rooks = position.board.castling_rooks() & kRank1;
  const Bitboard queenside = rooks & (bit(king) - 1);
  if (token.kind == MoveToken::kQueenside) return queenside;
  if (token.kind == MoveToken::kKingside) return rooks & ~queenside;

  // With its origin spelt out, a king's move onto its rook castles; so do e1g1 and e1c1.
  if (token.from_file == MoveToken::kAny || token.from_rank == MoveToken::kAny ||
      token.promotion != Piece::kNone || !contains(named_origins, king)) {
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
  if (!may_castle(king, first_square(rook), board.occupied(), king_danger(board, king, true)))
    return {};
  return {Move(king, first_square(rook)), MoveFault::kNone};
}

}  // namespace detail

/// The one legal move that a token stands for.
GM_INLINE Resolution resolve(const Position& position, MoveToken token) {
  const Board& board = position.board;
  const Square to = position.oriented(token.to);
  const Bitboard files =
      token.from_file == MoveToken::kAny ? kAllSquares : file_squares(token.from_file);
  const Bitboard ranks =
      token.from_rank == MoveToken::kAny
          ? kAllSquares
          : rank_squares(rank_of(position.oriented(square_at(0, token.from_rank))));
  const Bitboard named = files & ranks & detail::pieces_of_kind(board, token.piece);

  const Bitboard promoting = board.pawns() & detail::all_if(rank_of(to) == 7);
  const Bitboard candidates = detail::origins(board, to) & named &
                              (token.promotion == Piece::kNone ? ~promoting : promoting) &
                              detail::all_if(token.kind == MoveToken::kOrdinary);
  if (const Bitboard legal = detail::legal_origins(board, candidates, to)) [[likely]] {
    return {Move(first_square(legal), to, token.promotion),
            several(legal) ? MoveFault::kAmbiguous : MoveFault::kNone};
  }

  if (token.kind == MoveToken::kNull) {
    return {kNullMove, checkers(board) ? MoveFault::kIllegal : MoveFault::kNone};
  }
  const Square king = board.king<Side::kMover>();
  return detail::resolve_castling(board, king,
                                  detail::castling_partner(position, token, king, named));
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
  token.piece = contains(board.rooks(), from) ? Piece::kRook : board.piece_on(from);
  token.promotion = move.promotion();
  const Bitboard alike = detail::pieces_of_kind(board, token.piece) & ~bit(from);
  const Bitboard rivals =
      detail::legal_origins(board, detail::origins(board, move.to()) & alike, move.to());
  const bool needs_rank = rivals & file_squares(file_of(from));
  const bool needs_file = needs_rank ? rivals & rank_squares(rank_of(from)) : rivals;
  if (needs_file || token.piece == Piece::kPawn) token.from_file = file_of(from);
  if (needs_rank) token.from_rank = rank_of(position.oriented(from));
  return token;
}

}  // namespace gridmate
