#pragma once

// Rows of results, held column by column in Apache Arrow's memory layout.

#include <cassert>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/perft/count.hpp"
#include "core/rows/column.hpp"
#include "host/system/byte_buffer.hpp"

namespace gridmate::formats {

struct Field {
  /// What the values of a column stand for in Parquet, where that is not just their Type.
  enum Storage : std::uint8_t {
    kAsItIs,
    kDate,     ///< a kInt of milliseconds since 1970
    kTime,     ///< a kInt of microseconds since midnight
    kBytes,    ///< a kText of any bytes
    kNumbers,  ///< a kText of eight bytes for each item of a list, or of kNullItem
  };
  static constexpr std::int64_t kNullItem = INT32_MIN;

  std::string name;
  Type type;
  Storage storage = kAsItIs;
  std::optional<std::pair<std::string, std::string>>
      note{};  ///< for the metadata of a Parquet file
  bool is_often_null = false;
};

using Schema = std::vector<Field>;

/// Bits, lowest first.
class Bitmap {
 public:
  std::size_t size() const { return size_; }
  const std::uint64_t* data() const { return words_.data(); }
  bool operator[](std::size_t index) const { return (words_[index / 64] >> index % 64 & 1) != 0; }

  void append(bool bit) {
    if (size_ % 64 == 0) words_.push_back(0);
    words_.back() |= static_cast<std::uint64_t>(bit) << size_++ % 64;
  }

  /// Copies the bits from `first` up to `end`, and returns how many are set.
  std::size_t append(const std::uint64_t* words, std::size_t first, std::size_t end);

 private:
  std::vector<std::uint64_t> words_;
  std::size_t size_ = 0;
};

/// Values of one type, any of which may be null. Only the appenders of that type may be used.
class Column {
 public:
  explicit Column(Type type) : type_(type) {}

  Type type() const { return type_; }
  std::size_t size() const { return valid_.size(); }
  std::size_t null_count() const { return null_count_; }
  bool holds_characters() const { return gridmate::holds_characters(type_); }

  void append_null();
  void append_int(std::int64_t value) { append_number(Type::kInt, value); }
  void append_uint(std::uint64_t value) { append_number(Type::kUint, value); }
  void append_real(double value) { append_number(Type::kReal, value); }
  void append_count(Count value);

  void append_bool(bool value) {
    assert(type_ == Type::kBool);
    bools_.append(value);
    valid_.append(true);
  }

  /// Takes any bytes. Those that are not UTF-8 are read as Windows-1252, a superset of Latin-1.
  void append_text(std::string_view bytes);

  /// A faster append_text for gridmate's own words.
  void append_ascii(std::string_view text) {
    values_.append(text);
    end_text();
  }

  /// Lets `write(char* out)` put up to `max_size` ASCII characters in place and return their end.
  template <class Write>
  void append_ascii(std::size_t max_size, Write&& write) {
    values_.commit(write(values_.room(max_size)));
    end_text();
  }

  /// Copies the rows from `first` up to `end` of a column of the same type.
  void append_rows(ColumnView from, std::size_t first, std::size_t end);

  ColumnView view() const {
    return {valid_.data(), offsets_.data(),
            type_ == Type::kBool ? reinterpret_cast<const char*>(bools_.data()) : values_.data()};
  }

  bool is_null(std::size_t row) const { return !valid_[row]; }
  bool bool_at(std::size_t row) const { return bools_[row]; }
  std::int64_t int_at(std::size_t row) const { return number_at<std::int64_t>(row); }
  std::uint64_t uint_at(std::size_t row) const { return number_at<std::uint64_t>(row); }
  double real_at(std::size_t row) const { return number_at<double>(row); }

  /// Also gives a count's digits. Empty for a null.
  std::string_view text_at(std::size_t row) const {
    return {values_.data() + offsets_[row], values_.data() + offsets_[row + 1]};
  }

  // The buffers, as Arrow names them.
  const Bitmap& validity() const { return valid_; }
  const Bitmap& bools() const { return bools_; }
  const std::vector<std::int32_t>& offsets() const { return offsets_; }
  std::string_view values() const { return values_.view(); }

 private:
  template <class Number>
  void append_number([[maybe_unused]] Type type, Number value) {
    assert(type_ == type);
    char* out = values_.room(sizeof value);
    std::memcpy(out, &value, sizeof value);
    values_.commit(out + sizeof value);
    valid_.append(true);
  }

  template <class Number>
  Number number_at(std::size_t row) const {
    Number value{};
    std::memcpy(&value, values_.data() + row * sizeof value, sizeof value);
    return value;
  }

  void check_size() const {
    if (values_.size() > std::numeric_limits<std::int32_t>::max()) [[unlikely]] {
      throw Error("a batch of rows holds more than 2 GiB of text in one column");
    }
  }

  void end_text() {
    assert(holds_characters());
    check_size();
    offsets_.push_back(static_cast<std::int32_t>(values_.size()));
    valid_.append(true);
  }

  Type type_;
  std::size_t null_count_ = 0;
  Bitmap valid_;
  Bitmap bools_;
  std::vector<std::int32_t> offsets_{0};
  ByteBuffer values_;
};

/// The numbers in a column of lists, in Arrow's layout.
struct ListItems {
  explicit ListItems(const Column& lists) {
    for (std::size_t row = 0; row < lists.size(); ++row) {
      bool starts_item = true;
      for (const char c : lists.text_at(row)) {
        if (std::exchange(starts_item, c == ' ')) items.push_back(0);
        if (c != ' ') items.back() = static_cast<std::int16_t>(10 * items.back() + (c - '0'));
      }
      offsets.push_back(static_cast<std::int32_t>(items.size()));
    }
  }

  std::vector<std::int32_t> offsets{0};
  std::vector<std::int16_t> items;
};

/// A batch of rows: a column for each field of a schema. Fill all of them to the same length.
class Table {
 public:
  Table() = default;
  explicit Table(const Schema& schema);

  std::size_t row_count() const { return columns_.empty() ? 0 : columns_.front().size(); }
  const std::vector<Column>& columns() const { return columns_; }
  Column& operator[](std::size_t index) { return columns_[index]; }
  const Column& operator[](std::size_t index) const { return columns_[index]; }

  /// Copies the rows from `first` up to `end` of a table of the same schema.
  void append_rows(std::span<const ColumnView> from, std::size_t first, std::size_t end);
  std::vector<ColumnView> views() const;

 private:
  std::vector<Column> columns_;
};

/// The decimal digits of a count.
std::string to_decimal(Count count);

/// The count that `digits` spell, or kOverflow. Nothing unless they are one or more digits.
std::optional<Count> parse_count(std::string_view digits);

}  // namespace gridmate::formats
