#include "host/reference/facts.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/keys/polyglot_numbers.hpp"

namespace gridmate::reference {
namespace {

bool is_queens_way(Cell from, Cell to) {
  const int files = std::abs(to.file - from.file);
  const int ranks = std::abs(to.rank - from.rank);
  return from != to && (files == 0 || ranks == 0 || files == ranks);
}

bool is_knights_way(Cell from, Cell to) {
  return std::abs((to.file - from.file) * (to.rank - from.rank)) == 2;
}

template <class IsWay>
void list_ways(Cell from, IsWay is_way, std::vector<Ply>& all) {
  for (const Cell to : kCells) {
    if (is_way(from, to)) all.push_back({from, to});
  }
}

void list_promotions(int rank, std::initializer_list<int> sideways,
                     std::initializer_list<Kind> kinds, std::vector<Ply>& all) {
  for (int file = 0; file < 8; ++file) {
    for (const int aside : sideways) {
      const Cell to{file + aside, rank == 6 ? 7 : 0};
      for (const Kind kind : kinds) {
        if (to.on_board()) all.push_back({{file, rank}, to, kind});
      }
    }
  }
}

std::vector<Ply> lc0_plies() {
  std::vector<Ply> all;
  for (const Cell from : kCells)
    list_ways(
        from, [](Cell a, Cell b) { return is_queens_way(a, b) || is_knights_way(a, b); }, all);
  list_promotions(6, {-1, 0, 1}, {Kind::kQueen, Kind::kRook, Kind::kBishop}, all);
  return all;
}

std::vector<Ply> searchless_plies() {
  std::vector<Ply> all;
  for (const Cell from : kCells) {
    list_ways(from, is_queens_way, all);
    list_ways(from, is_knights_way, all);
  }
  for (const int rank : {1, 6})
    list_promotions(rank, {0, -1, 1}, {Kind::kQueen, Kind::kRook, Kind::kBishop, Kind::kKnight},
                    all);
  return all;
}

/// Many of them leave the board.
std::vector<Ply> alphazero_plies() {
  std::vector<Ply> all;
  for (const Cell mirrored : kCells) {
    const Cell from{mirrored.rank, mirrored.file};
    for (const Kind kind : {Kind::kRook, Kind::kBishop, Kind::kKnight}) {
      for (const int aside : {0, 1, -1}) all.push_back({from, from + Cell{aside, 1}, kind});
    }
    for (const Cell line : {Cell{0, 1}, Cell{1, 0}, Cell{1, 1}, Cell{1, -1}}) {
      for (int steps = -7; steps <= 7; ++steps) {
        if (steps != 0) all.push_back({from, from + Cell{steps * line.file, steps * line.rank}});
      }
    }
    for (const int files : {-2, -1, 2, 1}) {
      for (const int up : {-1, 1})
        all.push_back({from, from + Cell{files, up * (3 - std::abs(files))}});
    }
  }
  return all;
}

}  // namespace

std::string material_of(const Mailbox& board) {
  std::string text;
  for (const Color color : {Color::kWhite, Color::kBlack}) {
    if (color == Color::kBlack) text += 'v';
    for (int kind = static_cast<int>(Kind::kKing); kind > 0; --kind) {
      for (const Cell cell : kCells) {
        if (board[cell] == Man{static_cast<Kind>(kind), color}) text += " PNBRQK"[kind];
      }
    }
  }
  return text;
}

std::uint64_t polyglot_key_of(const Mailbox& board) {
  std::uint64_t key = board.turn() == Color::kWhite ? polyglot_number(780) : 0;
  for (const Cell cell : kCells) {
    const Man man = board[cell];
    if (man.empty()) continue;
    const int white = man.color == Color::kWhite ? 1 : 0;
    key ^= polyglot_number(64 * (2 * (static_cast<int>(man.kind) - 1) + white) + 8 * cell.rank +
                           cell.file);
    if (board.may_castle_with(cell))
      key ^=
          polyglot_number(768 + 2 * (1 - white) + (cell.file < board.king(man.color).file ? 1 : 0));
  }
  if (const std::optional<Cell> crossed = board.en_passant())
    key ^= polyglot_number(772 + crossed->file);
  return key;
}

int index_of(MoveSpace space, const Mailbox& board, Ply ply, bool chess960) {
  static const std::array kLists = {std::vector<Ply>(), lc0_plies(), searchless_plies(),
                                    alphazero_plies()};
  if (board.is_castling(ply) && !chess960 && space != MoveSpace::kLc0) ply.to = castled_king(ply);
  if (space != MoveSpace::kSearchless) {
    if (ply.promotion == (space == MoveSpace::kLc0 ? Kind::kKnight : Kind::kQueen))
      ply.promotion = Kind::kNone;
    if (board.turn() == Color::kBlack) {
      ply.from.rank = 7 - ply.from.rank;
      ply.to.rank = 7 - ply.to.rank;
    }
  }
  const std::vector<Ply>& all = kLists.at(static_cast<std::size_t>(space));
  return static_cast<int>(std::ranges::find(all, ply) - all.begin());
}

}  // namespace gridmate::reference
