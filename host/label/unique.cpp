#include "host/label/unique.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "host/label/columns.hpp"

namespace gridmate::jobs {
namespace {

constexpr std::size_t kFirstSlots = 1024;

std::size_t bytes_of(const formats::Column& column) {
  return sizeof column + column.values().size() + column.offsets().size() * sizeof(std::int32_t) +
         column.size() / 4;
}

}  // namespace

UniqueRows::UniqueRows(const formats::Schema& schema, std::size_t memory)
    : count_column_(std::ranges::find(schema, kCountColumn, &formats::Field::name) -
                    schema.begin()),
      memory_(memory),
      slots_(kFirstSlots) {}

void UniqueRows::drop_repeats(LabelledBatch& batch) {
  std::size_t kept = 0;
  for (const Row row : batch.rows) {
    if (row.slot == Row::kNoSlot) {
      entries_.push_back({});
    } else if (!is_new(batch.positions[row.slot])) {
      continue;
    }
    batch.rows[kept++] = row;
  }
  batch.rows.resize(kept);
  charge(kept * sizeof(Entry));
}

void UniqueRows::keep(const formats::Table& table) {
  if (table.row_count() == 0) return;
  for (const formats::Column& column : table.columns()) charge(bytes_of(column));
  tables_.push_back(table);  // a copy has no spare room
}

std::vector<formats::Table> UniqueRows::finish() {
  auto entry = entries_.begin();
  for (formats::Table& table : tables_) {
    formats::Column counts(Type::kInt);
    for (std::size_t row = 0; row < table.row_count(); ++row, ++entry) {
      if (entry->count == 0) {
        counts.append_null();
      } else {
        counts.append_int(entry->count);
      }
    }
    table[count_column_] = std::move(counts);
  }
  return std::move(tables_);
}

bool UniqueRows::is_new(const Position& position) {
  if (2 * entries_.size() >= slots_.size()) grow();
  const bool black_to_move = position.turn == Color::kBlack;
  std::uint32_t& slot = slot_of(position.board, black_to_move);
  if (slot != 0) {
    ++entries_[slot - 1].count;
    return false;
  }
  entries_.push_back({position.board, 1, black_to_move});
  slot = static_cast<std::uint32_t>(entries_.size());
  return true;
}

/// The slot that holds a position, or the empty one where it belongs.
std::uint32_t& UniqueRows::slot_of(const Board& board, bool black_to_move) {
  for (std::size_t place = hash(board);; ++place) {
    std::uint32_t& slot = slots_[place & (slots_.size() - 1)];
    if (slot == 0) return slot;
    const Entry& entry = entries_[slot - 1];
    if (entry.board == board && entry.black_to_move == black_to_move) return slot;
  }
}

void UniqueRows::grow() {
  const std::size_t size = std::bit_ceil(2 * entries_.size() + 1);
  if (size > std::numeric_limits<std::uint32_t>::max()) {
    throw Failure(OptionName{"unique"} + " holds at most 2^30 distinct positions");
  }
  charge((size - slots_.size()) * sizeof(std::uint32_t));
  slots_ = std::vector<std::uint32_t>();
  slots_.resize(size);
  std::uint32_t number = 0;
  for (const Entry& entry : entries_) {
    ++number;
    if (entry.count != 0) slot_of(entry.board, entry.black_to_move) = number;
  }
}

void UniqueRows::charge(std::size_t bytes) {
  if ((used_ += bytes) <= memory_) return;
  throw Failure(OptionName{"unique"} + ": the distinct positions need more than " +
                std::to_string(memory_ >> 20) + " MiB; raise " + kMemoryOption +
                ", or ask for fewer " + OptionName{"columns"});
}

}  // namespace gridmate::jobs
