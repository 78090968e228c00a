#include "host/jobs/label/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/formats/diagnostic.hpp"

namespace gridmate::jobs {
namespace {

void tally(Problems& problems, std::string_view message, const LabelledBatch& batch, Row row) {
  const std::string_view code = formats::code_of(message);
  auto found = problems.find(code);
  if (found == problems.end()) {
    found = problems.emplace(code, Problem{0, batch.place(row).append(": ").append(message)}).first;
  }
  ++found->second.count;
}

void tally_warnings(Problems& problems, const LabelledBatch& batch, Row row) {
  for (std::string_view rest = batch.record(row).warning; !rest.empty();) {
    const std::string_view warning = rest.substr(0, rest.find(formats::kWarningSeparator));
    tally(problems, warning, batch, row);
    rest.remove_prefix(std::min(rest.size(), warning.size() + formats::kWarningSeparator.size()));
  }
}

void merge(Problems& problems, const Problems& later) {
  for (const auto& [code, problem] : later) {
    problems.try_emplace(code, Problem{0, problem.first}).first->second.count += problem.count;
  }
}

}  // namespace

void Verification::add_mismatch(std::string description) {
  ++mismatches;
  if (examples.size() < kMostExamples) examples.push_back(std::move(description));
}

void Verification::blame(const std::vector<std::string>& names) {
  if (mismatches == 0 || names.empty()) return;
  devices.insert(names.begin(), names.end());
  for (std::string& example : examples)
    example += fmt::format(" [on {}]", fmt::join(names, " or "));
}

void LabelSummary::add(const LabelSummary& later) {
  games += later.games;
  positions += later.positions;
  bad_records += later.bad_records;
  plies += later.plies;
  rows += later.rows;
  lines += later.lines;
  streamed |= later.streamed;
  declined += later.declined;
  for (std::size_t i = 0; i < outcomes.size(); ++i) outcomes[i] += later.outcomes[i];
  merge(errors, later.errors);
  merge(warnings, later.warnings);
  verification.checked += later.verification.checked;
  verification.mismatches += later.verification.mismatches - later.verification.examples.size();
  for (const std::string& example : later.verification.examples) verification.add_mismatch(example);
  verification.devices.insert(later.verification.devices.begin(), later.verification.devices.end());
  notes.insert(notes.end(), later.notes.begin(), later.notes.end());
  skipped.insert(skipped.end(), later.skipped.begin(), later.skipped.end());
}

LabelSummary summarise(const LabelledBatch& batch) {
  LabelSummary summary{.lines = batch.input.line_count};
  const bool games = batch.input.holds_games;
  (games ? summary.games : summary.positions) = batch.input.records.size();
  for (const Row row : batch.rows) {
    if (row.slot == Row::kNoSlot) {
      ++summary.bad_records;
      tally(summary.errors, batch.record(row).error, batch, row);
    } else if (!games || batch.is_last_of_game(row)) {
      summary.plies += row.ply;
      ++summary.outcomes[static_cast<std::size_t>(batch.labels[row.slot].outcome)];
    } else {
      continue;
    }
    tally_warnings(summary.warnings, batch, row);
  }
  return summary;
}

}  // namespace gridmate::jobs
