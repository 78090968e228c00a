// A thread a kept row, twice: first to measure it, and once the sizes are added up, to write it.

#include "core/rows/line.hpp"
#include "core/text/safety.hpp"
#include "cuda/stream/add_up.cuh"
#include "cuda/stream/row.cuh"
#include "cuda/stream/steps.cuh"

namespace gridmate::cuda::stream {
namespace {

/// A record whose text would need other escapes than these has been declined.
template <class Out>
__device__ void spell_escaped(Out& out, std::string_view text, char separator) {
  if (separator != kJsonLines) return spell_delimited(out, text, is_formula(text), separator);
  for (const char c : text) {
    out.put_if(c == '"' || c == '\\', '\\');
    out.put(c);
  }
}

template <class Out>
__device__ void spell_line(Out& out, const View& view, const Row& row) {
  LineSpeller line(out, view.separator);
  for (std::uint32_t number = 0; number < view.column_count; ++number) {
    const Column& column = view.columns[number];
    const Cell cell = row.cell(column.subject);
    line.add(column.key, column.type, cell.kind == Cell::kNull, [&](char between) {
      if (cell.kind == Cell::kText) return spell_escaped(out, cell.text, view.separator);
      spell(out, cell, column.type, between);
    });
  }
  line.finish();
}

/// The bytes that are left for the host's lines before a stretch.
__device__ std::uint64_t holes_before(const View& view, std::uint32_t stretch) {
  const std::uint32_t gaps = view.gaps_before(stretch);
  return gaps > 0 ? view.holes[gaps - 1] : 0;
}

__global__ void measure_lines(const __grid_constant__ View view) {
  const std::uint32_t place = thread_index();
  if (place > view.row_count) return;
  Ruler ruler;
  if (place < view.place_of(view.row_count))
    spell_line(ruler, view, Row(view, view.kept_row(place)));
  view.pieces[place] = ruler.size;
}

__global__ void write_lines(const __grid_constant__ View view) {
  const std::uint32_t place = thread_index();
  if (place >= view.totals->kept) return;
  const Row row(view, view.kept_row(place));
  Pen pen{view.lines + view.pieces[place] + holes_before(view, row.stretch())};
  spell_line(pen, view, row);
}

/// Calls `visit(column, cell, column_stream)` for each cell of this thread's row. Past the last
/// row, they are nulls. `column_stream` is where the pieces of a text column begin.
template <class Visit>
__device__ void for_each_cell(const View& view, Visit visit) {
  const bool exists = thread_index() < view.place_of(view.row_count);
  const Row row(view, exists ? view.kept_row(thread_index()) : 0);
  std::uint64_t* column_stream = view.pieces;
  for (std::uint32_t number = 0; number < view.column_count; ++number) {
    const Column& column = view.columns[number];
    visit(number, exists ? row.cell(column.subject) : Cell{}, column_stream);
    if (holds_characters(column.type)) column_stream += view.row_count + 1;
  }
}

__global__ void measure_columns(const __grid_constant__ View view) {
  if (thread_index() > view.row_count) return;
  for_each_cell(view, [&](std::uint32_t column, const Cell& cell, std::uint64_t* column_stream) {
    const Type type = view.columns[column].type;
    if (!holds_characters(type)) return;
    Ruler ruler;
    if (cell.kind != Cell::kNull) spell(ruler, cell, type);
    column_stream[thread_index()] = ruler.size;
  });
}

__global__ void write_columns(const __grid_constant__ View view) {
  const std::uint32_t rows = view.totals->kept;
  const std::uint32_t row = thread_index();
  const auto write_bits = [&](std::uint32_t* words, bool bit) {
    const unsigned word = __ballot_sync(kAllLanes, bit);
    if (lane_index() == 0 && row < rows) words[row / kWarpSize] = word;
  };
  for_each_cell(
      view, [&](std::uint32_t column, const Cell& cell, const std::uint64_t* column_stream) {
        const Type type = view.columns[column].type;
        const ColumnStore store = view.stores[column];
        write_bits(store.validity, cell.kind != Cell::kNull);
        if (type == Type::kBool) {
          write_bits(reinterpret_cast<std::uint32_t*>(store.values), cell.number != 0);
        } else if (!holds_characters(type) && row < rows) {
          reinterpret_cast<std::int64_t*>(store.values)[row] =
              type == Type::kReal ? __double_as_longlong(cell.real()) : cell.number;
        } else if (holds_characters(type) && row <= rows) {
          store.offsets[row] = static_cast<std::int32_t>(column_stream[row] - column_stream[0]);
          Pen pen{store.values + store.offsets[row]};
          if (cell.kind != Cell::kNull) spell(pen, cell, type);
        }
      });
}

__global__ void note_column_streams(View view) {
  const std::size_t column_stream = thread_index();
  if (column_stream == 0) view.totals->kept = view.place_of(view.row_count);
  if (column_stream > view.column_stream_count) return;
  view.column_stream_starts[column_stream] =
      column_stream == 0 ? 0 : view.pieces[column_stream * (view.row_count + 1) - 1];
}

__global__ void note_stretch_starts(View view, bool lines) {
  const std::uint32_t stretch = thread_index();
  if (stretch > view.stretch_count) return;
  const std::uint32_t place = view.place_of(view.first_rows[stretch]);
  view.stretch_starts[stretch] = lines ? view.pieces[place] + holes_before(view, stretch) : place;
}

}  // namespace

void measure_rows(const View& view, bool lines, const Stream& stream) {
  const std::size_t pieces = view.row_count + 1;
  if (view.column_stream_count > 0) {
    launch(lines ? measure_lines : measure_columns, pieces, kRowBlock, stream, view);
    add_up(view.pieces, pieces * view.column_stream_count, view, stream);
  }
  launch(note_column_streams, view.column_stream_count + 1, kWarpSize, stream, view);
}

void spell_rows(const View& view, std::uint32_t kept, bool lines, const Stream& stream) {
  if (view.column_count > 0)
    launch(lines ? write_lines : write_columns, kept + 1, kRowBlock, stream, view);
  if (view.stretch_starts)
    launch(note_stretch_starts, view.stretch_count + 1, kRowBlock, stream, view, lines);
}

}  // namespace gridmate::cuda::stream
