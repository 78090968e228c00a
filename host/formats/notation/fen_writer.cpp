#include <array>
#include <charconv>

#include "host/formats/notation/fen.hpp"

namespace gridmate::formats {
namespace {

/// `board` is seen from White.
char* write_placement(char* out, const Board& board) {
  constexpr std::string_view kLetters = " rbqprnk RBQPRNK";
  // The loop takes no branch on the pieces: it writes each gap, and keeps it if it is not empty.
  const auto write_gap = [&out](int squares) {
    *out = static_cast<char>('0' + squares);
    out += squares != 0;
  };
  int row = 0;
  int file = 0;
  const auto finish_row = [&] {
    write_gap(8 - file);
    *out++ = '/';
    file = 0;
    ++row;
  };
  for (const Square cell : Squares(mirror(board.occupied()))) {
    while (row < rank_of(cell)) finish_row();
    const Square square = mirror_square(cell);
    write_gap(file_of(square) - file);
    *out++ = kLetters[static_cast<int>(board.piece_on(square)) + 8 * contains(board.mover, square)];
    file = file_of(square) + 1;
  }
  while (row < 8) finish_row();
  return out - 1;
}

char* write_castling(char* out, Bitboard rooks, bool chess960) {
  if (!rooks) *out++ = '-';
  for (const int rank : {0, 7}) {
    for (int file = 7; file >= 0 && (rooks & rank_squares(rank)); --file) {
      if (!contains(rooks, square_at(file, rank))) continue;
      const int letter = chess960 ? 'a' + file : file == 7 ? 'k' : 'q';
      *out++ = static_cast<char>(rank == 0 ? letter - 'a' + 'A' : letter);
    }
  }
  return out;
}

}  // namespace

char* write_fen(char* out, const Position& position) {
  constexpr int kMostDigits = 10;
  const bool white = position.turn == Color::kWhite;
  const Board board = white ? position.board : pass(position.board);
  out = write_placement(out, board);
  *out++ = ' ';
  *out++ = white ? 'w' : 'b';
  *out++ = ' ';
  out = write_castling(out, board.castling_rooks(), position.chess960);
  *out++ = ' ';
  if (const Bitboard target = position.board.en_passant()) {
    *out++ = static_cast<char>('a' + file_of(first_square(target)));
    *out++ = white ? '6' : '3';
  } else {
    *out++ = '-';
  }
  *out++ = ' ';
  out = std::to_chars(out, out + kMostDigits, position.halfmove_clock).ptr;
  *out++ = ' ';
  return std::to_chars(out, out + kMostDigits, position.fullmove_number).ptr;
}

std::string to_fen(const Position& position) {
  std::array<char, kMaxFenLength> text;
  return {text.data(), write_fen(text.data(), position)};
}

}  // namespace gridmate::formats
