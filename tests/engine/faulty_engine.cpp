// A small engine with a bug of your choice, for testing check-engine.
// usage: faulty_engine TRAIT [DEPTH FEN [MOVES]]   (UCI, or with a depth perftree's protocol)

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "host/formats/notation/fen.hpp"
#include "host/reference/convert.hpp"

namespace gridmate::reference {
namespace {

std::string trait;
bool chess960 = false;

struct Node {
  Mailbox board{Color::kWhite};
  std::optional<Cell> crossed;    ///< by the last move, if that was a pawn's double step
  std::optional<Cell> dead_rook;  ///< a rook that the last move took while it could castle
  std::optional<Color> barred;    ///< a player who has wrongly lost the right to castle
};

std::string name_of(Cell cell) {
  return {static_cast<char>('a' + cell.file), static_cast<char>('1' + cell.rank)};
}

std::string name_of(const Mailbox& board, Ply ply) {
  const bool takes_rook = chess960 && trait != "king-destination";
  const Cell to = board.is_castling(ply) && !takes_rook ? castled_king(ply) : ply.to;
  const char promotion = "  nbrq"[static_cast<int>(ply.promotion)];
  return name_of(ply.from) + name_of(to) + (promotion == ' ' ? "" : std::string(1, promotion));
}

/// Standard castling, whatever is attacked on the way.
void add_careless_castling(const Mailbox& board, Cell rook, std::vector<std::string>& moves) {
  const Cell king = board.king(board.turn());
  if (chess960 || board.in_check() || king != Cell{4, rook.rank}) return;
  for (int file = std::min(4, rook.file) + 1; file < std::max(4, rook.file); ++file) {
    if (!board[{file, rook.rank}].empty()) return;
  }
  moves.push_back(name_of(king) + name_of(castled_king({king, rook})));
}

/// Moves that the bug adds. They are counted as leaves.
std::vector<std::string> illegal_moves(const Node& node, const std::vector<Ply>& legal) {
  const Mailbox& board = node.board;
  const auto is_legal = [&](Ply ply) { return std::ranges::count(legal, ply) > 0; };
  std::vector<std::string> moves;
  for (const int side : {-1, 1}) {
    if (trait == "en-passant-pin" && node.crossed && !board.in_check()) {
      const Cell from = *node.crossed + Cell{side, -forward(board.turn())};
      if (from.on_board() && board[from] == Man{Kind::kPawn, board.turn()} &&
          !is_legal({from, *node.crossed})) {
        moves.push_back(name_of(from) + name_of(*node.crossed));
      }
    }
    const Cell rook{side < 0 ? 0 : 7, first_rank(board.turn())};
    const bool through_check = trait == "castles-through-check" && board.may_castle_with(rook) &&
                               !is_legal({board.king(board.turn()), rook});
    if (through_check || (trait == "keeps-rights" && node.dead_rook == rook)) {
      add_careless_castling(board, rook, moves);
    }
  }
  return moves;
}

bool is_overlooked(const Node& node, Ply ply) {
  const Mailbox& board = node.board;
  const Kind mover = board[ply.from].kind;
  if (trait == "no-knight-promotion") return ply.promotion == Kind::kKnight;
  if (trait == "no-blocks")
    return board.in_check() && mover != Kind::kKing && !board.is_capture(ply);
  if (trait == "frozen-pins" && mover != Kind::kKing && !board.in_check()) {
    Mailbox lifted = board;
    lifted.put(ply.from, {});
    return lifted.in_check();
  }
  return node.barred == board.turn() && board.is_castling(ply);
}

void break_down() {
  if (trait == "crash") {
    std::cerr << "promotion table overrun\n";
    std::raise(SIGKILL);
  }
  if (trait == "hang") {
    std::cout << "thinking" << std::endl;
    pause();
  }
}

Node after(const Node& node, Ply ply) {
  Node next{.board = node.board.after(ply), .barred = node.barred};
  if (node.board[ply.from].kind == Kind::kPawn && std::abs(ply.to.rank - ply.from.rank) == 2) {
    next.crossed = ply.from + Cell{0, forward(node.board.turn())};
  }
  if (node.board.may_castle_with(ply.to)) next.dead_rook = ply.to;
  return next;
}

template <class Visit>
void divide(Node node, int depth, Visit visit);

long perft(const Node& node, int depth) {
  long total = depth == 0 ? 1 : 0;
  if (depth > 0)
    divide(node, depth, [&](const std::string& /*move*/, long count) { total += count; });
  return total;
}

template <class Visit>
void divide(Node node, int depth, Visit visit) {
  std::vector<Ply> plies = node.board.legal_plies();
  for (const std::string& move : illegal_moves(node, plies)) visit(move, 1);
  std::erase_if(plies, [&](Ply ply) { return is_overlooked(node, ply); });
  if (trait == "repeats-move" && !plies.empty()) plies.push_back(plies.front());
  for (const Ply ply : plies) {
    if (ply.promotion != Kind::kNone) break_down();
    visit(name_of(node.board, ply), depth == 1 ? 1 : perft(after(node, ply), depth - 1));
    if (trait == "bad-unmake" && node.board[ply.from].kind == Kind::kKing) {
      node.barred = node.board.turn();
    }
  }
}

Node set_up(const std::string& fen, const std::string& moves) {
  Node node{to_mailbox(formats::parse_fen(fen, chess960).position)};
  std::string word;
  std::istringstream(fen) >> word >> word >> word >> word;
  if (word != "-") node.crossed = Cell{word[0] - 'a', word[1] - '1'};
  for (std::istringstream names(moves); names >> word;) {
    const std::vector<Ply> plies = node.board.legal_plies();
    const auto is_named = [&](Ply ply) { return name_of(node.board, ply) == word; };
    node = after(node, plies.at(std::ranges::find_if(plies, is_named) - plies.begin()));
  }
  return node;
}

void print_divide(const Node& node, int depth, const char* separator, const char* total_label) {
  long total = trait == "wrong-total" ? 1 : 0;
  divide(node, depth, [&](const std::string& move, long count) {
    std::cout << move << separator << count << '\n';
    total += count;
  });
  if (trait != "no-total") std::cout << '\n' << total_label << total << '\n';
}

void speak_uci() {
  Node node;
  for (std::string line; std::getline(std::cin, line) && line != "quit";) {
    if (line == "uci") std::cout << "option name UCI_Chess960 type check default false\nuciok\n";
    if (line == "isready" && trait != "no-readyok") std::cout << "readyok\n";
    if (line.starts_with("setoption")) chess960 = line.ends_with("true");
    if (line.starts_with("position fen ")) {
      const std::size_t moves = line.find(" moves ");
      node = set_up(line.substr(13, moves - 13),
                    moves == std::string::npos ? "" : line.substr(moves + 7));
    }
    if (line.starts_with("go perft ")) {
      print_divide(node, std::stoi(line.substr(9)), ": ", "Nodes searched: ");
    }
  }
}

}  // namespace
}  // namespace gridmate::reference

int main(int argc, char** argv) try {
  using gridmate::reference::print_divide;
  std::vector<std::string> words(argv, argv + argc);
  words.resize(5);
  gridmate::reference::trait = words[1];
  if (words[2].empty()) {
    gridmate::reference::speak_uci();
  } else {
    print_divide(gridmate::reference::set_up(words[3], words[4]), std::stoi(words[2]), " ", "");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
