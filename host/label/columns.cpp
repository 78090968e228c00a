#include "host/label/columns.hpp"

#include <algorithm>

namespace gridmate::jobs {
namespace {

/// For the formats that hold games or positions, and nothing else.
void refuse_what_is_not_shown(const LabelRequest& request, formats::Format format) {
  using enum formats::Format;
  const auto refuse = [format](bool is_given, std::string_view option) {
    if (!is_given) return;
    const char* const name = format == kPgn ? "PGN" : format == kFen ? "FEN" : "packed games";
    throw Failure<BadArgument>(OptionName{option} + " cannot be shown in " + name +
                               "; EPD and the tables can");
  };
  refuse(!request.columns.empty(), "columns");
  refuse(format != kFen && request.unique, "unique");
  refuse(request.unique_moves, "unique_moves");
  refuse(format == kFen && !request.tags.empty(), "tags");
}

}  // namespace

LabelColumns::LabelColumns(const LabelRequest& request, bool several_sources) {
  if (request.unique_moves && !request.per_ply)
    throw Failure<BadArgument>(OptionName{"unique_moves"} + " needs " + OptionName{"per_ply"});
  Catalogue catalogue(request);
  choose(catalogue, request, several_sources);
  selection_ = std::make_shared<Selection>(request, catalogue);
  read_options_ = catalogue.read_options;
  if (!request.unique_games) selection_->lend_tag_tests(read_options_);
  named_tags_ = catalogue.named_tags;
  columns_of_games_ = catalogue.columns_of_games;
  used_ = catalogue.used;
  for (const formats::Field& field : schema_) used_.push_back(field.name);
  plan_stream(request, catalogue);
}

void LabelColumns::choose(Catalogue& catalogue, const LabelRequest& request, bool several_sources) {
  using enum formats::Format;
  const std::optional<formats::Format> format = request.output.stated_format();
  if (format == kPgn || format == kFen || format == kPacked) {
    refuse_what_is_not_shown(request, *format);
    if (format == kFen) add("fen", catalogue.recipe("fen"));
    if (format == kPgn) {
      add(std::string(formats::kPgnColumn), catalogue.pgn());
      plan_.pgn_tags = catalogue.read_options.tags.size();
    }
    if (format == kPacked) {
      for (auto& [field, recipe] : catalogue.packed()) {
        schema_.push_back(std::move(field));
        recipes_.push_back(std::move(recipe));
      }
    }
    if (request.writes_sides()) add("split", catalogue.recipe("split"));
    return;
  }
  if (request.samples != Samples::kNone) {
    for (std::uint16_t word = 0; word < kSampleWords; ++word)
      add("sample_" + std::to_string(word), catalogue.recipe(Fact::kSampleWord, word));
    for (const std::string& name : request.columns) add(name, catalogue.recipe(name));
    return;
  }
  std::vector<std::string> names = request.columns;
  if (format == kEpd) names.emplace_back("fen");
  std::ranges::copy(catalogue.shown_unasked(names.empty(), several_sources),
                    std::back_inserter(names));
  for (const std::string& tag : request.tags) names.push_back(std::string(kTagPrefix) + tag);
  for (const std::string& name : names) {
    if (std::ranges::count(schema_, name, &formats::Field::name) == 0)
      add(name, catalogue.recipe(name));
  }
}

void LabelColumns::add(const std::string& name, ColumnRecipe recipe) {
  schema_.push_back({.name = name, .type = recipe.type, .is_often_null = recipe.is_often_null});
  recipes_.push_back(std::move(recipe));
}

void LabelColumns::plan_stream(const LabelRequest& request, const Catalogue& catalogue) {
  // A device has no room for a game's moves in each of its rows.
  const bool repeats_lines = request.per_ply && catalogue.main_lines != std::array{false, false};
  plan_ = {.tags = read_options_.tags,
           .rules = selection_->rules(),
           .tests = selection_->tests(),
           .reaches = selection_->ply_tests(),
           .test_room = selection_->room_bytes(),
           .game_keys = catalogue.game_keys,
           .main_lines = catalogue.main_lines,
           .chess960 = request.chess960,
           .per_ply = request.per_ply,
           .annotations = read_options_.annotations,
           .proves = catalogue.proves,
           .dates_endings = catalogue.dates_endings,
           .winnability = request.winnability,
           .mate_moves = request.mate,
           .tablebase = request.syzygy.has_value(),
           .unique_games = request.unique_games,
           .unique = request.counts_rows(),
           .stays_on_host = request.stays_on_host() || repeats_lines,
           .itemised = request.verify > 0 || plan_.pgn_tags,
           .pgn_tags = plan_.pgn_tags};
  if (plan_.pgn_tags) return;
  for (const ColumnRecipe& recipe : recipes_)
    plan_.columns.push_back({recipe.subject, recipe.type, recipe.widest});
}

void LabelColumns::prepare(LabelledBatch& batch) const {
  batch.rules = &selection_->rules();
  if (batch.rules->samples != Samples::kNone) read_stored_plies(batch, plan_, columns_of_games_);
  const Games& games = batch.input.games;
  for (std::size_t game = 0; plan_.game_keys && game < games.size(); ++game) {
    batch.game_keys.push_back(
        key_of_game(games.starts[game], games.moves(game).first(batch.replays[game].plies)));
  }
}

formats::Table LabelColumns::tabulate(const LabelledBatch& batch) const {
  formats::Table table(schema_);
  for (std::size_t column = 0; column < recipes_.size(); ++column)
    recipes_[column].fill(table[column], batch);
  return table;
}

}  // namespace gridmate::jobs
