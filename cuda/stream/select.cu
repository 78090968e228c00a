// Dropping rows, by tests and as repeats, and closing up those that are left.

#include "core/winnability/quick.hpp"
#include "cuda/stream/add_up.cuh"
#include "cuda/stream/row.cuh"
#include "cuda/stream/steps.cuh"

namespace gridmate::cuda::stream {
namespace {

/// A proof takes more room than a thread has here, so the host gets the games that need one.
__global__ void find_matches(const __grid_constant__ View view) {
  const std::uint32_t stretch = thread_index();
  if (!view.is_plain(stretch)) return;
  const auto is_dead = [&](const Position& position) {
    const Screening screening = winnability::screen(position.board);
    if (winnability::needs_proof(screening, false)) view.stretches[stretch].declined = true;
    return winnability::screened_verdicts(screening, position.turn).dead();
  };
  Position* const trail =
      view.games ? view.trail + view.first_ply(stretch) : view.positions + stretch;
  const auto tokens = view.games ? view.tokens_of(stretch) : std::span<const MoveToken>();
  char* const room = view.match_rooms + std::size_t{stretch} * view.room_bytes;
  PlyRow row(Row(view, stretch), view.games ? Scope::kGame : Scope::kPosition, tokens.size(), trail,
             is_dead);
  Match match;
  watch_game(view.positions[stretch], tokens, trail, [&](std::uint32_t ply, Move move) {
    return row.settles(match, view.reaches, ply, move, room);
  });
  view.matched_at[stretch] = static_cast<std::int16_t>(match.ply);
  if (!view.games) return;
  Game& game = view.games[stretch];
  game.length = view.reaches.plies_needed(match.ply, game.length);
}

__global__ void apply_test(const __grid_constant__ View view, FilterSteps test) {
  const std::uint32_t number = thread_index();
  if (number >= view.row_count || !view.kept[number]) return;
  const Row row(view, number);
  view.kept[number] = row_passes(test, row, view.rooms + std::size_t{number} * view.room_bytes);
  if (view.keeps_a_row && view.kept[number]) view.keeps_a_row[row.stretch()] = 1;
}

/// A game has one key, which its last row stands for.
__device__ std::uint32_t row_with_key(const View& view, KeyKind kind, std::uint32_t number) {
  return kind == KeyKind::kGame ? view.last_row(Row(view, number).stretch()) : number;
}

__global__ void mark_kept(View view, KeyKind kind) {
  const std::uint32_t number = thread_index();
  if (number > view.row_count) return;
  view.places[number] =
      number < view.row_count && view.kept[number] && row_with_key(view, kind, number) == number;
}

__device__ bool has_place(const View& view, std::uint32_t number) {
  return number < view.row_count && view.places[number] != view.places[number + 1];
}

__global__ void write_keys(View view, KeyKind kind) {
  const std::uint32_t number = thread_index();
  if (number == 0) view.totals->kept = view.places[view.row_count];
  if (!has_place(view, number)) return;
  const Row row(view, number);
  view.keys[view.places[number]] = key_of(kind, row, row.record());
}

__global__ void drop_repeats(View view, KeyKind kind, const std::uint8_t* flags) {
  const std::uint32_t number = thread_index();
  if (number >= view.row_count || !view.kept[number]) return;
  view.kept[number] = flags[view.places[row_with_key(view, kind, number)]];
}

__global__ void list_kept(View view) {
  const std::uint32_t number = thread_index();
  if (has_place(view, number)) view.kept_rows[view.places[number]] = number;
}

void find_places(const View& view, KeyKind kind, const Stream& stream) {
  launch(mark_kept, view.row_count + 1, kRowBlock, stream, view, kind);
  add_up(view.places, view.row_count + 1, view, stream);
}

}  // namespace

void match_games(const View& view, const Stream& stream) {
  launch(find_matches, view.most_stretches, kGameBlock, stream, view);
}

void test_rows(const View& view, FilterSteps test, const Stream& stream) {
  if (view.keeps_a_row) zero_async(view.keeps_a_row, view.stretch_count, stream);
  launch(apply_test, view.row_count, kRowBlock, stream, view, test);
}

void make_keys(const View& view, KeyKind kind, const Stream& stream) {
  find_places(view, kind, stream);
  launch(write_keys, view.row_count, kRowBlock, stream, view, kind);
}

void keep_firsts(const View& view, KeyKind kind, const std::uint8_t* flags, const Stream& stream) {
  launch(drop_repeats, view.row_count, kRowBlock, stream, view, kind, flags);
}

void place_kept_rows(const View& view, const Stream& stream) {
  find_places(view, KeyKind::kPosition, stream);
  launch(list_kept, view.row_count, kRowBlock, stream, view);
}

}  // namespace gridmate::cuda::stream
