#include "host/label/parts/saved.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <filesystem>
#include <set>
#include <vector>

#include "host/label/parts/places.hpp"
#include "host/system/checksum.hpp"
#include "host/system/disk_file.hpp"

namespace gridmate::jobs {
namespace {

/// The parts in which a column was wrong.
enum class Where : std::uint8_t { kAll, kAfterFirst, kWithoutWinnability, kOfTables };

struct Correction {
  int version;  ///< of the first receipts whose parts have it right
  Where where;
  std::vector<std::string_view> columns;
};

const std::vector<Correction>& corrections() {
  static const std::vector<Correction> all = {
      {4, Where::kAfterFirst, {"index", "line", "error"}},
      {4, Where::kWithoutWinnability, {"outcome", "result", "ending", "audit", "ended_at"}},
      {4, Where::kOfTables, {"declared", "ending", "audit", "white_elo", "black_elo"}},
      {4, Where::kAll, {"key", "speed", "clock", "clock_before", "time_spent", "pgn"}},
  };
  return all;
}

bool applies(Where where, const formats::Slice& part, const LabelRequest& request) {
  switch (where) {
    case Where::kAfterFirst: return part.begin > 0;
    case Where::kWithoutWinnability: return request.winnability == WinnabilityMode::kOff;
    case Where::kOfTables: return part.path.find(".pgn") == std::string::npos;
    default: return true;
  }
}

bool may_compare_tags(const LabelRequest& request) {
  return request.where && request.where->find("tag_") != request.where->rfind("tag_");
}

}  // namespace

std::uint64_t checksum_of_tables(const LabelRequest& request) {
  if (!request.syzygy) return 0;
  std::uint64_t sum = 0;
  using Paths = std::set<std::filesystem::path>;
  for (const auto& path : Paths(std::filesystem::directory_iterator(*request.syzygy), {})) {
    if (path.extension() != ".rtbw") continue;
    const system::DiskFile table(path, O_RDONLY);
    std::string own_checksum(std::min<std::uint64_t>(16, table.size()), '\0');
    table.read_at(table.size() - own_checksum.size(), as_writable_bytes(std::span(own_checksum)));
    sum = system::checksum(
        fmt::format("{} {} {}", path.filename().string(), table.size(), own_checksum), sum);
  }
  return sum;
}

std::optional<std::string> Staleness::reason(const formats::Slice& part,
                                             const store::Findings& findings,
                                             std::optional<std::uint64_t> tables) const {
  for (const auto& [version, where, columns] : corrections()) {
    if (findings.version >= version || !applies(where, part, request_)) continue;
    for (const std::string_view column : columns) {
      if (!uses_column(request_, schema_, column)) continue;
      return fmt::format("an earlier release wrote the column {}, which has since been corrected",
                         column);
    }
  }
  if (findings.version < 4 && may_compare_tags(request_))
    return "an earlier release compared two tags of numbers as text";
  // A folder's time is that of the last table to come or go.
  if (request_.syzygy &&
      (tables ? *tables != tables_
              : system::DiskFile(*request_.syzygy, O_RDONLY).modified() > findings.written)) {
    return "the tables in " + *request_.syzygy + " have changed";
  }
  return std::nullopt;
}

}  // namespace gridmate::jobs
