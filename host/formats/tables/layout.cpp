#include "host/formats/tables/layout.hpp"

#include <array>
#include <charconv>

#include "core/plain/cells.hpp"
#include "host/formats/excerpt.hpp"
#include "host/formats/tables/names.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {
namespace {

using MaybeColumn = std::optional<std::size_t>;

constexpr OptionName kFenColumn{"fen_column"};
constexpr OptionName kMovesColumn{"moves_column"};
constexpr std::string_view kInitialFen = "initialFen";

// Each list is in the order of preference. chess.com's `fen` is the last position of a game.
constexpr auto kMovesNames = std::to_array<std::string_view>({"moves", "movetext", "pgn", "an"});
constexpr auto kStartNames = std::to_array<std::string_view>(
    {kInitialFen, "initial_fen", "initial_setup", "start_fen", "startFen", "starting_fen", "fen"});

class Chooser {
 public:
  Chooser(std::span<const std::string> names, const HoldsFens& holds_fens,
          const ReadOptions& options)
      : names_(names), holds_fens_(holds_fens), options_(options) {}

  std::optional<TableLayout> run() const {
    const bool asks_for_fens = !options_.fen_column.empty();
    if (asks_for_fens && !find(options_.fen_column)) return std::nullopt;
    if (!options_.moves_column.empty()) {
      const MaybeColumn moves = find(options_.moves_column);
      return moves ? std::optional(games(moves)) : std::nullopt;
    }
    const MaybeColumn moves = first_of(kMovesNames);
    const MaybeColumn start = moves && !options_.wants_positions ? find(kInitialFen) : std::nullopt;
    const MaybeColumn fen = asks_for_fens ? find(options_.fen_column) : first_fens_but(start);
    if (!fen) return moves ? std::optional(games(moves)) : std::nullopt;

    TableLayout layout = with_tags({.slots = {slot_at(fen), slot("variant")}});
    // A puzzle has `fen` and `moves`, but the other names are those of whole games.
    const bool is_start = fen != find("fen") && fen == first_of(kStartNames);
    if (moves && moves != fen && !asks_for_fens && (is_start || moves != find("moves"))) {
      layout.note = "the table has both positions and games, and its positions were read; " +
                    spelt(kMovesColumn) + " " + names_[*moves] + " reads games";
    }
    return layout;
  }

 private:
  using Slot = TableLayout::Slot;

  MaybeColumn find(std::string_view name) const {
    const MaybeColumn column = find_column(names_, name);
    return column < names_.size() ? column : std::nullopt;
  }

  MaybeColumn first_of(std::span<const std::string_view> wanted) const {
    for (const std::string_view name : wanted) {
      if (const MaybeColumn column = find(name)) return column;
    }
    return std::nullopt;
  }

  MaybeColumn first_fens_but(MaybeColumn start) const {
    if (const MaybeColumn named = find("fen")) return named;
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (column != start && holds_fens_(column)) return column;
    }
    return std::nullopt;
  }

  /// It has its name even without a column, since a later JSON object may have such a field.
  Slot slot(std::string_view name) const { return {std::string(name), find_column(names_, name)}; }
  Slot slot_at(MaybeColumn column) const { return {names_[column.value_or(0)], column}; }

  TableLayout games(MaybeColumn moves) const {
    const MaybeColumn fen =
        options_.fen_column.empty() ? first_of(kStartNames) : find(options_.fen_column);
    // chess.com calls the variant `rules`.
    const std::string_view variant = !find("variant") && find("rules") ? "rules" : "variant";
    TableLayout layout = with_tags({true,
                                    {fen ? slot_at(fen) : slot(kInitialFen), slot(variant),
                                     slot("result"), slot("termination"), slot_at(moves)}});
    const MaybeColumn unused =
        fen || options_.moves_column.empty() ? std::nullopt : first_fens_but(moves);
    if (unused) {
      layout.note = "the positions in column " + std::to_string(*unused + 1) +
                    " were not used; if the games start there, name it with " + spelt(kFenColumn);
    }
    return layout;
  }

  TableLayout with_tags(TableLayout layout) const {
    layout.slots.resize(plain::kRoles);
    for (const std::string& tag : options_.tags) layout.slots.push_back(slot(tag));
    if (options_.cells.empty() || !find(options_.cells[0])) return layout;
    for (const std::string& name : options_.cells) layout.slots.push_back(slot(name));
    return layout;
  }

  std::span<const std::string> names_;
  const HoldsFens& holds_fens_;
  const ReadOptions& options_;
};

}  // namespace

std::optional<std::size_t> find_column(std::span<const std::string> names,
                                       std::string_view name_or_number) {
  const auto found = find_named(names, name_or_number);
  if (found != names.end()) return found - names.begin();
  std::size_t number = 0;
  const char* end = name_or_number.data() + name_or_number.size();
  if (std::from_chars(name_or_number.data(), end, number).ptr != end || number == 0) return {};
  return number - 1;
}

bool names_moves(std::string_view name) {
  return std::ranges::any_of(
      kMovesNames, [name](std::string_view known) { return equal_ignoring_case(name, known); });
}

std::optional<TableLayout> choose_layout(std::span<const std::string> names,
                                         const HoldsFens& holds_fens, const ReadOptions& options) {
  return Chooser(names, holds_fens, options).run();
}

TableLayout layout_of_moves_alone(const ReadOptions& options) {
  return {true, std::vector<TableLayout::Slot>(plain::kRoles + options.tags.size())};
}

Phrase why_no_layout(std::span<const std::string> names, const ReadOptions& options) {
  constexpr std::size_t kMostShown = 30;
  std::string known;
  for (const std::string& name : names.first(std::min(names.size(), kMostShown))) {
    if (!name.empty()) known += (known.empty() ? "; there are " : ", ") + excerpt(name);
  }
  const auto lacks = [&](const std::string& name) {
    return !name.empty() && find_column(names, name).value_or(kNowhere) >= names.size();
  };
  if (lacks(options.moves_column))
    return kMovesColumn + ": there is no column " + excerpt(options.moves_column) + known;
  if (lacks(options.fen_column))
    return kFenColumn + ": there is no column " + excerpt(options.fen_column) + known;
  return "no column is known to hold games or positions: name one with " + kMovesColumn + " or " +
         kFenColumn + known;
}

}  // namespace gridmate::formats
