#include "host/reference/mailbox.hpp"

#include <algorithm>
#include <span>

namespace gridmate::reference {
namespace {

constexpr std::array<Cell, 4> kDiagonals{{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}}};
constexpr std::array<Cell, 4> kFilesAndRanks{{{0, 1}, {0, -1}, {1, 0}, {-1, 0}}};
constexpr std::array<Cell, 8> kAllDirections{
    {{1, 1}, {1, -1}, {-1, 1}, {-1, -1}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}}};
constexpr std::array<Cell, 8> kKnightLeaps{
    {{1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}}};

std::span<const Cell> steps_of(Kind kind) {
  switch (kind) {
    case Kind::kBishop: return kDiagonals;    // 3.2
    case Kind::kRook: return kFilesAndRanks;  // 3.3
    case Kind::kQueen:                        // 3.4
    case Kind::kKing: return kAllDirections;  // 3.8.1
    case Kind::kKnight: return kKnightLeaps;  // 3.6
    default: return {};
  }
}

bool slides(Kind kind) {
  return kind == Kind::kBishop || kind == Kind::kRook || kind == Kind::kQueen;
}

/// Whether `man`, the first that is met in `direction` from a cell, attacks that cell.
bool attacks_back(Man man, Cell direction, bool adjacent) {
  const bool diagonal = direction.file != 0 && direction.rank != 0;
  switch (man.kind) {
    case Kind::kPawn: return adjacent && diagonal && direction.rank == -forward(man.color);
    case Kind::kBishop: return diagonal;
    case Kind::kRook: return !diagonal;
    case Kind::kQueen: return true;
    case Kind::kKing: return adjacent;
    default: return false;
  }
}

template <class Visit>
void for_each_attacker(const Mailbox& board, Cell target, Color player, Visit visit) {
  for (const Cell leap : kKnightLeaps) {
    const Cell cell = target + leap;
    if (cell.on_board() && board[cell] == Man{Kind::kKnight, player}) visit(cell);
  }
  for (const Cell direction : kAllDirections) {
    Cell cell = target + direction;
    while (cell.on_board() && board[cell].empty()) cell = cell + direction;  // 3.5
    if (cell.on_board() && board[cell].belongs_to(player) &&
        attacks_back(board[cell], direction, cell == target + direction)) {
      visit(cell);
    }
  }
}

/// Whether `holds` for each cell of a rank from `a` to `b`, both included.
template <class Predicate>
bool all_along(Cell a, Cell b, Predicate holds) {
  for (int file = std::min(a.file, b.file); file <= std::max(a.file, b.file); ++file) {
    if (!holds(Cell{file, a.rank})) return false;
  }
  return true;
}

}  // namespace

void Mailbox::put(Cell cell, Man man) {
  men_[cell.rank][cell.file] = man;
  if (man.kind == Kind::kKing) kings_[static_cast<std::size_t>(man.color)] = cell;
}

// 9.2.3.1: only a capture that can be made tells two positions apart.
void Mailbox::allow_en_passant(Cell crossed) {
  en_passant_ = crossed;
  for (const int side : {-1, 1}) {
    const Cell from = crossed + Cell{side, -forward(turn_)};
    if (from.on_board() && (*this)[from] == Man{Kind::kPawn, turn_} &&
        leaves_king_safe({from, crossed})) {
      return;
    }
  }
  en_passant_.reset();
}

std::vector<Cell> Mailbox::attackers(Cell target, Color player) const {
  std::vector<Cell> found;
  for_each_attacker(*this, target, player, [&](Cell cell) { found.push_back(cell); });
  return found;
}

bool Mailbox::attacks(Color player, Cell target) const {
  bool found = false;
  for_each_attacker(*this, target, player, [&](Cell /*cell*/) { found = true; });
  return found;
}

std::vector<Ply> Mailbox::legal_plies() const {
  std::vector<Ply> plies;
  plies.reserve(48);
  for (const Cell from : kCells) {
    const Man man = (*this)[from];
    if (!man.belongs_to(turn_)) continue;
    if (man.kind == Kind::kPawn) add_pawn_plies(from, plies);
    for (const Cell step : steps_of(man.kind)) {
      for (Cell to = from + step; to.on_board(); to = to + step) {
        if (!(*this)[to].belongs_to(turn_)) plies.push_back({from, to});  // 3.1
        if (!(*this)[to].empty() || !slides(man.kind)) break;             // 3.5
      }
    }
  }
  add_castling(plies);
  std::erase_if(plies, [&](Ply ply) { return !leaves_king_safe(ply); });
  return plies;
}

void Mailbox::add_pawn_plies(Cell from, std::vector<Ply>& plies) const {
  const auto add = [&](Cell to) {
    if (to.rank != first_rank(other(turn_))) {
      plies.push_back({from, to});
      return;
    }
    for (const Kind kind : {Kind::kQueen, Kind::kRook, Kind::kBishop, Kind::kKnight}) {
      plies.push_back({from, to, kind});  // 3.7.3.3
    }
  };
  const Cell step{0, forward(turn_)};
  const Cell ahead = from + step;
  if ((*this)[ahead].empty()) {
    add(ahead);  // 3.7.1
    const bool unmoved = from.rank == first_rank(turn_) + forward(turn_);
    if (unmoved && (*this)[ahead + step].empty()) add(ahead + step);  // 3.7.2
  }
  for (const int side : {-1, 1}) {
    const Cell to = ahead + Cell{side, 0};
    if (!to.on_board()) continue;
    if ((*this)[to].belongs_to(other(turn_)) || to == en_passant_) add(to);  // 3.7.3, 3.7.3.1
  }
}

// 3.8.2.2, and Guidelines II.3 for Chess960.
void Mailbox::add_castling(std::vector<Ply>& plies) const {
  for (int file = 0; file < 8; ++file) {
    const Ply ply{king(turn_), {file, first_rank(turn_)}};
    if (!may_castle_with(ply.to)) continue;
    const auto vacant = [&](Cell cell) {
      return cell == ply.from || cell == ply.to || (*this)[cell].empty();
    };
    const auto safe = [&](Cell cell) { return !attacks(other(turn_), cell); };
    if (all_along(ply.from, castled_king(ply), vacant) &&
        all_along(ply.to, castled_rook(ply), vacant) &&
        all_along(ply.from, castled_king(ply), safe)) {
      plies.push_back(ply);
    }
  }
}

// 3.9.2
bool Mailbox::leaves_king_safe(Ply ply) const {
  Mailbox trial = *this;
  trial.move_men(ply);
  return !trial.in_check();
}

bool Mailbox::is_en_passant(Ply ply) const {
  return (*this)[ply.from].kind == Kind::kPawn && ply.to == en_passant_;
}

bool Mailbox::is_capture(Ply ply) const {
  return (*this)[ply.to].belongs_to(other(turn_)) || is_en_passant(ply);
}

void Mailbox::move_men(Ply ply) {
  const Man man = (*this)[ply.from];
  if (is_castling(ply)) {
    put(ply.from, {});
    put(ply.to, {});
    put(castled_king(ply), man);
    put(castled_rook(ply), {Kind::kRook, turn_});
    return;
  }
  if (is_en_passant(ply)) put({ply.to.file, ply.from.rank}, {});
  put(ply.from, {});
  put(ply.to, ply.promotion == Kind::kNone ? man : Man{ply.promotion, turn_});
}

Mailbox Mailbox::after(Ply ply) const {
  Mailbox next = *this;
  next.move_men(ply);
  next = next.after_pass();

  // 3.8.2.1: the right is lost once the king or the rook has moved, or the rook is taken.
  const Kind moved = (*this)[ply.from].kind;
  if (moved == Kind::kKing) next.may_castle_[turn_ == Color::kBlack] = {};
  for (const Cell cell : {ply.from, ply.to}) {
    if (may_castle_with(cell)) next.may_castle_[cell.rank == 7][cell.file] = false;
  }
  if (moved == Kind::kPawn && ply.to.rank - ply.from.rank == 2 * forward(turn_)) {
    next.allow_en_passant(ply.from + Cell{0, forward(turn_)});
  }
  return next;
}

Mailbox Mailbox::after_pass() const {
  Mailbox next = *this;
  next.turn_ = other(turn_);
  next.en_passant_.reset();  // 3.7.3.2
  return next;
}

}  // namespace gridmate::reference
