// The labels of rows, the rulings on games, and their sums.

#include "core/rules/replay.hpp"
#include "cuda/stream/row.cuh"
#include "cuda/stream/steps.cuh"

namespace gridmate::cuda::stream {
namespace {

__global__ void label_positions(View view) {
  const std::uint32_t number = thread_index();
  if (number >= view.row_count) return;
  const auto has_begun = [&](std::uint32_t stretch) { return view.first_rows[stretch] <= number; };
  if (view.stretch_of) view.stretch_of[number] = count_early(view.stretch_count, has_begun) - 1;
  const Row row(view, number);
  const bool exists =
      !view.is_in_gap(row.stretch()) && (!view.games || row.ply() <= row.replay().plies);
  view.kept[number] = exists;
  if (!exists || !view.labels) return;
  const int occurred = view.games ? occurrences(row.trail(), static_cast<int>(row.ply())) : 1;
  view.labels[number] = label(row.position(), occurred);
}

__global__ void find_game_keys(const __grid_constant__ View view) {
  const std::uint32_t stretch = thread_index();
  if (stretch >= view.stretch_count || view.is_in_gap(stretch)) return;
  view.games[stretch].key = key_of_game(view.positions[stretch], view.tokens_of(stretch));
}

__global__ void spell_main_lines(const __grid_constant__ View view, int notation) {
  const std::uint32_t stretch = thread_index();
  if (stretch >= view.stretch_count || view.is_in_gap(stretch)) return;
  view.games[stretch].line_sizes[notation] =
      main_line_in(view.main_line_of(stretch, notation), static_cast<Notation>(notation),
                   view.positions[stretch], view.tokens_of(stretch))
          .size();
}

__global__ void word_rulings(View view) {
  const std::uint32_t stretch = thread_index();
  if (!view.keeps(stretch)) return;
  const std::uint32_t last = view.last_row(stretch);
  Game& game = view.games[stretch];
  game.ruling = rule_on(game.replay, game.statement, view.labels[last], view.verdicts[last]);
}

/// The whole warp must make this call.
__device__ void add_to(StreamTally::Sum& sum, StreamTally::Sum own) {
  own = warp_sum(own);
  if (lane_index() == 0 && own != 0) atomicAdd(&sum, own);
}

/// Adds 1 to the sum at `place`, unless that is negative. The whole warp must make this call.
__device__ void count_at(StreamTally::Sum* sums, int place) {
  const unsigned alike = __match_any_sync(kAllLanes, place);
  if (place >= 0 && lane_index() == __ffs(alike) - 1) atomicAdd(&sums[place], __popc(alike));
}

__global__ void tally_labels(View view) {
  const std::uint32_t stretch = thread_index();
  const bool exists = stretch < view.stretch_count && !view.is_in_gap(stretch);
  const bool counts = view.keeps(stretch);
  StreamTally& tally = view.totals->tally;
  if (view.games) add_to(tally.plies, counts ? view.games[stretch].length : 0);
  if (view.verdicts) {
    count_at(tally.outcomes.data(),
             counts ? static_cast<int>(view.labels[view.last_row(stretch)].outcome) : -1);
  }
  if (view.verdicts && view.games) {
    const auto place = [](std::string_view word) {
      return word.empty() ? -1 : static_cast<int>(place_of_verdict(word));
    };
    count_at(tally.verdicts.data(), counts ? place(view.games[stretch].ruling.ending) : -1);
    count_at(tally.verdicts.data(), counts ? place(view.games[stretch].ruling.audit) : -1);
  }
  for (std::uint32_t tag = 0; tag < min(view.grammar.tag_count, 64U); ++tag) {
    const bool has =
        exists && view.tags[std::size_t{stretch} * view.grammar.tag_count + tag].data();
    if (__any_sync(kAllLanes, has) && lane_index() == 0) atomicOr(&tally.tags_seen, 1ULL << tag);
  }
}

__global__ void tally_cases(View view) {
  const std::uint32_t stretch = thread_index();
  const Case item = view.keeps(stretch) ? view.cases[stretch] : Case{};
  StreamTally::Sum nodes = 0;
  for (int depth = 0; depth <= plain::kDeepestSuite; ++depth) {
    if (item.wanted.wants(depth)) nodes += item.nodes[depth];
  }
  StreamTally& tally = view.totals->tally;
  add_to(tally.cases, __popc(item.wanted.depths));
  add_to(tally.matches, __popc(item.wanted.stated));
  add_to(tally.nodes, nodes);
}

/// Totals::listed starts above all rows, and falls to the first that it finds.
__global__ void tally_missing_tables(View view) {
  const std::uint32_t number = thread_index();
  const bool lacks = number < view.row_count && view.kept[number] &&
                     view.wdl[number] == Wdl::kUnknown &&
                     may_be_in_tablebase(Row(view, number).position().board);
  if (lacks) atomicMin(&view.totals->listed, number);
  add_to(view.totals->tally.without_table, lacks);
}

__global__ void note_missing_table(View view) {
  StreamTally& tally = view.totals->tally;
  if (tally.without_table == 0) return;
  const Row first(view, view.totals->listed);
  tally.line_without_table = first.line();
  tally.first_without_table = first.position();
}

}  // namespace

void label_rows(const View& view, const Stream& stream) {
  launch(label_positions, view.row_count, kRowBlock, stream, view);
  if (!view.games) return;
  if (view.game_keys) launch(find_game_keys, view.stretch_count, kGameBlock, stream, view);
  for (const int notation : {0, 1}) {
    if (view.main_lines[notation])
      launch(spell_main_lines, view.stretch_count, kGameBlock, stream, view, notation);
  }
}

void rule_on_games(const View& view, const Stream& stream) {
  launch(word_rulings, view.stretch_count, kGameBlock, stream, view);
}

void tally_rows(const View& view, const Stream& stream) {
  launch(view.cases ? tally_cases : tally_labels, view.stretch_count, kRowBlock, stream, view);
  if (!view.wdl) return;
  fill_async(&view.totals->listed, 1, 0xff, stream);
  launch(tally_missing_tables, view.row_count, kRowBlock, stream, view);
  launch(note_missing_table, 1, 1, stream, view);
}

}  // namespace gridmate::cuda::stream
