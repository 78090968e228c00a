#include "host/label/stored_plies.hpp"

#include <fmt/format.h>

#include <charconv>

#include "core/keys/move_lookup.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/text.hpp"

namespace gridmate::jobs {
namespace {

/// In the order of kStoredColumns.
enum StoredColumn : std::uint8_t { kStoredUci, kStoredIndex, kStoredDeclared, kStoredKey };

std::optional<Move> move_named(const Position& position, std::string_view uci) {
  const std::optional<MoveToken> token = formats::token_of(uci);
  const Resolution found = token ? resolve(position, *token) : Resolution{};
  return found.fault == MoveFault::kNone ? std::optional(found.move) : std::nullopt;
}

std::optional<Move> move_numbered(const Position& position, std::string_view digits,
                                  MoveSpace space) {
  if (digits.ends_with(".0")) digits.remove_suffix(2);  // pandas has floats beside empty cells
  int index = -1;
  if (std::from_chars(digits.data(), end_of(digits), index).ptr != end_of(digits) || index < 0 ||
      index >= size_of(space))
    return std::nullopt;
  const Move move = MoveLookup{space, steps_of(space).data()}.find(position, index);
  return move == kNullMove ? std::nullopt : std::optional(move);
}

std::optional<GameKey> game_key_spelt(std::string_view hex) {
  constexpr std::size_t kDigits = 16;
  if (hex.size() != 2 * kDigits) return std::nullopt;
  GameKey key;
  const char* at = hex.data();
  for (std::uint64_t* half : {&key.low, &key.high}) {
    if (std::from_chars(at, at + kDigits, *half, 16).ptr != at + kDigits) return std::nullopt;
    *half = __builtin_bswap64(*half);  // it is spelt from the lowest byte up
    at += kDigits;
  }
  return key;
}

class StoredPlyReader {
 public:
  StoredPlyReader(LabelledBatch& batch, const StreamPlan& plan)
      : batch_(batch), plan_(plan), space_(plan.rules.move_space) {}

  bool has_any() const { return batch_.input.tags_in_table % (1U << kStoredColumns.size()) != 0; }

  void refuse_what_it_lacks(std::span<const ColumnOfGames> wanted) const {
    const auto refuse = [&](const Phrase& lack) {
      throw Failure<BadArgument>(batch_.input.source + " holds single plies, not games, so " +
                                 lack);
    };
    if (plan_.rules.samples == Samples::kWithHistory) {
      refuse(
          "it lacks the history that these planes show: read the games, or take the planes "
          "\"pieces\"");
    }
    if (plan_.unique_games) refuse(OptionName{"unique_games"} + " has none to compare");
    const Stored offered{has_moves(), has(kStoredDeclared), has(kStoredKey)};
    for (const auto& [name, fact] : wanted) {
      if (!offered.has(fact))
        refuse(fmt::format("it cannot give {0}; a stored column of that name is tag_{0}", name));
    }
  }

  void read() {
    const std::size_t count = batch_.positions.size();
    batch_.stored.resize(count);
    batch_.moves.assign(count, kNullMove);
    batch_.input.statements.resize(count);
    batch_.game_keys.resize(count);
    for (const Row row : batch_.rows) {
      if (row.slot != Row::kNoSlot) read(row);
    }
  }

 private:
  bool has(StoredColumn column) const { return (batch_.input.tags_in_table >> column & 1) != 0; }
  bool has_moves() const {
    return has(kStoredUci) || (has(kStoredIndex) && space_ != MoveSpace::kNone);
  }

  /// Says whether the cell has a value. `why_not()` ends the message if that is not to be parsed.
  template <class Value, class Parse, class WhyNot>
  bool take(Row row, StoredColumn column, Value& value, Parse parse, WhyNot why_not) const {
    const std::string_view cell = batch_.input.tags[column].text_at(row.record);
    if (cell.empty()) return false;
    if (const auto parsed = parse(cell)) {
      value = *parsed;
      return true;
    }
    const std::string name(kStoredColumns.at(column));
    throw Failure<BadArgument>(
        Diagnostic{.cause = "the stored " + name + " " + formats::excerpt(cell) + why_not()}.at(
            batch_.place(row)));
  }

  void read(Row row) {
    const Position& position = batch_.positions[row.slot];
    const auto illegal = [&] { return " is no legal move in " + formats::to_fen(position); };
    Stored& stored = batch_.stored[row.slot];
    Move& move = batch_.moves[row.slot];
    if (has(kStoredUci)) {
      stored.move = take(row, kStoredUci, move, std::bind_front(move_named, position), illegal);
    } else if (has_moves()) {
      stored.move = take(
          row, kStoredIndex, move,
          [&](std::string_view cell) { return move_numbered(position, cell, space_); },
          [&] { return illegal() + ": is " + OptionName{"move_space"} + " that of the table?"; });
    }
    const StoredColumn played = has(kStoredUci) ? kStoredUci : kStoredIndex;
    stored.ends_game = has(played) && batch_.input.tags[played].text_at(row.record).empty();
    stored.declared = take(row, kStoredDeclared, batch_.input.statements[row.slot].tag_result,
                           result_named, [] { return " is no result such as 1-0"; });
    stored.game_key =
        plan_.game_keys && take(row, kStoredKey, batch_.game_keys[row.slot], game_key_spelt,
                                [] { return " is not 32 hex digits"; });
  }

  LabelledBatch& batch_;
  const StreamPlan& plan_;
  MoveSpace space_;
};

}  // namespace

void read_stored_plies(LabelledBatch& batch, const StreamPlan& plan,
                       std::span<const ColumnOfGames> wanted) {
  StoredPlyReader reader(batch, plan);
  if (batch.input.holds_games || !reader.has_any()) return;
  reader.refuse_what_it_lacks(wanted);
  reader.read();
}

}  // namespace gridmate::jobs
