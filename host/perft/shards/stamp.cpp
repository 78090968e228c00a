#include "host/perft/shards/stamp.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/formats/notation/fen.hpp"
#include "host/formats/tables/table_rows.hpp"
#include "host/system/checksum.hpp"

namespace gridmate::jobs {
namespace {

constexpr std::string_view kJobOfOnePosition = "position-";
constexpr std::string_view kJobOfRecords = "suite-";

/// A number is taken by its value, however it is written.
std::uint64_t with_cell(std::uint64_t sum, const std::string& cell) {
  const std::optional<Count> number = formats::parse_count_cell(cell);
  return system::checksum((number ? formats::to_decimal(*number) : cell) + '\n', sum);
}

std::uint64_t with_question(std::uint64_t sum, const PerftCase& item) {
  sum = with_cell(sum, item.position ? formats::to_fen(*item.position) : "");
  return with_cell(sum, item.depth ? std::to_string(*item.depth) : "");
}

}  // namespace

bool adds_up(std::string_view job) { return job.starts_with(kJobOfOnePosition); }

std::uint64_t history_after(std::uint64_t history, const CellOf& row) {
  return with_cell(with_cell(history, row("fen")), row("depth"));
}

std::string check_of(std::uint64_t history, const CellOf& row) {
  std::uint64_t sum = history_after(history, row);
  for (const char* column :
       {"index", "move", "unique", "expected", "job", "shard", "shards", "row", "rows"})
    sum = with_cell(sum, row(column));
  for (const std::string_view column : kStatisticNames) sum = with_cell(sum, row(column));
  return fmt::format("x{:016x}", sum);  // the letter keeps a spreadsheet from seeing a number
}

void fill_checks(std::span<const PerftCase> cases, const formats::Schema& schema,
                 formats::Table& table) {
  formats::Column& checks = table[schema.size() - 1];
  std::size_t row = checks.size();
  const CellOf cell_of = [&](std::string_view name) -> std::string {
    const auto field = std::ranges::find(schema, name, &formats::Field::name);
    if (field == schema.end()) return "";
    const formats::Column& column = table[field - schema.begin()];
    if (column.is_null(row)) return "";
    return column.holds_characters() ? std::string(column.text_at(row))
                                     : std::to_string(column.int_at(row));
  };
  for (const PerftCase& item : cases) {
    std::uint64_t history = item.stamp.history;
    for (const std::size_t end = row + item.row_count(); row < end; ++row) {
      checks.append_ascii(check_of(history, cell_of));
      history = history_after(history, cell_of);
    }
  }
}

void Stamper::stamp(std::span<PerftCase> batch, bool is_last) {
  if (job_.empty()) job_ = job_of(batch);
  for (PerftCase& item : batch) {
    item.stamp = {.job = job_, .first_row = rows_ + 1, .history = history_};
    rows_ += item.row_count();
    for (std::size_t row = 0; row < item.row_count(); ++row)
      history_ = with_question(history_, item);
  }
  for (PerftCase& item : batch) item.stamp.rows = is_last ? rows_ : 0;
}

std::string Stamper::job_of(std::span<const PerftCase> first_batch) const {
  std::string options = fmt::to_string(fmt::join(request_.saved.stamp, " "));
  if (one_position_)
    options +=
        fmt::format(" {} {}", fmt::join(request_.saved.stamp_of_subtrees, " "), split_version_);
  std::uint64_t sum = system::checksum(options);
  for (const PerftCase& item : first_batch) sum = with_question(sum, item);
  return fmt::format("{}{:016x}", one_position_ ? kJobOfOnePosition : kJobOfRecords, sum);
}

}  // namespace gridmate::jobs
