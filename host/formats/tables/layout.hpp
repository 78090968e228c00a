#pragma once

// Which columns of a table hold its games or positions. The rule is the same for every kind.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/formats/records/records.hpp"
#include "host/formats/tables/results.hpp"

namespace gridmate::formats {

struct TableLayout {
  /// The column that fills one cell of a row: see core/plain/cells.hpp.
  struct Slot {
    std::string name;  ///< empty if nothing does, or the table has no names
    std::optional<std::size_t> column;
  };

  bool holds_games = false;
  std::vector<Slot> slots;  ///< the roles, then ReadOptions::tags, then ReadOptions::cells
  std::string note;         ///< what the user should know of the choice
  ResultStyle results{};
  bool is_packed = false;
  std::size_t first_listed = 0;  ///< the slot from which on they are for ReadOptions::lists_tags
};

/// The first values of a column. A null is empty.
using FirstValues = std::function<std::vector<std::string>(std::size_t column)>;

/// The column with this name, or else with this number, counted from 1.
std::optional<std::size_t> find_column(std::span<const std::string> names,
                                       std::string_view name_or_number);

/// Also by the other names that tables have for it. It has its name even without a column, since a
/// later JSON object may have such a field.
TableLayout::Slot slot_named(std::span<const std::string> names, std::string_view name);

/// Whether a column of this name is taken for games without being asked for.
bool names_moves(std::string_view name);

/// Gives nothing if the table has neither games nor positions, or lacks a column that `options`
/// name. The names of a table without a header are empty.
std::optional<TableLayout> choose_layout(std::span<const std::string> names,
                                         const FirstValues& first_values,
                                         const ReadOptions& options);

/// Of one column of games, without a name.
TableLayout layout_of_moves_alone(const ReadOptions& options);

/// Says why choose_layout() gave nothing. `names` may be empty.
Phrase why_no_layout(std::span<const std::string> names, const ReadOptions& options);

}  // namespace gridmate::formats
