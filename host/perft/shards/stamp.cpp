#include "host/perft/shards/stamp.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/formats/notation/fen.hpp"
#include "host/system/checksum.hpp"

namespace gridmate::jobs {
namespace {

constexpr std::string_view kJobOfOnePosition = "position-";
constexpr std::string_view kJobOfRecords = "suite-";

/// The cells that history_after() takes of each of its rows.
std::string question_of(const PerftCase& item) {
  return (item.position ? formats::to_fen(*item.position) : "") + '\n' +
         (item.depth ? std::to_string(*item.depth) : "") + '\n';
}

}  // namespace

bool adds_up(std::string_view job) { return job.starts_with(kJobOfOnePosition); }

std::uint64_t history_after(std::uint64_t history, const CellOf& row) {
  return system::checksum(row("fen") + '\n' + row("depth") + '\n', history);
}

std::string check_of(std::uint64_t history, const CellOf& row) {
  std::string cells;
  for (const char* column : {"fen", "depth", "index", "move", "unique", "expected", "job", "shard",
                             "shards", "row", "rows"})
    (cells += row(column)) += '\n';
  for (const std::string_view column : kStatisticNames) (cells += row(column)) += '\n';
  // The letter keeps a spreadsheet from seeing a number.
  return fmt::format("x{:016x}", system::checksum(cells, history));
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
    const std::string question = question_of(item);
    for (std::size_t row = 0; row < item.row_count(); ++row)
      history_ = system::checksum(question, history_);
  }
  for (PerftCase& item : batch) item.stamp.rows = is_last ? rows_ : 0;
}

std::string Stamper::job_of(std::span<const PerftCase> first_batch) const {
  std::string options = fmt::to_string(fmt::join(request_.saved.stamp, " "));
  if (one_position_)
    options +=
        fmt::format(" {} {}", fmt::join(request_.saved.stamp_of_subtrees, " "), split_version_);
  std::uint64_t sum = system::checksum(options);
  for (const PerftCase& item : first_batch) sum = system::checksum(question_of(item), sum);
  return fmt::format("{}{:016x}", one_position_ ? kJobOfOnePosition : kJobOfRecords, sum);
}

}  // namespace gridmate::jobs
