#include "host/label/parts/staleness.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <set>

#include "host/label/parts/places.hpp"
#include "host/system/checksum.hpp"
#include "host/system/disk_file.hpp"

namespace gridmate::jobs {
namespace {

struct Correction {
  std::string_view column;
  int version;  ///< of the first receipts whose parts have it right
  bool was_right_in_first_parts = false;
};

constexpr auto kCorrections = std::to_array<Correction>({
    {"index", 4, true},
    {"line", 4, true},
    {"error", 4, true},
});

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
  for (const auto& [column, version, was_right_in_first_parts] : kCorrections) {
    if (findings.version < version && !(was_right_in_first_parts && part.begin == 0) &&
        uses_column(request_, schema_, column)) {
      return fmt::format("an earlier release wrote the column {}, which has since been corrected",
                         column);
    }
  }
  // A folder's time is that of the last table to come or go.
  if (request_.syzygy &&
      (tables ? *tables != tables_
              : system::DiskFile(*request_.syzygy, O_RDONLY).modified() > findings.written)) {
    return "the tables in " + *request_.syzygy + " have changed";
  }
  return std::nullopt;
}

}  // namespace gridmate::jobs
