#include "host/formats/tables/layout.hpp"

#include <array>
#include <charconv>

#include "core/plain/cells.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/tables/first_rows.hpp"
#include "host/formats/tables/table_format.hpp"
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

/// What else tables call a column, for is_among().
std::string other_names(std::string_view name) {
  static constexpr auto kKnown = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"WhiteElo", "whiteelo whiterating playerswhiterating "},
      {"BlackElo", "blackelo blackrating playersblackrating "},
      {"TimeControl", "timecontrol "},
      {"status", "victorystatus "},
      {"white_result", "whiteresult "},
      {"black_result", "blackresult "},
      {"en_passant", "enpassant enpassants ep "},
      {"discovered_checks", "discoveredchecks discoverychecks "},
      {"double_checks", "doublechecks "},
      {"checkmates", "mates "},
  });
  for (const auto& [known, others] : kKnown) {
    if (name == known) return std::string(others);
  }
  if (name.size() < 2 || name[0] != 'D' || !is_digit(name[1])) return "";
  const std::string depth(name.substr(1));
  return "depth" + depth + " perft" + depth + " ";
}

class Chooser {
 public:
  Chooser(std::span<const std::string> names, const FirstValues& first_values,
          const ReadOptions& options)
      : names_(names), first_values_(first_values), options_(options) {}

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
      if (column != start && std::ranges::any_of(first_values_(column), resembles_fen))
        return column;
    }
    return std::nullopt;
  }

  Slot slot(std::string_view name) const { return slot_named(names_, name); }
  Slot slot_at(MaybeColumn column) const { return {names_[column.value_or(0)], column}; }

  /// Whether more of the first games end in their row's position than can be played from it.
  bool holds_last_positions(std::size_t fens, std::size_t moves) const {
    const std::vector<std::string> positions = first_values_(fens);
    const std::vector<std::string> cells = first_values_(moves);
    int votes = 0;
    for (std::size_t row = 0;
         row < std::min({positions.size(), cells.size(), FirstRows::kAlignedRows}); ++row) {
      ParsedFen stated = parse_fen(positions[row], options_.chess960);
      const Games games = read_one_game(cells[row]).games;
      if (!stated.errors.empty() || games.size() == 0 || games.tokens.empty()) continue;
      Position reached = games.starts[0];
      votes += play_tokens(reached, games.tokens) == games.tokens.size() &&
               reached.board.occupied() == stated.position.board.occupied();
      votes -= play_tokens(stated.position, games.tokens) == games.tokens.size();
    }
    return votes > 0;
  }

  /// Picks the cells that stand for the tags Result and Termination.
  void add_ending(TableLayout& layout) const {
    Slot& result = layout.slots[plain::kResultCell] = slot("result");
    Slot& termination = layout.slots[plain::kTerminationCell] = slot("termination");
    const Slot status = slot("status");
    if (!termination.column && status.column &&
        std::ranges::any_of(first_values_(*status.column), is_status))
      termination = status;
    ResultStyle::Columns columns = ResultStyle::kResult;
    if (!result.column && slot("white_result").column && slot("black_result").column) {
      result = slot("white_result");
      termination = slot("black_result");
      columns = ResultStyle::kEachSide;
    } else if (!result.column &&
               (find("winner") || (status.column && status.column == termination.column))) {
      result = slot("winner");
      if (result.column) columns = ResultStyle::kWinner;
    }
    layout.results = result_style(
        columns, result.column ? first_values_(*result.column) : std::vector<std::string>());
  }

  TableLayout games(MaybeColumn moves) const {
    MaybeColumn fen =
        options_.fen_column.empty() ? first_of(kStartNames) : find(options_.fen_column);
    const bool is_last = options_.fen_column.empty() && fen && fen == find("fen") &&
                         holds_last_positions(*fen, moves.value_or(0));
    if (is_last) fen.reset();
    // chess.com calls the variant `rules`.
    const std::string_view variant = !find("variant") && find("rules") ? "rules" : "variant";
    TableLayout layout = with_tags(
        {true, {fen ? slot_at(fen) : slot(kInitialFen), slot(variant), {}, {}, slot_at(moves)}});
    add_ending(layout);
    const MaybeColumn unused =
        fen || is_last || options_.moves_column.empty() ? std::nullopt : first_fens_but(moves);
    if (unused) {
      layout.note = "the positions in column " + std::to_string(*unused + 1) +
                    " were not used; if the games start there, name it with " + spelt(kFenColumn);
    }
    return layout;
  }

  TableLayout with_tags(TableLayout layout) const {
    layout.slots.resize(plain::kRoles);
    for (const std::string& tag : options_.tags) layout.slots.push_back(slot(tag));
    layout.first_listed = layout.slots.size();
    if (options_.cells.empty() || !(options_.all_cells || find("nodes") || slot("D1").column))
      return layout;
    for (const std::string& name : options_.cells) layout.slots.push_back(slot(name));
    return layout;
  }

  std::span<const std::string> names_;
  const FirstValues& first_values_;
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

TableLayout::Slot slot_named(std::span<const std::string> names, std::string_view name) {
  if (const MaybeColumn column = find_column(names, name)) return {std::string(name), column};
  const std::string others = other_names(name);
  const auto found =
      std::ranges::find_if(names, [&](const std::string& own) { return is_among(own, others); });
  if (found == names.end()) return {std::string(name)};
  return {*found, found - names.begin()};
}

bool names_moves(std::string_view name) {
  return std::ranges::any_of(
      kMovesNames, [name](std::string_view known) { return equal_ignoring_case(name, known); });
}

std::optional<TableLayout> choose_layout(std::span<const std::string> names,
                                         const FirstValues& first_values,
                                         const ReadOptions& options) {
  return Chooser(names, first_values, options).run();
}

TableLayout layout_of_moves_alone(const ReadOptions& options) {
  const std::size_t slots = plain::kRoles + options.tags.size();
  return {
      .holds_games = true, .slots = std::vector<TableLayout::Slot>(slots), .first_listed = slots};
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
