#pragma once

// What a shard says of itself in each row, so that shards can be put together safely.

#include <array>
#include <functional>
#include <span>
#include "host/formats/table.hpp"
#include "host/perft/case.hpp"

namespace gridmate::jobs {

/// The columns that a shard adds to perft's.
inline constexpr std::array<std::string_view, 6> kStampColumns = {"job", "shard", "shards",
                                                                  "row", "rows",  "check"};

/// Whether each shard of this job has a share of every row. Else each has some rows whole.
bool adds_up(std::string_view job);

/// Gives a row's cell in a column, a number as plain digits. It is empty if it is null, or there is
/// no such column.
using CellOf = std::function<std::string(std::string_view column)>;

/// A checksum of the positions and depths in a job's rows, taken one row further. A job's name
/// covers only its first batch, so this is what shows inputs that differ later.
std::uint64_t history_after(std::uint64_t history, const CellOf& row);

/// A checksum of the row and the history before it. It leaves out free text, which formats escape.
std::string check_of(std::uint64_t history, const CellOf& row);

/// Fills the last column of the table of these cases.
void fill_checks(std::span<const PerftCase> cases, const formats::Schema& schema,
                 formats::Table& table);

/// Stamps the cases of all shards, which it must see in order. They point into it.
class Stamper {
 public:
  Stamper(const PerftRequest& request, bool one_position, int split_version)
      : request_(request), one_position_(one_position), split_version_(split_version) {}

  void stamp(std::span<PerftCase> batch, bool is_last);

 private:
  std::string job_of(std::span<const PerftCase> first_batch) const;

  const PerftRequest& request_;
  bool one_position_;
  int split_version_;
  std::string job_;
  std::uint64_t rows_ = 0;
  std::uint64_t history_ = 0;
};

}  // namespace gridmate::jobs
