#pragma once

#include <algorithm>
#include <cstring>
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
    if (options_.lists_tags) batch_.list_tag(name, value);
    for (std::size_t i = 0; i < tags_.size(); ++i) {
      if (equal_ignoring_case(name, options_.tags[i])) tags_[i] = value;
    }
    return true;
  }

  void move(std::uint32_t ply, const MoveToken& token, const char* place) {
    std::memcpy(&moves_.tokens[ply], &token, sizeof token);  // as one word
    moves_.offsets[ply] = static_cast<std::uint32_t>(place - origin_);
    if (annotates_) moves_.annotations[ply] = {};
  }

  Annotation* annotation(std::uint32_t ply) {
    return annotates_ ? &moves_.annotations[ply] : nullptr;
  }

  /// `line` is that of the game's first tag or move.
  void keep(const plain::PlainGame& game, const char* end, std::uint32_t line,
            const std::optional<plain::CellRow>& row = {}) {
    append(batch_.games.tokens, moves_.tokens.data(), game.plies);
    append(batch_.move_offsets, moves_.offsets.data(), game.plies);
    if (annotates_) append(batch_.annotations, moves_.annotations.data(), game.plies);
    batch_.records.push_back({.item = static_cast<std::uint32_t>(batch_.games.size()),
                              .offset = static_cast<std::uint32_t>(game.first - origin_),
                              .size = static_cast<std::uint32_t>(end - game.first),
                              .line = line,
                              .is_plain = true});
    batch_.games.finish_game(game.start);
    batch_.statements.push_back(game.statement);
    keep_tags(row);
  }

  /// After the tags of a game.
  bool may_be_wanted() const { return !options_.may_want_game || options_.may_want_game(tags_); }

  void pass_over(std::uint32_t line) {
    batch_.records.push_back({.line = line});
    keep_tags({});
  }

 private:
  void keep_tags(const std::optional<plain::CellRow>& row) {
    if (tags_.empty()) return;
    append_game_tags(batch_, tags_, row);
    std::ranges::fill(tags_, std::nullopt);
  }

  /// Room for any game, so that a move is stored without the checks of a growing vector.
  struct Moves {
    std::array<MoveToken, kMaxPlies> tokens;
    std::array<std::uint32_t, kMaxPlies> offsets;
    std::array<Annotation, kMaxPlies> annotations;
  };

  template <class Value>
  static void append(std::vector<Value>& all, const Value* own, std::size_t count) {
    all.insert(all.end(), own, own + count);
  }

  static Moves& moves_of_this_thread() {
    thread_local const auto moves = std::make_unique<Moves>();
    return *moves;
  }

  const ReadOptions& options_;
  RecordBatch& batch_;
  const char* origin_;
  bool annotates_ = options_.annotations;
  Moves& moves_ = moves_of_this_thread();
  std::vector<std::optional<std::string_view>> tags_;
};

}  // namespace gridmate::formats
