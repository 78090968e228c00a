#include "host/reference/backend.hpp"

#include <algorithm>

#include "host/reference/convert.hpp"

namespace gridmate::reference {
namespace {

/// The cases of 5.2.2 that material alone decides.
bool insufficient_material(const Mailbox& board) {
  int knights = 0;
  int dark_bishops = 0;
  int light_bishops = 0;
  for (const Cell cell : kCells) {
    const Kind kind = board[cell].kind;
    if (kind == Kind::kPawn || kind == Kind::kRook || kind == Kind::kQueen) return false;
    if (kind == Kind::kKnight) ++knights;
    if (kind == Kind::kBishop) ++(cell.dark() ? dark_bishops : light_bishops);
  }
  if (knights > 0) return knights == 1 && dark_bishops + light_bishops == 0;
  return dark_bishops == 0 || light_bishops == 0;
}

Kind kind_of(Piece piece) {
  switch (piece) {
    case Piece::kPawn: return Kind::kPawn;
    case Piece::kKnight: return Kind::kKnight;
    case Piece::kBishop: return Kind::kBishop;
    case Piece::kRook: return Kind::kRook;
    case Piece::kQueen: return Kind::kQueen;
    case Piece::kKing: return Kind::kKing;
    default: return Kind::kNone;
  }
}

/// A game in progress.
class Game {
 public:
  explicit Game(const Position& start)
      : board_(to_mailbox(start)),
        quiet_plies_(start.halfmove_clock),
        move_number_(start.fullmove_number),
        chess960_(start.chess960),
        idle_en_passant_(start.idle_en_passant) {}

  Position position() const {
    return {to_board(board_), move_number_, quiet_plies_,
            board_.turn(),    chess960_,    idle_en_passant_};
  }

  Labels labels() const {
    const auto times_seen = 1 + std::ranges::count(earlier_, board_);
    Labels labels;
    labels.legal_moves = static_cast<std::uint16_t>(legal_.size());
    labels.in_check = board_.in_check();
    labels.threefold = times_seen >= 3;                           // 9.2
    labels.fifty_moves = quiet_plies_ >= 100 && !legal_.empty();  // 9.3
    labels.result = Result::kDraw;
    if (legal_.empty() && labels.in_check) {  // 5.1.1
      labels.outcome = Outcome::kCheckmate;
      labels.result = board_.turn() == Color::kWhite ? Result::kBlackWins : Result::kWhiteWins;
    } else if (legal_.empty()) {  // 5.2.1
      labels.outcome = Outcome::kStalemate;
    } else if (insufficient_material(board_)) {
      labels.outcome = Outcome::kInsufficientMaterial;
    } else if (quiet_plies_ >= 150) {  // 9.6.2
      labels.outcome = Outcome::kSeventyFiveMoves;
    } else if (times_seen >= 5) {  // 9.6.1
      labels.outcome = Outcome::kFivefoldRepetition;
    } else {
      labels.result = Result::kUndecided;
    }
    return labels;
  }

  /// Makes the move that `token` describes, and tells it through `played`.
  MoveFault play(MoveToken token, Move& played) {
    if (token.kind == MoveToken::kNull) {
      if (board_.in_check()) return MoveFault::kIllegal;
      played = kNullMove;
      advance(board_.after_pass(), false);
      return MoveFault::kNone;
    }
    std::vector<Ply> fitting = legal_;
    std::erase_if(fitting, [&](Ply ply) { return !describes(token, ply); });
    if (fitting.size() != 1) return fitting.empty() ? MoveFault::kIllegal : MoveFault::kAmbiguous;
    const Ply ply = fitting.front();
    played = to_move(ply, board_.turn());
    advance(board_.after(ply), board_[ply.from].kind == Kind::kPawn || board_.is_capture(ply));
    if (passes_a_pawn(ply) && !board_.en_passant()) idle_en_passant_ = 1 + ply.to.file;
    return MoveFault::kNone;
  }

 private:
  /// Appendix C, and moves given by their two squares.
  bool describes(MoveToken token, Ply ply) const {
    const bool castles = board_.is_castling(ply);
    if (token.kind == MoveToken::kKingside) return castles && ply.to.file > ply.from.file;
    if (token.kind == MoveToken::kQueenside) return castles && ply.to.file < ply.from.file;

    const Cell target{token.to % 8, token.to / 8};
    if (token.piece != Piece::kNone && kind_of(token.piece) != board_[ply.from].kind) return false;
    if (kind_of(token.promotion) != ply.promotion) return false;
    if (castles) {
      return Cell{token.from_file, token.from_rank} == ply.from &&
             (target == ply.to || (!chess960_ && target == castled_king(ply)));
    }
    return target == ply.to &&
           (token.from_file == MoveToken::kAny || token.from_file == ply.from.file) &&
           (token.from_rank == MoveToken::kAny || token.from_rank == ply.from.rank);
  }

  /// Whether the ply just made was a double step to the side of an enemy pawn.
  bool passes_a_pawn(Ply ply) const {
    const auto is_enemy_pawn = [&](int file) {
      if (file < 0 || file > 7) return false;
      const Man man = board_[Cell{file, ply.to.rank}];
      return man.kind == Kind::kPawn && man.belongs_to(board_.turn());
    };
    return board_[ply.to].kind == Kind::kPawn && std::abs(ply.to.rank - ply.from.rank) == 2 &&
           (is_enemy_pawn(ply.to.file - 1) || is_enemy_pawn(ply.to.file + 1));
  }

  void advance(const Mailbox& next, bool pawn_move_or_capture) {
    idle_en_passant_ = 0;
    earlier_.push_back(board_);
    if (pawn_move_or_capture) earlier_.clear();
    quiet_plies_ = pawn_move_or_capture ? 0 : quiet_plies_ + 1;
    if (board_.turn() == Color::kBlack) ++move_number_;
    board_ = next;
    legal_ = board_.legal_plies();
  }

  Mailbox board_;
  std::vector<Ply> legal_ = board_.legal_plies();
  std::vector<Mailbox> earlier_;  ///< those that can still come back
  std::uint16_t quiet_plies_;
  std::uint32_t move_number_;
  bool chess960_;
  std::uint8_t idle_en_passant_;
};

Replay replay_game(const Games& games, std::size_t index, Plies* plies) {
  Game game(games.starts[index]);
  Replay replay;
  for (;; ++replay.plies) {
    replay.last = game.position();
    replay.labels = game.labels();
    if (replay.ended_by == Outcome::kOngoing && replay.labels.outcome != Outcome::kOngoing) {
      replay.ended_by = replay.labels.outcome;
      replay.ended_at = replay.plies;
    }
    const bool over = replay.plies == games.length(index);
    Move move = kNullMove;
    if (!over) replay.fault = game.play(games.moves(index)[replay.plies], move);
    if (plies) {
      const std::size_t entry = games.first_ply(index) + replay.plies;
      plies->positions[entry] = replay.last;
      plies->labels[entry] = replay.labels;
      plies->moves[entry] = move;
    }
    if (over || replay.fault != MoveFault::kNone) return replay;
  }
}

class ReferenceLabelEngine final : public LabelEngine {
 public:
  std::vector<Labels> label(std::span<const Position> positions) override {
    std::vector<Labels> labels;
    for (const Position& position : positions) labels.push_back(Game(position).labels());
    return labels;
  }

  std::vector<Replay> replay(const Games& games, Plies* plies) override {
    if (plies) plies->resize(games.first_ply(games.size()));
    std::vector<Replay> replays;
    for (std::size_t index = 0; index < games.size(); ++index) {
      replays.push_back(replay_game(games, index, plies));
    }
    return replays;
  }
};

}  // namespace

std::unique_ptr<LabelEngine> make_label_engine() {
  return std::make_unique<ReferenceLabelEngine>();
}

}  // namespace gridmate::reference
