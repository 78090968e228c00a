#include "core/board/attacks.hpp"

#include "core/board/board.hpp"
#include "core/board/move.hpp"

namespace gridmate::detail {
namespace {

// Found by seeded random search. Any multiplier will do that never sends two sets of blockers with
// different attacks to one index; the tests try every set.
constexpr std::array<std::uint64_t, 64> kBishopMultipliers = {
    0x00020029805010a0, 0x00004045c1000240, 0x000800102008c001, 0x8000220080200802,
    0x0000112000820a02, 0x0840080048200000, 0x0000052020810200, 0x0104041020105000,
    0xa000900080880004, 0x140200440080100b, 0x0004804014010028, 0x0000100810040046,
    0x0001001040040040, 0x0108080200808000, 0x0100028020100098, 0x0000420004402082,
    0xc0402000e92c0008, 0x0008000020815010, 0x0020240400600410, 0x0000224200820000,
    0x8c40400020804401, 0x80020000080048a2, 0x8200044140260040, 0x1000020010a80020,
    0x1000440512003000, 0x0320180020010011, 0x0003080030001010, 0x4804010010090104,
    0x0006840098802000, 0x0008000808402008, 0x0080228006484010, 0x4028880224501200,
    0x088040200000a000, 0x8400081100012040, 0x02280801021e0008, 0x0340200801090104,
    0x2040010804030040, 0x0000822080080200, 0x0408000c64400800, 0x3000401060048008,
    0x2101802020134000, 0x0008c02091040020, 0x0800028100800100, 0x0800100280800100,
    0x0100280204000011, 0x0004104018080010, 0x5822008400084006, 0x8208001004180021,
    0x802004c040400192, 0x10a8050186002400, 0x0010000805008088, 0x8000000005003010,
    0x0000000400802084, 0x6002040100200898, 0x0618008060082000, 0x888080c032000200,
    0x1040800820428040, 0x00a000a004002140, 0x8a10020100120080, 0x0000100214058020,
    0x0a01011814002020, 0xe001914451101008, 0x1080008804154010, 0x05410900200a0200,
};
constexpr std::array<std::uint64_t, 64> kRookMultipliers = {
    0x2080014000102188, 0x90180820005000d0, 0x082004024048a000, 0x0200040842002010,
    0x2a00080208142013, 0x2010090181001002, 0x2020203001008006, 0x0100026900005082,
    0x0121200011260442, 0x0c880400a00008c8, 0x0000080200180420, 0x8000084090218008,
    0x0200080100084430, 0x0000100083004900, 0x4000081220208101, 0x0840100040022080,
    0x44c0244000429000, 0x0318000412401f32, 0x0a08400201100092, 0x0105100200804002,
    0x0001040088002010, 0x8001001010008401, 0x2400981000840040, 0x0000024000200080,
    0x0400400014608000, 0x4140010004082000, 0x1000040020008880, 0x0500100200080451,
    0x000a030008085810, 0x0340084008008610, 0x4000004011086200, 0x0004041200800100,
    0x0000400115800020, 0x040200a800080400, 0x0120001000100cc0, 0x0488005000100230,
    0x108042c200080008, 0x0400200100600080, 0x400020004010008e, 0x20010004201000c8,
    0x4000800220201200, 0x0031020019000800, 0x200a020005c00500, 0x8004000820024004,
    0x0004410810020004, 0x4004808041000808, 0x8002010004401010, 0x0030012008884004,
    0x00004c5880001900, 0x0004405000080008, 0x0d0488305a004002, 0x2020200200040020,
    0x3000040002000140, 0x1242000480014010, 0x5022008202000402, 0x0401080041000120,
    0xc001003280044021, 0x8401811008402082, 0x4404144600088222, 0x2400180500205001,
    0x1000104c20115806, 0x2000489003080402, 0x0020080080420504, 0x0004148402a04302,
};

struct Direction {
  int files;
  int ranks;
};

using Directions = std::array<Direction, 4>;
constexpr Directions kDiagonals = {{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}}};
constexpr Directions kStraights = {{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};

Bitboard ray(Square from, Direction direction) {
  Bitboard squares = 0;
  int file = file_of(from) + direction.files;
  int rank = rank_of(from) + direction.ranks;
  for (; file >= 0 && file < 8 && rank >= 0 && rank < 8;
       file += direction.files, rank += direction.ranks) {
    squares |= bit(square_at(file, rank));
  }
  return squares;
}

template <int IndexBits>
void fill_slider(AttackTables& tables, SliderTable<IndexBits>& slider, Square from,
                 const Directions& directions, std::uint64_t multiplier) {
  Bitboard blockers = 0;
  for (const Direction direction : directions) {
    const Bitboard whole = ray(from, direction);
    slider.rays[from] |= whole;
    for (const Square to : Squares(whole)) {
      const Bitboard hidden = ray(to, direction);
      tables.beyond[64 * from + to] = hidden;
      tables.between[64 * from + to] = whole ^ hidden ^ bit(to);
      if (hidden) blockers |= bit(to);
    }
  }
  slider.magics[from] = {blockers, multiplier};

  Bitboard occupied = 0;
  do {
    tables.fill_attacks(slider, from, occupied);
    occupied = (occupied - blockers) & blockers;  // the next subset
  } while (occupied);
}

CastlingPath trace_castling(const AttackTables& tables, Castling castling) {
  const auto walk = [&](Square from, Square to) {
    return tables.between[64 * from + to] | bit(to);
  };
  const Bitboard king_walk = walk(castling.king_from, castling.king_to());
  const Bitboard rook_walk = walk(castling.rook_from, castling.rook_to());
  return {(king_walk | rook_walk) & ~(bit(castling.king_from) | bit(castling.rook_from)),
          king_walk};
}

PieceTraits describe(Piece piece) {
  Board board;
  for (Square square = 0; square < 64; ++square) board.put(piece, square);
  return {board.straight, board.diagonal, board.special};
}

void fill_approaches(AttackTables& tables, Square to) {
  for (const bool captures : {false, true}) {
    const auto of = [&](Piece piece) -> Bitboard& {
      return tables.approaches[64 * (8 * captures + static_cast<int>(piece)) + to];
    };
    const Bitboard pushes = shift<0, -1>(bit(to)) | shift<0, -2>(bit(to) & rank_squares(3));
    of(Piece::kPawn) = captures ? attacks_of_pawns<-1>(bit(to)) : pushes;
    of(Piece::kKnight) = tables.knight[to];
    of(Piece::kBishop) = tables.bishop.rays[to];
    of(Piece::kRook) = tables.rook.rays[to];
    of(Piece::kQueen) = tables.bishop.rays[to] | tables.rook.rays[to];
    of(Piece::kKing) = tables.king[to];
  }
}

}  // namespace

HostAttackTables::HostAttackTables() noexcept : AttackTables{} {
  for (Square from = 0; from < 64; ++from) {
    pawn[0][from] = attacks_of_pawns<-1>(bit(from));
    pawn[1][from] = attacks_of_pawns<1>(bit(from));
    knight[from] = attacks_of_knights(bit(from));
    king[from] = attacks_of_kings(bit(from));
    fill_slider(*this, bishop, from, kDiagonals, kBishopMultipliers[from]);
    fill_slider(*this, rook, from, kStraights, kRookMultipliers[from]);
    fill_approaches(*this, from);
    for (const Square neighbour : Squares(king[from])) {
      diagonal_to_neighbours[neighbour] |= bishop.rays[from];
      straight_to_neighbours[neighbour] |= rook.rays[from];
    }
  }
  for (std::size_t code = 0; code < traits.size(); ++code)
    traits[code] = describe(static_cast<Piece>(code));
  for (const Square from : Squares(kRank1 | kRank8)) {
    for (int file = 0; file < 8; ++file) {
      castling[8 * from + file] = trace_castling(*this, {from, square_at(file, rank_of(from))});
    }
  }
}

}  // namespace gridmate::detail
