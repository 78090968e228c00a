#pragma once

// The labels of rows, the rulings on games, and their sums.

#include "core/replay.hpp"
#include "core/winnability/quick.hpp"
#include "cuda/stream/row.cuh"
#include "cuda/stream/steps.cuh"

namespace gridmate::cuda::stream {
namespace {

using winnability::Verdicts;

__global__ void label_positions(View view) {
  const std::uint32_t number = thread_index();
  if (number >= view.row_count) return;
  const auto has_begun = [&](std::uint32_t stretch) { return view.first_rows[stretch] <= number; };
  view.stretch_of[number] = view.row_count == view.stretch_count
                                ? number
                                : count_early(view.stretch_count, has_begun) - 1;
  const Row row(view, number);
  if (row.is_in_gap() || !view.labels) return;
  const int occurred = view.games ? occurrences(row.trail(), static_cast<int>(row.ply())) : 1;
  view.labels[number] = label(row.position(), occurred);
}

__device__ void settle(const View& view, std::uint32_t row, Verdicts verdicts) {
  view.verdicts[row] = verdicts;
  if (verdicts.dead()) winnability::mark_dead(view.labels[row]);
}

/// The few rows that need a proof are listed, so that they fill the lanes of the next kernel.
__global__ void screen_positions(View view) {
  const std::uint32_t number = thread_index();
  if (number >= view.row_count) return;
  const Row row(view, number);
  if (row.is_in_gap()) return;
  const Screening screening = winnability::screen(row.position().board);
  if (winnability::needs_proof(screening)) {
    view.doubtful[atomicAdd(&view.totals->doubtful, 1)] = number;
  } else {
    settle(view, number, winnability::screened_verdicts(screening, row.position().turn));
  }
}

__device__ __noinline__ Verdicts prove(const Position& position) {
  return winnability::quick_verdicts(position, winnability::screen(position.board));
}

__global__ void prove_positions(View view) {
  if (thread_index() >= view.totals->doubtful) return;
  const std::uint32_t number = view.doubtful[thread_index()];
  settle(view, number, prove(Row(view, number).position()));
}

__device__ std::uint32_t last_row(const View& view, std::uint32_t stretch) {
  return view.first_rows[stretch + 1] - 1;
}

__device__ bool is_outside_gaps(const View& view, std::uint32_t stretch) {
  return stretch < view.stretch_count && !Row(view, last_row(view, stretch), stretch).is_in_gap();
}

__global__ void backdate_dead_games(View view) {
  const std::uint32_t stretch = thread_index();
  if (!is_outside_gaps(view, stretch) || !view.verdicts[last_row(view, stretch)].dead()) return;
  winnability::backdate_dead_game(view.games[stretch].replay, view.trail + view.first_ply(stretch),
                                  [](const Position& position) { return prove(position).dead(); });
}

__global__ void rule_on_games(View view) {
  const std::uint32_t stretch = thread_index();
  if (!is_outside_gaps(view, stretch)) return;
  const std::uint32_t last = last_row(view, stretch);
  Game& game = view.games[stretch];
  game.ending = ending_of(view.labels[last], game.statement);
  game.audit =
      audit_of(game.replay, game.statement, view.verdicts ? &view.verdicts[last] : nullptr);
}

/// The whole warp must make this call.
__device__ void add_to(StreamTally::Sum& sum, StreamTally::Sum own) {
  own = warp_sum(own);
  if (lane_index() == 0 && own != 0) atomicAdd(&sum, own);
}

__global__ void trace_games(View view) {
  const std::uint32_t stretch = thread_index();
  if (!is_outside_gaps(view, stretch)) return;
  Game& game = view.games[stretch];
  game.trace = trace_game(view.positions[stretch], view.tokens + view.first_ply(stretch),
                          game.length, view.rules->sought);
}

/// `room` takes the characters of a cell that has none yet.
__device__ Term term_of(const Cell& cell, Type type, char* room) {
  if (cell.kind == Cell::kNull) return {};
  if (cell.kind == Cell::kWord || cell.kind == Cell::kText) return Term::words(cell.text);
  if (type == Type::kUint) return Term::whole(cell.number);
  if (cell.kind == Cell::kNumber)
    return Term::of(type == Type::kReal ? cell.real() : static_cast<double>(cell.number));
  Pen pen{room};
  spell(pen, cell, type);
  return Term::words(text_between(room, pen.at));
}

__global__ void filter_rows(View view) {
  const std::uint32_t number = thread_index();
  const Row row(view, min(number, view.row_count - 1));
  const bool exists = number < view.row_count && !row.is_in_gap();
  Term stack[kDeepestFilter];
  char rooms[kMostFilterColumns][kMaxFenLength];
  const bool kept =
      exists &&
      passes(view.filter, view.filter + view.filter_size, stack, [&](const FilterStep& step) {
        return term_of(row.cell(step.subject), step.type, rooms[step.detail]);
      });
  if (number < view.row_count) view.kept[number] = kept;
  if (kept) view.keeps_a_row[view.stretch_of[number]] = 1;
  add_to(view.totals->tally.dropped_rows, exists && !kept);
}

/// Adds 1 to the sum at `place`, unless that is negative. The whole warp must make this call.
__device__ void count_at(StreamTally::Sum* sums, int place) {
  const unsigned alike = __match_any_sync(kAllLanes, place);
  if (place >= 0 && lane_index() == __ffs(alike) - 1) atomicAdd(&sums[place], __popc(alike));
}

__global__ void tally_labels(View view) {
  const std::uint32_t stretch = thread_index();
  const bool exists = is_outside_gaps(view, stretch);
  const bool counts = exists && (!view.kept || view.keeps_a_row[stretch]);
  const int own = counts ? static_cast<int>(view.labels[last_row(view, stretch)].outcome) : -1;
  StreamTally& tally = view.totals->tally;
  count_at(tally.outcomes.data(), own);
  if (view.games) {
    const auto place = [](std::string_view word) {
      return word.empty() ? -1 : static_cast<int>(place_of_verdict(word));
    };
    count_at(tally.verdicts.data(), counts ? place(view.games[stretch].ending) : -1);
    count_at(tally.verdicts.data(), counts ? place(view.games[stretch].audit) : -1);
    add_to(tally.plies, counts ? view.games[stretch].length : 0);
  }
  for (std::uint32_t tag = 0; tag < min(view.grammar.tag_count, 64U); ++tag) {
    const bool has =
        exists && view.tags[std::size_t{stretch} * view.grammar.tag_count + tag].data();
    if (__any_sync(kAllLanes, has) && lane_index() == 0) atomicOr(&tally.tags_seen, 1ULL << tag);
  }
}

__global__ void tally_cases(View view) {
  const std::uint32_t stretch = thread_index();
  const Case item = is_outside_gaps(view, stretch) ? view.cases[stretch] : Case{};
  StreamTally::Sum nodes = 0;
  for (int depth = 0; depth <= plain::kDeepestSuite; ++depth) {
    if (item.wanted.wants(depth)) nodes += item.nodes[depth];
  }
  StreamTally& tally = view.totals->tally;
  add_to(tally.cases, __popc(item.wanted.depths));
  add_to(tally.matches, __popc(item.wanted.stated));
  add_to(tally.nodes, nodes);
}

}  // namespace

void label_rows(const View& view, const Stream& stream) {
  launch(label_positions, view.row_count, kRowBlock, stream, view);
  if (view.verdicts) {
    launch(screen_positions, view.row_count, kRowBlock, stream, view);
    launch(prove_positions, view.row_count, kGameBlock, stream, view);
    if (view.games) launch(backdate_dead_games, view.stretch_count, kGameBlock, stream, view);
  }
  if (view.games) launch(rule_on_games, view.stretch_count, kGameBlock, stream, view);
  if (view.games && view.traces) launch(trace_games, view.stretch_count, kGameBlock, stream, view);
  if (view.kept) {
    zero_async(view.keeps_a_row, view.stretch_count, stream);
    launch(filter_rows, view.row_count, kRowBlock, stream, view);
  }
  launch(view.cases ? tally_cases : tally_labels, view.stretch_count, kRowBlock, stream, view);
}

}  // namespace gridmate::cuda::stream
