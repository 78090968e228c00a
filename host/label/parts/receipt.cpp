#include <fcntl.h>
#include <fmt/format.h>

#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <filesystem>
#include <set>
#include <sstream>
#include <vector>

#include "host/label/parts/parts.hpp"
#include "host/label/parts/saved.hpp"
#include "host/system/checksum.hpp"
#include "host/system/disk_file.hpp"

namespace gridmate::jobs {
namespace {

/// Goes up with any change to transfer(), or to Diagnostic's fields, and when a column is
/// corrected.
constexpr int kFindingsVersion = 4;

/// What a summary says of single records. Version 1 has a line of text for each Diagnostic.
template <class Message>
struct Messages {
  using Kinds = std::map<std::string, std::pair<std::uint64_t, Message>>;

  Kinds errors;
  Kinds warnings;
  std::vector<Message> mismatches;
};

template <class Archive, class Message>
void transfer(Archive& archive, LabelSummary& summary, Messages<Message>& messages) {
  Verification& verification = summary.verification;
  archive(summary.games, summary.positions, summary.bad_records, summary.plies, summary.rows,
          summary.lines, summary.outcomes, messages.errors, messages.warnings, summary.notes,
          summary.skipped);
  archive(verification.checked, verification.mismatches, messages.mismatches, verification.devices);
}

Diagnostic diagnostic_from(Diagnostic stored) { return stored; }
Diagnostic diagnostic_from(std::string stored) { return {.cause = std::move(stored)}; }

template <class Message>
PartSummary read(std::istream& bytes, int version) {
  PartSummary summary{{.tags_seen = UINT64_MAX}};
  Messages<Message> messages;
  cereal::PortableBinaryInputArchive archive(bytes);
  transfer(archive, summary, messages);
  if (version >= 3) archive(summary.tags_seen, summary.verdicts);
  if (version >= 4) archive(summary.tables.emplace());
  for (const auto& [code, kind] : messages.errors)
    summary.errors[code] = {kind.first, diagnostic_from(kind.second)};
  for (const auto& [code, kind] : messages.warnings)
    summary.warnings[code] = {kind.first, diagnostic_from(kind.second)};
  for (const Message& one : messages.mismatches)
    summary.verification.examples.push_back(diagnostic_from(one));
  return summary;
}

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

store::Findings to_findings(LabelSummary summary, std::uint64_t tables) {
  Messages<Diagnostic> messages{.mismatches = summary.verification.examples};
  for (const auto& [code, problem] : summary.errors)
    messages.errors[code] = {problem.count, problem.first};
  for (const auto& [code, problem] : summary.warnings)
    messages.warnings[code] = {problem.count, problem.first};
  std::ostringstream bytes;
  cereal::PortableBinaryOutputArchive archive(bytes);
  transfer(archive, summary, messages);
  archive(summary.tags_seen, summary.verdicts, tables);
  return {kFindingsVersion, bytes.str()};
}

std::optional<PartSummary> to_summary(const store::Findings& findings) {
  // In version 1 they went on in the receipt's own archive, so they lack its mark of the byte
  // order.
  std::istringstream bytes((findings.version == 1 ? "\1" : "") + findings.bytes);
  try {
    if (findings.version == 1) return read<std::string>(bytes, 1);
    if (findings.version <= kFindingsVersion) return read<Diagnostic>(bytes, findings.version);
  } catch (const cereal::Exception&) {
    return std::nullopt;
  }
  return std::nullopt;
}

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
      if (!columns_.uses(column)) continue;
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
