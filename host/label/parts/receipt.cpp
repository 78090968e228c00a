#include "host/label/parts/saved.hpp"

#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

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

}  // namespace gridmate::jobs
