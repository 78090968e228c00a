#pragma once

// Every column that `label` can show or test.

#include <functional>
#include <string>
#include <vector>

#include "core/rows/labels.hpp"
#include "host/label/batch.hpp"
#include "host/label/request.hpp"
#include "host/label/stored_plies.hpp"

namespace gridmate::jobs {

inline constexpr std::string_view kTagPrefix = "tag_";

struct ColumnRecipe {
  using Fill = std::function<void(formats::Column&, const LabelledBatch&)>;

  Type type = Type::kText;
  Fill fill;
  Subject subject;  ///< what it shows on a device
  Stage stage = Stage::kLabelled;
  std::size_t widest = 0;  ///< see ColumnKind::Values
  bool is_spelt = false;
  bool is_often_null = false;
};

struct ColumnKind;

/// Gives the columns of one job, and notes what they need.
class Catalogue {
 public:
  explicit Catalogue(const LabelRequest& request);

  /// Throws if the column is unknown, or needs an option that is not set.
  ColumnRecipe recipe(const std::string& name);

  /// For a test of a game that is still being played. Throws if the column is not known by then.
  ColumnRecipe recipe_at_each_ply(const std::string& name);

  /// For the facts that no user can name.
  ColumnRecipe recipe(Fact shown, std::uint16_t which = 0, bool at_each_ply = false);

  /// All that a column can hold, or none if those are many.
  std::vector<std::string> words_of(std::string_view name) const;

  /// The game of each record, for the format PGN. It must be asked for first.
  ColumnRecipe pgn();

  /// The columns of packed games.
  std::vector<std::pair<formats::Field, ColumnRecipe>> packed();

  /// What is shown when no column is named, if `usual`, and what the options compute.
  std::vector<std::string> shown_unasked(bool usual, bool with_source) const;

  formats::ReadOptions read_options;
  std::uint64_t named_tags = 0;  ///< a bit for each of the first 64 that the user has asked for
  std::vector<ColumnOfGames> columns_of_games;
  std::vector<std::string> used;  ///< the columns that have been asked for by name
  bool game_keys;
  bool proves;  ///< see StreamPlan
  bool dates_endings = false;
  std::array<bool, 2> main_lines{};
  bool needs_last_plies;  ///< a row or a test has more than its tags and `matched_at`

 private:
  ColumnRecipe recipe(const ColumnKind& kind, std::uint16_t which, bool at_each_ply = false);
  std::uint16_t which_of(const ColumnKind& kind);
  std::uint16_t place_of_tag(const std::string& name);

  const LabelRequest& request_;
};

}  // namespace gridmate::jobs
