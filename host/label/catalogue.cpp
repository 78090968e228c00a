#include "host/label/catalogue.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <sstream>

#include <algorithm>
#include <array>

#include "host/formats/pgn/pgn.hpp"
#include "host/formats/text.hpp"
#include "host/label/column_table.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs {
namespace {

/// The name of an option that is needed and not set, or nothing.
std::string_view missing_option(unsigned needs, const LabelRequest& request) {
  const auto lacks = [needs](Needs option, bool is_set) { return (needs & option) && !is_set; };
  if (lacks(kNeedsMoveSpace, request.move_space != MoveSpace::kNone)) return "move_space";
  if (lacks(kNeedsPerPly, request.per_ply)) return "per_ply";
  if (lacks(kNeedsUnique, request.counts_rows())) return "unique";
  if (lacks(kNeedsSplit, !request.split.empty())) return "split";
  if (lacks(kNeedsWinnability, request.winnability != WinnabilityMode::kOff)) return "winnability";
  if (lacks(kNeedsReaches, request.reaches.has_value())) return "reaches";
  if (lacks(kNeedsMate, request.mate > 0)) return "mate";
  return lacks(kNeedsSyzygy, request.syzygy.has_value()) ? "syzygy" : "";
}

void require_options(const std::string& column, unsigned needs, const LabelRequest& request) {
  if (const std::string_view option = missing_option(needs, request); !option.empty())
    throw Failure<BadArgument>("the column " + column + " needs " + OptionName{option});
}

const ColumnKind& column_named(const std::string& name) {
  std::vector<std::string_view> names;
  for (const ColumnKind& kind : kColumnKinds) {
    if (kind.name.empty()) continue;
    if (kind.name == name) return kind;
    names.push_back(kind.name);
  }
  throw Failure<BadArgument>(fmt::format(
      "there is no column {}; there are {}, and tags as in tag_White. The nearest is {}",
      formats::excerpt(name), fmt::join(names, ", "), system::nearest(name, names)));
}

}  // namespace

Catalogue::Catalogue(const LabelRequest& request)
    : read_options{.chess960 = request.chess960,
                   .fen_column = request.fen_column,
                   .moves_column = request.moves_column},
      game_keys(request.unique_games),
      proves(request.winnability != WinnabilityMode::kOff),
      needs_last_plies(request.per_ply || request.counts_rows() || proves || request.mate > 0 ||
                       request.syzygy),
      request_(request) {
  if (request.samples != Samples::kNone)
    read_options.tags.assign(kStoredColumns.begin(), kStoredColumns.end());
}

std::uint16_t Catalogue::place_of_tag(const std::string& name) {
  std::vector<std::string>& tags = read_options.tags;
  const std::size_t place = std::ranges::find(tags, name) - tags.begin();
  if (place > UINT16_MAX) throw BadArgument("there are too many tags");
  if (place == tags.size()) tags.push_back(name);
  return static_cast<std::uint16_t>(place);
}

std::uint16_t Catalogue::which_of(const ColumnKind& kind) {
  return kind.tag.empty() ? kind.values.which : place_of_tag(std::string(kind.tag));
}

ColumnRecipe Catalogue::recipe(const ColumnKind& kind, std::uint16_t which, bool at_each_ply) {
  read_options.annotations |= (kind.needs & kNeedsAnnotations) != 0;
  game_keys |= (kind.needs & kNeedsGameKey) != 0;
  proves |= !at_each_ply && kind.stage == Stage::kProved;
  dates_endings |= kind.values.fact == Fact::kEndedAt;
  needs_last_plies |=
      !at_each_ply && kind.stage > Stage::kRead && kind.values.fact != Fact::kMatchedAt;
  if (kind.values.fact == Fact::kMainLine) main_lines.at(which) = true;
  const Subject subject{kind.values.fact, kind.scope, which};
  const auto fill = [subject, &kind](formats::Column& column, const LabelledBatch& batch) {
    kind.values.fill(column, batch, subject);
  };
  return {kind.type,
          fill,
          subject,
          kind.stage,
          std::max(kind.values.widest, kLongestWord),
          kind.values.is_spelt,
          kind.values.is_often_null};
}

ColumnRecipe Catalogue::recipe(const std::string& name) {
  if (name.starts_with(kTagPrefix) && name != kTagPrefix) {
    const std::uint16_t place = place_of_tag(name.substr(kTagPrefix.size()));
    if (place < 64) named_tags |= std::uint64_t{1} << place;
    return recipe(*column_of(Fact::kTag), place);
  }
  const ColumnKind& kind = column_named(name);
  require_options(name, kind.needs, request_);
  used.push_back(name);
  const Fact shown = kind.values.fact;
  const bool counts_results = shown == Fact::kTimesMet && kind.values.which > 0;
  if (kind.scope >= Scope::kGame || shown == Fact::kPly || counts_results)
    columns_of_games.push_back({name, shown});
  return recipe(kind, which_of(kind));
}

ColumnRecipe Catalogue::recipe_at_each_ply(const std::string& name) {
  if (name.starts_with(kTagPrefix)) return recipe(name);
  const ColumnKind& kind = column_named(name);
  if ((kind.needs & ~(kNeedsPerPly | kNeedsMoveSpace | kNeedsAnnotations)) != 0) {
    throw Failure<BadArgument>(name + " is not known while a game is played; test it with " +
                               OptionName{"where"});
  }
  require_options(name, kind.needs & ~kNeedsPerPly, request_);
  used.push_back(name);
  return recipe(kind, which_of(kind), true);
}

ColumnRecipe Catalogue::recipe(Fact shown, std::uint16_t which, bool at_each_ply) {
  return recipe(*column_of(shown), which, at_each_ply);
}

std::vector<std::string> Catalogue::words_of(std::string_view name) const {
  std::vector<std::string> words;
  if (name == "split") {
    for (const auto& [share, size] : request_.split) words.push_back(share);
  }
  const auto* kind = std::ranges::find(kColumnKinds, name, &ColumnKind::name);
  std::istringstream listed(std::string(kind == kColumnKinds.end() ? "" : kind->words));
  for (std::string word; listed >> word;) words.push_back(word);
  return words;
}

ColumnRecipe Catalogue::pgn() {
  needs_last_plies = read_options.whole_packed_games = true;
  for (const std::string& tag : request_.tags) recipe(std::string(kTagPrefix) + tag);
  return {Type::kText,
          [shown = read_options.tags](formats::Column& column, const LabelledBatch& batch) {
            for (const Row row : batch.rows) {
              const Position* position =
                  row.slot != Row::kNoSlot ? &batch.positions[row.slot] : nullptr;
              const std::string text = to_pgn(batch.input, row.record, position, shown);
              append_tag(column,
                         text.empty() ? std::nullopt : std::optional<std::string_view>(text));
            }
          }};
}

std::vector<std::pair<formats::Field, ColumnRecipe>> Catalogue::packed() {
  needs_last_plies = read_options.annotations = true;
  std::vector<std::size_t> places;
  for (const formats::TagColumn& tag : request_.packed_tags)
    places.push_back(place_of_tag(tag.name));
  std::vector<std::pair<formats::Field, ColumnRecipe>> columns;
  for (const formats::PackedColumn& packed : packed_columns(request_.packed_tags, places)) {
    const auto fill = [append = packed.append](formats::Column& column,
                                               const LabelledBatch& batch) {
      for (const Row row : batch.rows) append(column, batch.input, row.record);
    };
    columns.emplace_back(packed.field, ColumnRecipe{packed.field.type, fill});
  }
  return columns;
}

std::vector<std::string> Catalogue::shown_unasked(bool usual, bool with_source) const {
  std::vector<std::string> names;
  for (const ColumnKind& kind : kColumnKinds) {
    // An option that computes a column also shows it. per_ply only changes what a row is.
    const bool computed = !missing_option(kind.needs & ~kNeedsPerPly, {}).empty();
    const bool numbers_moves = request_.columns.empty() &&
                               kind.name == (request_.per_ply ? "move_index" : "legal_indices");
    const bool is_shown =
        kind.is_usual && (computed || (usual && (kind.name != "source" || with_source)));
    if (missing_option(kind.needs, request_).empty() && (numbers_moves || is_shown))
      names.emplace_back(kind.name);
  }
  return names;
}

}  // namespace gridmate::jobs
