#include "host/label/select/unique.hpp"

#include <algorithm>
#include <cstring>

namespace gridmate::jobs {
namespace {

using Words = std::vector<std::uint64_t>;

/// Its length in words, and then its bytes.
void pack_buffer(Words& words, const void* bytes, std::size_t size) {
  const std::size_t count = (size + 7) / 8;
  words.push_back(count);
  words.resize(words.size() + count);
  if (size > 0) std::memcpy(&words[words.size() - count], bytes, size);
}

const std::uint64_t* unpack_buffer(const std::uint64_t*& at) {
  return std::exchange(at, at + 1 + *at) + 1;
}

}  // namespace

UniqueRows::UniqueRows(const LabelColumns& columns, std::size_t memory, const std::string& scratch)
    : columns_(columns), counter_(memory / 4 * 3, scratch), tables_(memory / 6, scratch) {}

void UniqueRows::find_firsts(std::span<const RowKey> keys, Firsts& firsts) {
  for (std::size_t place = 0; place < keys.size(); ++place)
    rows_ += firsts.kept.emplace_back(counter_.enter(keys, place, rows_));
}

void UniqueRows::keep(const formats::Table& table) {
  const std::size_t rows = table.row_count();
  if (rows == 0) return;
  const std::size_t bitmap_bytes = (rows + 63) / 64 * 8;
  Words words = {0, rows};
  for (const formats::Column& column : table.columns()) {
    const ColumnView view = column.view();
    pack_buffer(words, view.validity, bitmap_bytes);
    pack_buffer(words, view.offsets, column.offsets().size() * sizeof(std::int32_t));
    pack_buffer(words, view.values,
                column.type() == Type::kBool ? bitmap_bytes : column.values().size());
  }
  words[0] = words.size();
  tables_.append(words);
}

std::optional<formats::Table> UniqueRows::next(const JobContext& context) {
  context.throw_if_stopped();
  if (!next_occurrences_) occurrences_ = (next_occurrences_ = counter_.finish(context))();
  if (words_taken_ == tables_.size()) return std::nullopt;
  const std::size_t size = tables_.read(words_taken_, words_taken_ + 1)[0];
  const Words words = tables_.read(words_taken_, words_taken_ + size);
  words_taken_ += size;
  std::vector<ColumnView> views(columns_.schema().size());
  const std::uint64_t* at = &words[2];
  for (ColumnView& view : views) {
    view.validity = unpack_buffer(at);
    view.offsets = reinterpret_cast<const std::int32_t*>(unpack_buffer(at));
    view.values = reinterpret_cast<const char*>(unpack_buffer(at));
  }

  const std::uint64_t first = std::exchange(rows_taken_, rows_taken_ + words[1]);
  std::vector<Occurrences> entries;
  for (; occurrences_ && occurrences_->row < rows_taken_; occurrences_ = next_occurrences_())
    entries.push_back(*occurrences_);
  formats::Table table(columns_.schema());
  for (std::size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
    const std::uint64_t row = entries[begin].row;
    while (++end < entries.size() && entries[end].row == row + end - begin) {
    }
    table.append_rows(views, row - first, row - first + end - begin);
  }
  append_counts(table, entries);
  return table;
}

void UniqueRows::append_counts(formats::Table& table,
                               const std::vector<Occurrences>& entries) const {
  const std::span shown(columns_.stream_plan().columns);
  for (std::size_t column = 0; column < shown.size(); ++column) {
    const Subject subject = shown[column].subject;
    if (subject.fact != Fact::kTimesMet) continue;
    formats::Column& counts = table[column] = formats::Column(Type::kInt);
    for (const Occurrences& occurrences : entries) {
      if (occurrences.counts[0] == 0) {
        counts.append_null();
      } else {
        counts.append_int(static_cast<std::int64_t>(occurrences.counts[subject.which]));
      }
    }
  }
}

}  // namespace gridmate::jobs
