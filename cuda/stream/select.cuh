#pragma once

// Dropping rows, by tests and as repeats, and closing up those that are left.

#include "cuda/stream/add_up.cuh"
#include "cuda/stream/row.cuh"
#include "cuda/stream/steps.cuh"

namespace gridmate::cuda::stream {
namespace {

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

__global__ void apply_test(const __grid_constant__ View view, Test test) {
  const std::uint32_t number = thread_index();
  if (number >= view.row_count || !view.kept[number]) return;
  const Row row(view, number);
  char* const rooms = view.rooms + std::size_t{number} * view.room_bytes;
  Term* const stack = reinterpret_cast<Term*>(rooms);
  view.kept[number] =
      passes(test.steps, test.steps + test.size, stack, [&](const FilterStep& step) {
        return term_of(row.cell(step.subject), step.type, rooms + step.detail);
      });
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

void test_rows(const View& view, Test test, const Stream& stream) {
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
