// Cuts a text where records are likely to start, and gives the pieces their rows.

#include "cuda/stream/add_up.cuh"
#include "cuda/stream/steps.cuh"

namespace gridmate::cuda::stream {
namespace {

/// A bit for each byte of `word` that is `c`.
__device__ unsigned matches(unsigned word, char c) {
  const unsigned others = word ^ 0x01010101U * c;
  const unsigned zeros = ~(((others & 0x7f7f7f7f) + 0x7f7f7f7f) | others) & 0x80808080;
  return zeros * 0x00204081 >> 28;
}

__device__ std::uint64_t matches(uint4 words, char c) {
  return matches(words.x, c) | matches(words.y, c) << 4 | matches(words.z, c) << 8 |
         matches(words.w, c) << 12;
}

__global__ void mark_tiles(View view) {
  const std::uint32_t tile = thread_index();
  const auto size = static_cast<std::uint32_t>(view.text.size());
  const std::uint32_t start = tile * kTileBytes;
  if (start > size) return;
  const char* const text = view.text.data();
  std::uint64_t line_ends = 0;
  std::uint64_t returns = 0;
#pragma unroll
  for (unsigned at = 0; at < kTileBytes; at += sizeof(uint4)) {
    const uint4 words = *reinterpret_cast<const uint4*>(text + start + at);
    line_ends |= matches(words, '\n') << at;
    returns |= matches(words, '\r') << at;
  }
  const std::uint64_t within = size - start < kTileBytes ? bit(size - start) - 1 : kAllSquares;
  line_ends &= within;
  const std::uint64_t next_ends = line_ends >> 1 | std::uint64_t{text[start + kTileBytes] == '\n'}
                                                       << 63;
  if (returns & within & ~next_ends) view.totals->lone_returns = 1;

  std::uint64_t stretch_ends = line_ends;
  if (view.grammar.kind == plain::Kind::kPgn) {
    for (const int at : Squares(line_ends)) {
      const std::uint32_t next = start + at + 1;
      if (next < size && !plain::may_open_game(text, next)) stretch_ends ^= bit(at);
    }
  }
  view.tiles[tile] = {line_ends, stretch_ends};
  view.ends_before[tile] = std::uint64_t(popcount(line_ends)) << 32 | popcount(stretch_ends);
}

__global__ void list_stretches(View view) {
  const std::uint32_t tile = thread_index();
  const std::uint32_t start = tile * kTileBytes;
  if (start >= view.text.size()) return;
  if (tile == 0) view.stretches[0] = {};
  const Tile ends = view.tiles[tile];
  const auto lines_before = static_cast<std::uint32_t>(view.ends_before[tile] >> 32);
  auto stretch = static_cast<std::uint32_t>(view.ends_before[tile]);
  for (const int at : Squares(ends.stretch_ends)) {
    const Stretch next{start + at + 1, lines_before + popcount(ends.line_ends << (63 - at))};
    if (++stretch < view.most_stretches) view.stretches[stretch] = next;
    if (next.offset == view.text.size()) {
      view.totals->stretches = min(stretch, view.most_stretches);
      view.totals->lines = next.line;
      view.stretches[view.totals->stretches] = next;
    }
  }
}

__global__ void list_rows_of_cells(View view) {
  const std::uint32_t row = thread_index();
  if (row > view.most_stretches) return;
  view.stretches[row] = {view.cells_of(row).offset(), view.row_lines[row]};
  if (row < view.most_stretches) return;
  view.totals->stretches = row;
  view.totals->lines = view.row_lines[row];
}

__global__ void count_rows(View view) {
  const std::uint32_t stretch = thread_index();
  if (stretch > view.most_stretches) return;
  const bool plain = view.is_plain(stretch);
  if (!plain && stretch < view.totals->stretches) atomicAdd(&view.totals->declined, 1);
  view.first_rows[stretch] = !plain         ? 1
                             : view.cases   ? __popc(view.cases[stretch].wanted.depths)
                             : view.per_ply ? view.games[stretch].length + 1
                                            : 1;
}

__global__ void note_first_rows(View view) {
  const std::uint32_t stretch = thread_index();
  if (stretch > view.totals->stretches) return;
  view.stretches[stretch].first_row = view.first_rows[stretch];
  if (stretch == view.totals->stretches) view.totals->rows = view.first_rows[stretch];
}

}  // namespace

void find_stretches(const View& view, const Stream& stream) {
  if (view.cell_starts)
    return launch(list_rows_of_cells, view.most_stretches + 1, kRowBlock, stream, view);
  launch(mark_tiles, view.tile_count(), kRowBlock, stream, view);
  add_up(view.ends_before, view.tile_count(), view, stream);
  launch(list_stretches, view.tile_count(), kRowBlock, stream, view);
}

void number_rows(const View& view, const Stream& stream) {
  launch(count_rows, view.most_stretches + 1, kRowBlock, stream, view);
  add_up(view.first_rows, view.most_stretches + 1, view, stream);
  launch(note_first_rows, view.most_stretches + 1, kRowBlock, stream, view);
}

}  // namespace gridmate::cuda::stream
