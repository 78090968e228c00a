#include "host/cpu/random_positions.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "core/rules/move_list.hpp"
#include "core/rules/notation.hpp"

namespace gridmate {
namespace {

/// The standard fixes its engines' output but not its distributions', so none is used. For the same
/// reason no expression here rolls twice unless the language fixes the order.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  int below(int limit) { return static_cast<int>(engine_() % static_cast<unsigned>(limit)); }
  bool one_in(int odds) { return below(odds) == 0; }

  /// One square of a set; none of an empty set.
  Bitboard pick(Bitboard set) {
    for (int skipped = set ? below(popcount(set)) : 0; skipped > 0; --skipped) set &= set - 1;
    return set & -set;
  }

 private:
  std::mt19937_64 engine_;
};

/// Sets up one board, which may turn out to leave the waiter in check.
class BoardMaker {
 public:
  explicit BoardMaker(Random& random) : random_(random) {}

  Board compose() {
    place_king(true, kRank1);
    place_king(false, kRank8);
    if (random_.one_in(3)) add_en_passant();
    for (int lines = random_.below(4); lines > 0; --lines) add_line_to_king(random_.one_in(2));
    for (int pawns = random_.below(6) - 2; pawns > 0; --pawns) {
      const bool movers = random_.one_in(2);
      place(Piece::kPawn, movers, rank_squares(random_.one_in(2) ? 1 : 6));
    }
    const int crowd = random_.one_in(16) ? 48 : random_.one_in(2) ? 20 : 5;
    const Piece favourite = random_.one_in(8) ? any_piece() : Piece::kNone;
    for (int extras = random_.below(crowd); extras > 0; --extras) {
      const Piece piece = favourite == Piece::kNone ? any_piece() : favourite;
      place(piece, random_.one_in(2), kAllSquares);
    }
    return without_idle_en_passant(board_);
  }

 private:
  Piece any_piece() {
    constexpr std::array kPieces{Piece::kPawn,   Piece::kPawn, Piece::kPawn, Piece::kKnight,
                                 Piece::kBishop, Piece::kRook, Piece::kQueen};
    return kPieces[random_.below(kPieces.size())];
  }

  /// Uses one free square of `region`, if there is one, and returns it.
  Bitboard place(Piece piece, bool movers, Bitboard region) {
    if (piece == Piece::kPawn) region &= ~(kRank1 | kRank8);
    const Bitboard square = random_.pick(region & ~board_.occupied() & ~reserved_);
    if (square) board_.put(piece, first_square(square));
    if (movers) board_.mover |= square;
    return square;
  }

  void place_king(bool movers, Bitboard home) {
    if (!random_.one_in(3)) {
      place(Piece::kKing, movers, kAllSquares);
      return;
    }
    const bool standard = random_.one_in(3);
    const Bitboard king =
        place(Piece::kKing, movers, home & (standard ? file_squares(4) : ~(kFileA | kFileH)));
    if (!king) {  // the other king stands there
      place(Piece::kKing, movers, kAllSquares);
      return;
    }
    const Bitboard files = standard ? kFileA | kFileH : kAllSquares;
    for (const Bitboard wing : {king - 1, ~(king - 1)}) {
      if (!random_.one_in(4)) place(Piece::kCastlingRook, movers, home & files & wing);
    }
    if (random_.one_in(4)) place(Piece::kRook, !movers, home);
  }

  /// The capture often opens a line to a king.
  void add_en_passant() {
    const Bitboard lines = random_.one_in(2) ? kAllSquares : lines_from(any_king());
    const Bitboard blocked = shift<0, -1>(board_.occupied()) | shift<0, -2>(board_.occupied());
    const Bitboard victim = place(Piece::kPawn, false, rank_squares(4) & lines & ~blocked);
    reserved_ = shift<0, 1>(victim) | shift<0, 2>(victim);
    board_.mover |= shift<0, 1>(victim);
    for (int capturers = 1 + random_.below(2); capturers > 0; --capturers) {
      place(Piece::kPawn, true, shift<-1, 0>(victim) | shift<1, 0>(victim));
    }
  }

  /// A slider in line with a king, mostly behind a man of either side: a pin, a battery or a check.
  void add_line_to_king(bool movers) {
    const Square king = movers ? board_.king<Side::kMover>() : board_.king<Side::kWaiter>();
    const bool diagonal = random_.one_in(2);
    const Bitboard rays = diagonal ? bishop_attacks(king, 0) : rook_attacks(king, 0);
    const Piece kind = random_.one_in(3) ? Piece::kQueen : diagonal ? Piece::kBishop : Piece::kRook;
    const Bitboard slider = place(kind, !movers, rays & ~king_attacks(king));
    if (!slider || random_.one_in(6)) return;
    const Bitboard gap = between(king, first_square(slider));
    const Piece blocker = any_piece();
    if (!(gap & board_.occupied())) place(blocker, random_.one_in(3) ? !movers : movers, gap);
  }

  Square any_king() { return first_square(random_.pick(board_.kings())); }
  static Bitboard lines_from(Square from) {
    return bishop_attacks(from, 0) | rook_attacks(from, 0);
  }

  Random& random_;
  Board board_;
  Bitboard reserved_ = 0;  ///< what the double step before en passant has left empty
};

bool needs_chess960(const Board& board) {
  const auto irregular = [&](Bitboard men) {
    const Bitboard rooks = board.castling_rooks() & men;
    return rooks && ((rooks & ~(kFileA | kFileH)) || !(board.kings() & men & file_squares(4)));
  };
  return irregular(board.pieces<Side::kMover>()) || irregular(board.pieces<Side::kWaiter>());
}

Position random_position(Random& random) {
  // Most random boards are checks, which have few moves: keep a third of those.
  const auto usable = [&](const Board& board) {
    return !checkers<Side::kWaiter>(board) && (!checkers(board) || random.one_in(3));
  };
  Position position;
  position.board = BoardMaker(random).compose();
  while (!usable(position.board)) position.board = BoardMaker(random).compose();
  position.turn = random.one_in(2) ? Color::kWhite : Color::kBlack;
  position.chess960 = needs_chess960(position.board);
  if (!position.board.en_passant() && random.one_in(4)) position.halfmove_clock = random.below(160);
  position.fullmove_number = 2 + position.halfmove_clock / 2 + random.below(50);
  return position;
}

Position random_chess960_start(Random& random) {
  Position position{.chess960 = true};
  Bitboard free = kRank1;
  const auto place = [&](Piece piece, Bitboard square) {
    position.board.put(piece, first_square(square));
    position.board.put(piece, mirror_square(first_square(square)));
    free &= ~square;
  };
  place(Piece::kBishop, random.pick(free & kDarkSquares));
  place(Piece::kBishop, random.pick(free & ~kDarkSquares));
  for (const Piece piece : {Piece::kQueen, Piece::kKnight, Piece::kKnight}) {
    place(piece, random.pick(free));
  }
  for (const Piece piece : {Piece::kCastlingRook, Piece::kKing, Piece::kCastlingRook}) {
    place(piece, free & -free);
  }
  for (const Square square : Squares(rank_squares(1))) place(Piece::kPawn, bit(square));
  position.board.mover = kRank1 | rank_squares(1);
  return position;
}

enum class MovePreference { kAnything, kCaptures, kWaiting, kRepeating, kCount };

bool likes(MovePreference preference, const Board& board, Move move,
           const std::vector<Move>& played) {
  if (is_castling(board, move) || is_en_passant(board, move)) return true;
  switch (preference) {
    case MovePreference::kCaptures: return is_capture(board, move);
    case MovePreference::kWaiting:
      return !is_capture(board, move) && !contains(board.pawns(), move.from());
    case MovePreference::kRepeating:
      return played.size() >= 2 && move == Move(played.end()[-2].to(), played.end()[-2].from());
    default: return true;
  }
}

RandomGame random_game(Random& random, int max_plies) {
  RandomGame game{random.one_in(2)   ? kStartPosition
                  : random.one_in(2) ? random_chess960_start(random)
                                     : random_position(random)};
  Board board = game.start.board;
  MovePreference preference = MovePreference::kAnything;
  const int patience = random.one_in(2) ? 16 : 200;
  for (int plies = random.below(max_plies + 1); plies > 0; --plies) {
    if (random.one_in(patience) || game.moves.empty()) {
      preference =
          static_cast<MovePreference>(random.below(static_cast<int>(MovePreference::kCount)));
    }
    const MoveList legal(board);
    if (legal.size() == 0) break;
    MoveList liked;
    for (const Move move : legal) {
      if (likes(preference, board, move, game.moves)) liked(move);
    }
    const MoveList& choice = liked.size() > 0 ? liked : legal;
    game.moves.push_back(choice[random.below(choice.size())]);
    board = play(board, game.moves.back());
  }
  return game;
}

}  // namespace

std::vector<Position> random_positions(std::uint64_t seed, std::size_t count) {
  Random random(seed);
  std::vector<Position> positions(count);
  std::ranges::generate(positions, [&] { return random_position(random); });
  return positions;
}

std::vector<RandomGame> random_games(std::uint64_t seed, std::size_t count, int max_plies) {
  Random random(seed);
  std::vector<RandomGame> games(count);
  std::ranges::generate(games, [&] { return random_game(random, max_plies); });
  return games;
}

Games to_tokens(std::span<const RandomGame> played) {
  Games games;
  for (const RandomGame& game : played) {
    Position position = game.start;
    for (const Move move : game.moves) {
      games.tokens.push_back(shortest_token(position, move));
      position = play(position, move);
    }
    games.finish_game(game.start);
  }
  return games;
}

}  // namespace gridmate
