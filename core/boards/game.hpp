#pragma once

// A game in progress. It keeps moves in place of old positions, so all of it fits 640 bytes.

#include "core/boards/planes.hpp"
#include "core/winnability/quick.hpp"

namespace gridmate {

/// What the rules make of a game's present position.
struct Standing {
  std::uint16_t legal_moves;
  Outcome outcome;
  bool awaits_proof;  ///< then it may yet turn out to be dead
  Screening screening;
};

GM_INLINE Standing standing_of(const Position& position, int occurrences) {
  Labels labels = label(position, occurrences);
  Screening screening{};
  bool awaits_proof = false;
  if (labels.outcome > Outcome::kDeadPosition) {
    screening = winnability::screen(position.board);
    awaits_proof = winnability::needs_proof(screening, false);
    if (winnability::screened_verdicts(screening, position.turn).dead())
      winnability::mark_dead(labels);
  }
  return {labels.legal_moves, labels.outcome, awaits_proof, screening};
}

/// The start of a game, and its latest run of quiet moves: those that can be undone. No position
/// from before that run can come back.
struct alignas(16) Course {
  /// A longer run has ended the game.
  static constexpr int kMostQuiet = kSeventyFiveMoves;

  Position start;
  Standing at_start;
  std::uint8_t quiet_plies;
  bool follows_double_step;                  ///< the run does
  std::array<Move, kMostQuiet> quiet_moves;  ///< each at its ply, modulo the size
};

/// The board before a quiet move.
GM_INLINE Board taken_back(const Board& board, Move move) {
  const auto back = [move](Bitboard plane) {
    return plane ^
           (detail::all_if(contains(plane, move.to())) & (bit(move.to()) | bit(move.from())));
  };
  const Board moved = pass(board);
  return {back(moved.straight), back(moved.diagonal), back(moved.special), back(moved.mover)};
}

/// The Trail of a run of quiet moves, whose ply 0 is the start of the run. It takes moves back, so
/// it is quick if it is read from its end. Of the earlier positions, only the boards are right.
class QuietTrail {
 public:
  GM_INLINE QuietTrail(const Position& now, std::uint32_t ply, const Course& course)
      : now_(now), course_(course), first_ply_(ply - course.quiet_plies) {}

  GM_INLINE Position operator[](int ply) const {
    if (ply > reached_) {
      reached_ = course_.quiet_plies;
      position_ = now_;
    }
    while (reached_ > ply) {
      const Move move = course_.quiet_moves[(first_ply_ + --reached_) % Course::kMostQuiet];
      position_.board = taken_back(position_.board, move);
    }
    return position_;
  }

 private:
  const Position& now_;
  const Course& course_;
  std::uint32_t first_ply_;
  mutable int reached_ = -1;
  mutable Position position_;
};

/// Games, as an array for each part of them: most steps read only one.
struct GameArrays {
  Recent* recents;
  Course* courses;
  Standing* standings;

  static constexpr std::size_t kBytesEach = sizeof(Recent) + sizeof(Course) + sizeof(Standing);

  static GameArrays at(void* memory, std::size_t count) {
    auto* const first = static_cast<Recent*>(memory);
    auto* const second = reinterpret_cast<Course*>(first + count);
    return {first, second, reinterpret_cast<Standing*>(second + count)};
  }

  GM_INLINE void restart(std::uint32_t game) const {
    Course& course = courses[game];
    course.quiet_plies = 0;
    course.follows_double_step = false;
    recents[game] = {course.start};
    standings[game] = course.at_start;
  }

  /// The move must be legal.
  GM_INLINE void play_on(std::uint32_t game, Move move) const {
    Recent& recent = recents[game];
    Course& course = courses[game];
    const Board board = recent.now.board;
    const Position next = play(recent.now, move);

    const bool is_quiet = next.halfmove_clock > 0 && !board.en_passant() &&
                          mirror(next.board.castling_rooks()) == board.castling_rooks();
    course.quiet_moves[recent.ply % Course::kMostQuiet] = move;
    if (!is_quiet) {
      course.quiet_plies = 0;
      course.follows_double_step = is_double_step(board, move);
    } else if (course.quiet_plies < Course::kMostQuiet) {
      ++course.quiet_plies;
    } else {
      course.follows_double_step = false;
    }

    for (std::size_t ago = recent.earlier.size() - 1; ago > 0; --ago)
      recent.earlier[ago] = recent.earlier[ago - 1];
    recent.earlier[0] = board;
    recent.now = next;
    const int occurred =
        recent.recurrences.note(QuietTrail(next, ++recent.ply, course), course.quiet_plies,
                                course.follows_double_step ? 0 : -1);
    standings[game] = standing_of(next, occurred);
  }
};

static_assert(GameArrays::kBytesEach <= 640);

}  // namespace gridmate
