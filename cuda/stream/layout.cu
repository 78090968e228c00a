#include "cuda/stream/layout.cuh"

#include <algorithm>

#include "cuda/stream/steps.cuh"

namespace gridmate::cuda::stream {
namespace {

using plain::kShortestMove;
using plain::kShortGame;
using plain::kShortLine;

bool has_tests(const StreamPlan& plan) {
  return std::any_of(plan.tests.begin(), plan.tests.end(),
                     [](const auto& steps) { return steps.size > 0; });
}

bool searches(const StreamPlan& plan) {
  return plan.mate_moves > 0 || plan.tablebase || plan.winnability == WinnabilityMode::kFull;
}

/// Calls `take(array, wanted)` for each array that has an element for each row.
template <class Take>
void for_each_row_array(const StreamPlan& plan, bool has_gaps, View& view, Take take) {
  const bool has_keys = plan.unique || plan.unique_games;
  const bool drops = has_gaps || has_keys || has_tests(plan);
  take(view.stretch_of, view.row_count != view.stretch_count);
  take(view.labels, !plan.suite);
  take(view.screenings, plan.proves);
  take(view.verdicts, plan.proves);
  take(view.decisions, plan.winnability == WinnabilityMode::kFull);
  take(view.mates, plan.mate_moves > 0);
  take(view.wdl, plan.tablebase);
  take(view.kept, true);
  take(view.listed, plan.proves || searches(plan));
  take(view.listed_positions, searches(plan));
  take(view.listed_mates, plan.mate_moves > 0);
  take(view.places, drops);
  take(view.kept_rows, drops);
  take(view.keys, has_keys);
}

/// With its key or its offset.
std::size_t longest_row(const StreamPlan& plan) {
  constexpr std::size_t kPunctuation = 5;
  std::size_t bytes = 0;
  for (const StreamPlan::Column& column : plan.columns)
    bytes += column.key.size() + kPunctuation + column.widest;
  return bytes;
}

}  // namespace

Tests lay_out_plan(const StreamOrder& order, Workspace& space, View& view) {
  const StreamPlan& plan = order.plan;
  const Syntax& syntax = order.syntax;
  const std::span<const SplitShare> shares(plan.rules.shares, plan.rules.share_count);
  std::size_t word_bytes = order.source.size();
  for (const std::string& tag : plan.tags) word_bytes += tag.size();
  for (const StreamPlan::Column& column : plan.columns) word_bytes += column.key.size();
  for (const SplitShare& share : shares) word_bytes += share.name.size();
  Tests tests = plan.tests;
  view.reaches = plan.reaches;
  std::vector<std::pair<FilterSteps*, std::span<const FilterStep>>> copies;
  for (const std::span some :
       {std::span<FilterSteps>(tests), std::span<FilterSteps>(view.reaches.tests)}) {
    for (FilterSteps& test : some) {
      for (const FilterStep& step :
           copies.emplace_back(&test, std::span(test.steps, test.size)).second)
        word_bytes += step.constant.text.size();
    }
  }
  RowRules rules = plan.rules;
  plain::Grammar& grammar = view.grammar;
  grammar = {syntax.kind, plan.chess960, syntax.delimiter, syntax.fen_column,
             static_cast<std::uint32_t>(plan.tags.size())};
  view.column_count = static_cast<std::uint32_t>(plan.columns.size());

  Arena& arena = space.plan;
  char* words = nullptr;
  arena.lay_out([&] {
    arena.take(words, word_bytes);
    arena.take(grammar.tag_names, grammar.tag_count);
    arena.take(grammar.tag_columns, syntax.tag_columns.size());
    arena.take(view.rules, 1);
    arena.take(rules.shares, shares.size());
    arena.take(rules.patterns, rules.pattern_count);
    for (const auto& [test, steps] : copies) arena.take(test->steps, steps.size());
    arena.take(view.cell_starts, order.cell_starts.size());
    arena.take(view.row_lines, order.row_lines.size());
    arena.take(view.columns, view.column_count);
    arena.take(view.stores, view.column_count);
  });
  const auto on_device = [&](std::string_view word) { return arena.put(word, words); };
  view.source = on_device(order.source);
  *arena.twin(view.rules) = rules;
  std::transform(shares.begin(), shares.end(), arena.twin(rules.shares),
                 [&](const SplitShare& share) {
                   return SplitShare{on_device(share.name), share.end};
                 });
  std::copy_n(plan.rules.patterns, rules.pattern_count, arena.twin(rules.patterns));
  for (const auto& [test, steps] : copies) {
    FilterStep* copy = arena.twin(test->steps);
    for (FilterStep step : steps) {
      step.constant.text = on_device(step.constant.text);
      *copy++ = step;
    }
  }
  std::transform(plan.tags.begin(), plan.tags.end(), arena.twin(grammar.tag_names), on_device);
  std::copy(syntax.tag_columns.begin(), syntax.tag_columns.end(), arena.twin(grammar.tag_columns));
  std::copy(order.cell_starts.begin(), order.cell_starts.end(), arena.twin(view.cell_starts));
  std::copy(order.row_lines.begin(), order.row_lines.end(), arena.twin(view.row_lines));
  Column* column = arena.twin(view.columns);
  for (const auto& [subject, type, widest, key] : plan.columns) {
    *column++ = {subject, type, on_device(key)};
    view.column_stream_count += holds_characters(type);
  }
  arena.upload();

  if (plan.separator) view.column_stream_count = 1;
  view.separator = plan.separator.value_or(' ');
  view.depth = plan.suite.value_or(plain::SuiteDepth{});
  view.room_bytes = plan.test_room;
  view.game_keys = plan.game_keys;
  view.each_side = plan.winnability != WinnabilityMode::kOff;
  return tests;
}

char* lay_out_records(const StreamOrder& order, Workspace& space, View& view) {
  const StreamPlan& plan = order.plan;
  const bool games = plain::holds_games(view.grammar.kind);
  const std::size_t size = order.text.size();
  std::size_t stretches = size / (games ? kShortGame : kShortLine) + 2;
  if (view.cell_starts) {
    stretches = order.row_lines.size() - 1;
    view.cells_per_row = (order.cell_starts.size() - 1) / stretches;
  }
  const std::size_t tiles = size / kTileBytes + 1;
  view.bytes_per_ply =
      view.grammar.kind == plain::Kind::kPacked ? plain::kPackedMoveBytes : kShortestMove;
  const std::size_t plies = games ? size / view.bytes_per_ply + 1 : 0;
  const std::size_t matches = plan.reaches.count > 0 ? stretches : 0;
  view.most_stretches = static_cast<std::uint32_t>(stretches);
  view.per_ply = games && plan.per_ply;

  space.totals.lay_out([&] {
    space.totals.take(view.totals, 1);
    space.totals.take(view.column_stream_starts, view.column_stream_count + 1);
  });
  view.scratch_bytes = scratch_to_add_up(std::max(tiles, stretches + 1));
  Arena& records = space.records;
  char* text = nullptr;
  records.lay_out([&] {
    records.take(text, size + 2 * kTileBytes);
    records.take(view.scratch, view.scratch_bytes);
    records.take(view.tiles, tiles);
    records.take(view.ends_before, tiles);
    records.take(view.stretches, stretches + 1);
    records.take(view.first_rows, stretches + 1);
    records.take(view.positions, stretches);
    records.take(view.tags, stretches * view.grammar.tag_count);
    records.take(view.games, games ? stretches : 0);
    records.take(view.cases, plan.suite ? stretches : 0);
    records.take(view.matched_at, matches);
    records.take(view.match_rooms, matches * view.room_bytes);
    records.take(view.tokens, plies);
    records.take(view.trail, plies);
    records.take(view.moves, plan.per_ply ? plies : 0);
    records.take(view.annotations, plan.annotations ? plies : 0);
    for (const int notation : {0, 1})
      records.take(view.main_lines[notation],
                   plan.main_lines[notation] ? plies * kMoveAndSpace : 0);
  });
  view.text = {text, size};
  return text;
}

void lay_out_rows(const StreamPlan& plan, Workspace& space, View& view) {
  const std::size_t count = view.row_count + 1;
  view.scratch_bytes = scratch_to_add_up(count * std::max(view.column_stream_count, 1U));
  Arena& rows = space.rows;
  rows.lay_out([&] {
    rows.take(view.scratch, view.scratch_bytes);
    for_each_row_array(plan, view.gap_count > 0, view,
                       [&](auto*& array, bool wanted) { rows.take(array, wanted ? count : 0); });
    rows.take(view.keeps_a_row, view.per_ply && has_tests(plan) ? view.stretch_count : 0);
    rows.take(view.rooms, count * view.room_bytes);
    rows.take(view.pieces, count * view.column_stream_count);
  });
}

Growth growth_of(const StreamPlan& plan, bool of_games) {
  const std::size_t output = longest_row(plan);
  const std::size_t for_host = output + (plan.unique ? sizeof(RowKey) + sizeof(Counts) : 0) +
                               (searches(plan) ? sizeof(Position) + sizeof(Decision) : 0);
  std::size_t row = for_host + plan.test_room +
                    sizeof(std::uint64_t) * (plan.separator ? 1 : plan.columns.size());
  View several_rows{.row_count = 1};
  for_each_row_array(plan, true, several_rows,
                     [&](auto*& array, bool wanted) { row += wanted ? sizeof *array : 0; });

  const std::size_t stretch = sizeof(Stretch) + 2 * sizeof(std::uint64_t) + sizeof(Position) +
                              std::max(sizeof(Game), sizeof(Case)) +
                              plan.tags.size() * sizeof(std::string_view) +
                              (plan.reaches.count > 0 ? sizeof(std::int16_t) + plan.test_room : 0);
  const std::size_t line_text = (plan.main_lines[0] + plan.main_lines[1]) * kMoveAndSpace;
  const std::size_t ply = sizeof(MoveToken) + sizeof(Position) + (plan.per_ply ? sizeof(Move) : 0) +
                          (plan.annotations ? sizeof(Annotation) : 0) + 2 * line_text;
  const std::size_t bytes_per_row = of_games && plan.per_ply ? kShortestMove
                                    : plan.suite ? kShortLine / (plain::kDeepestSuite + 1)
                                    : of_games   ? kShortGame
                                                 : kShortLine;
  const std::size_t records =
      of_games ? stretch / kShortGame + ply / kShortestMove : stretch / kShortLine;
  return {Arena::roomy(4 + records + row / bytes_per_row),
          Arena::roomy(3 + line_text / kShortestMove + for_host / bytes_per_row)};
}

}  // namespace gridmate::cuda::stream
