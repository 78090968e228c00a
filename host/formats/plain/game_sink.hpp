#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/plain/pgn.hpp"
#include "host/formats/pgn/elements.hpp"

namespace gridmate::formats {

/// Hears a GameScanner, and adds the games that it accepts to a batch.
class GameSink {
 public:
  GameSink(const ReadOptions& options, RecordBatch& batch)
      : options_(options), batch_(batch), origin_(batch.text.data()), tags_(options.tags.size()) {}

  bool tag(std::string_view name, std::string_view value) {
    for (std::size_t i = 0; i < tags_.size(); ++i) {
      if (equal_ignoring_case(name, options_.tags[i])) tags_[i] = value;
    }
    return true;
  }

  void move(std::uint32_t ply, MoveToken token, const char* place) {
    moves_.tokens[ply] = token;
    moves_.offsets[ply] = static_cast<std::uint32_t>(place - origin_);
    if (options_.annotations) moves_.annotations[ply] = {};
  }

  Annotation* annotation(std::uint32_t ply) {
    return options_.annotations ? &moves_.annotations[ply] : nullptr;
  }

  /// `line` is that of the game's first tag or move.
  void keep(const plain::PlainGame& game, std::uint32_t line) {
    const auto append = [&game](auto& all, const auto& own) {
      all.insert(all.end(), own.begin(), own.begin() + game.plies);
    };
    append(batch_.games.tokens, moves_.tokens);
    append(batch_.move_offsets, moves_.offsets);
    if (options_.annotations) append(batch_.annotations, moves_.annotations);
    batch_.records.push_back({.item = static_cast<std::uint32_t>(batch_.games.size()),
                              .offset = static_cast<std::uint32_t>(game.first - origin_),
                              .line = line});
    batch_.games.finish_game(game.start);
    batch_.statements.push_back(game.statement);
    for (std::size_t i = 0; i < tags_.size(); ++i) {
      append_pgn_tag(batch_.tags[i], std::exchange(tags_[i], std::nullopt));
    }
  }

 private:
  /// Room for any game, so that a move is stored without the checks of a growing vector.
  struct Moves {
    std::array<MoveToken, kMaxPlies> tokens;
    std::array<std::uint32_t, kMaxPlies> offsets;
    std::array<Annotation, kMaxPlies> annotations;
  };

  static Moves& moves_of_this_thread() {
    thread_local const auto moves = std::make_unique<Moves>();
    return *moves;
  }

  const ReadOptions& options_;
  RecordBatch& batch_;
  const char* origin_;
  Moves& moves_ = moves_of_this_thread();
  std::vector<std::optional<std::string_view>> tags_;
};

}  // namespace gridmate::formats
