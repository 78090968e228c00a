#include "host/bench/measure/questions.hpp"

#include <fmt/format.h>

#include <sstream>

#include "core/rules/play.hpp"
#include "host/bench/measure/trials.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/reference/backend.hpp"

namespace gridmate::jobs::bench {
namespace {

// Primes, so that the repeats line up with no warp, block or vector.
constexpr std::size_t kRoots = 61;
constexpr std::size_t kPositions = 4093;
constexpr std::size_t kGames = 251;
constexpr std::size_t kTexts = 61;
constexpr int kMostPlies = 160;

/// Only games that keep to the rules' end, like those that people play, are sure to be plain.
void add_texts(Questions& made, Backend& checker) {
  std::string all;
  for (std::size_t game = 0; game < kGames && made.texts.size() < kTexts; ++game) {
    RandomGame played = made.played[game];
    const Replay& replay = made.replays[game];
    if (replay.ended_by != Outcome::kOngoing) played.moves.resize(replay.ended_at);
    if (played.start == kStartPosition) all += made.texts.emplace_back(pgn_of(played));
  }
  std::istringstream rows(run_text_job(checker, all, all.size()).rows);
  for (std::string row; std::getline(rows, row);) made.rows.push_back(row + '\n');
}

Questions make_questions() {
  Questions made;
  made.root_positions = random_positions(1, kRoots);
  for (const Position& position : made.root_positions) made.roots.push_back(position.board);
  made.positions = random_positions(2, kPositions);
  made.played = random_games(3, kGames, kMostPlies);
  made.games = to_tokens(made.played);

  const auto checker = reference::make_backend(/*memory=*/0);
  made.counts = checker->perft_engine()->count(made.roots, {.depth = kBatchDepth, .merge = false});
  made.labels = checker->label_engine()->label(made.positions);
  made.replays = checker->label_engine()->replay(made.games, nullptr);
  add_texts(made, *checker);
  return made;
}

}  // namespace

std::string pgn_of(const RandomGame& game) {
  std::string text = "[Event \"gridmate bench\"]\n[Result \"*\"]\n";
  if (game.start != kStartPosition)
    text += fmt::format("[FEN \"{}\"]\n", formats::to_fen(game.start));
  text += '\n';
  Position now = game.start;
  for (const Move move : game.moves) {
    if (now.turn == Color::kWhite) text += fmt::format("{}. ", now.fullmove_number);
    text += formats::to_san(now, move) + ' ';
    now = play(now, move);
  }
  return text + "*\n\n";
}

const Questions& questions() {
  static const Questions made = make_questions();
  return made;
}

}  // namespace gridmate::jobs::bench
