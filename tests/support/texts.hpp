#pragma once

// Seeded input: what programs write, and what becomes of it.

#include <array>
#include <random>
#include <string>

#include "tests/support/games.hpp"

namespace gridmate::test {

/// A game each as Lichess, chess.com and TWIC export them.
inline const std::string kSiteGames =
    "[Event \"Rated Blitz game\"]\n[Site \"https://lichess.org/abcdefgh\"]\n[White \"one\"]\n"
    "[Result \"0-1\"]\n[WhiteElo \"1500\"]\n[TimeControl \"180+1\"]\n[Opening \"Grünfeld Defense: "
    "Exchange, \"]\n[Termination \"Time "
    "forfeit\"]\n\n"
    "1. f3?! { [%eval -0.58] [%clk 0:03:00] } 1... e5 { [%eval -0.6] [%clk 0:03:00] } "
    "2. g4?? { [%eval #-1] [%clk 0:02:58] } 2... Qh4# { [%clk 0:02:59] } 0-1\n\n"
    "[Event \"Live Chess\"]\n[White \"=two\"]\n[Result \"1-0\"]\n"
    "[Termination \"two won by resignation\"]\n\n"
    "1. e4 {[%clk 0:03:00.2]} 1... d5 {[%clk\n0:03:01.5]} 2. exd5 {[%clk 0:02:58.5]}\n"
    "2... Qxd5 $6 (2... Nf6 3. c4 (3. d4)) {[%clk 0:03:02]} 1-0\n\n"
    "[Event \"Open\"]\r\n[White \"Three,A\"]\r\n[Result \"1/2-1/2\"]\r\n[Variant \"Chess960\"]\r\n"
    "[FEN \"4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/1RK5 w B - 0 1\"]\r\n\r\n"
    "1. O-O-O Ke7 2. Rd6\r\nKxd6 3. Kb2 1/2-1/2\r\n\r\n";

inline std::string games_text(std::uint64_t seed, std::size_t count) {
  return kSiteGames + to_pgn(random_games(seed, count, 30)) + kSiteGames;
}

/// `before` and `after` stand around each FEN.
inline std::string positions_text(std::uint64_t seed, std::size_t count, const std::string& before,
                                  const std::string& after) {
  std::string text;
  for (const RandomGame& game : random_games(seed, count, 80)) {
    Position position = game.start;
    for (const Move move : game.moves) position = play(position, move);
    text.append(before).append(formats::to_fen(position)).append(after).append("\n");
  }
  return text;
}

inline std::string epd_text(std::uint64_t seed, std::size_t count) {
  return positions_text(seed, count / 2, "", "") +
         positions_text(seed + 1, count / 2, "", " ;White \"a; b\"; D0 1; Event -1+1;") +
         "4k3/8/8/8/8/8/8/4K2R w K - hmvc 3; fmvn 9; D1 15; D2 66; D3 1197\r\n";
}

inline std::string table_text(std::uint64_t seed, std::size_t count) {
  return "White,fen,Event\n" + positions_text(seed, count / 2, "é,", ", @x ") +
         positions_text(seed + 1, count / 2, "\"a,b\",\"", "\"\r");
}

/// The moves of each game, with its result in a column or in its cell.
inline std::string game_table_text(std::uint64_t seed, std::size_t count) {
  std::string text = "White,initialFen,moves,Result,Termination,variant\n";
  for (const RandomGame& game : random_games(seed, count, 30)) {
    Position position = game.start;
    text += "é," + formats::to_fen(position) + ",";
    for (const Move move : game.moves) {
      text += formats::to_san(position, move) + (seed % 2 == 0 ? " {[%clk 0:01:00]} " : " ");
      position = play(position, move);
    }
    text += game.moves.size() % 2 == 0 ? "1-0,,,\n" : ",1/2-1/2,Time forfeit,Standard\r\n";
  }
  return text + "a,,\"[Event \"\"b\"\"]\n[White \"\"c\"\"]\n\n1. e4 *\n\",,,\n";
}

inline std::string json_text(std::uint64_t seed, std::size_t count) {
  return positions_text(seed, count / 2, R"({"White":"a","fen":")", "\"}") +
         positions_text(seed + 1, count / 2, R"({"variant":"chess960","fen":")", R"(","Event":1})");
}

/// With `slips` small changes after its first line, most of which mean something to some reader.
inline std::string mangled(std::string text, std::uint64_t seed, int slips) {
  static constexpr auto kSnippets = std::to_array<std::string_view>({"{",
                                                                     "}",
                                                                     "(",
                                                                     ")",
                                                                     "[",
                                                                     "]",
                                                                     "\"",
                                                                     "\\",
                                                                     ";",
                                                                     "%",
                                                                     "#",
                                                                     ",",
                                                                     " ",
                                                                     "\t",
                                                                     "\n",
                                                                     "\r",
                                                                     "\n\n",
                                                                     "0",
                                                                     "1",
                                                                     ".",
                                                                     "-",
                                                                     "=",
                                                                     "*",
                                                                     "x",
                                                                     "\xe9",
                                                                     "\x7f",
                                                                     "\xef\xbb\xbf",
                                                                     " 1-0\n",
                                                                     "\n1. e4 ",
                                                                     "\n[Event \"x\"]\n",
                                                                     " -- ",
                                                                     " $1 ",
                                                                     "{ [%clk 1:2] }",
                                                                     "{[%eval 1.234]}",
                                                                     " moves ",
                                                                     "[FEN \"\"]\n"});
  std::mt19937_64 random(seed);
  const std::size_t first = text.find('\n') + 1;
  for (int slip = 0; slip < slips; ++slip) {
    std::size_t at = first + random() % (text.size() - first);
    if (random() % 2 == 0)
      at = std::min(text.find_first_of(" \n\"", at), text.size() - 1) + random() % 2;
    const std::size_t erased = random() % 3;
    text.replace(at, erased, random() % 4 == 0 ? "" : kSnippets[random() % kSnippets.size()]);
  }
  return text;
}

}  // namespace gridmate::test
