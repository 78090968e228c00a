#include "host/label/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/formats/excerpt.hpp"
#include "host/label/analysis/tablebase.hpp"

namespace gridmate::jobs {
namespace {

void tally(Problems& problems, const Diagnostics& found, const LabelledBatch& batch, Row row) {
  for (const Diagnostic& one : found) {
    Problem& problem = problems[one.code];
    if (problem.count++ == 0) problem.first = one.at(batch.place(row));
  }
}

void merge(Problems& problems, const Problems& later) {
  for (const auto& [code, problem] : later) {
    problems.try_emplace(code, Problem{0, problem.first}).first->second.count += problem.count;
  }
}

}  // namespace

void Verification::add_mismatch(Place place, std::uint64_t index, const std::string& difference) {
  ++mismatches;
  if (examples.size() == kMostExamples) return;
  examples.push_back(
      {.cause = fmt::format("record {}: {}", index, difference), .place = std::move(place)});
}

void Verification::blame(const std::vector<std::string>& names) {
  if (mismatches == 0 || names.empty()) return;
  devices.insert(names.begin(), names.end());
  for (Diagnostic& example : examples)
    example.asides.push_back(fmt::format("on {}", fmt::join(names, " or ")));
}

void LabelSummary::add(const LabelSummary& later) {
  games += later.games;
  positions += later.positions;
  bad_records += later.bad_records;
  plies += later.plies;
  rows += later.rows;
  lines += later.lines;
  tags_seen |= later.tags_seen;
  streamed |= later.streamed;
  declined += later.declined;
  for (std::size_t i = 0; i < outcomes.size(); ++i) outcomes[i] += later.outcomes[i];
  merge(errors, later.errors);
  merge(warnings, later.warnings);
  verification.checked += later.verification.checked;
  verification.mismatches += later.verification.mismatches;
  for (const Diagnostic& example : later.verification.examples) {
    if (verification.examples.size() < Verification::kMostExamples)
      verification.examples.push_back(example);
  }
  verification.devices.insert(later.verification.devices.begin(), later.verification.devices.end());
  notes.insert(notes.end(), later.notes.begin(), later.notes.end());
  skipped.insert(skipped.end(), later.skipped.begin(), later.skipped.end());
}

LabelSummary summarise(const LabelledBatch& batch) {
  LabelSummary summary{.lines = batch.input.line_count};
  const bool games = batch.input.holds_games;
  (games ? summary.games : summary.positions) = batch.input.records.size();
  for (std::size_t tag = 0; tag < std::min<std::size_t>(batch.input.tags.size(), 64); ++tag) {
    const formats::Column& values = batch.input.tags[tag];
    summary.tags_seen |= std::uint64_t{values.null_count() < values.size()} << tag;
  }
  for (const Row row : batch.rows) {
    if (row.slot != Row::kNoSlot && !batch.analysis.wdl.empty() && !batch.analysis.wdl[row.slot])
      tally(summary.warnings, why_no_wdl(batch.positions[row.slot].board), batch, row);
    if (row.slot == Row::kNoSlot) {
      ++summary.bad_records;
      tally(summary.errors, batch.record(row).errors, batch, row);
    } else if (!games || batch.is_last_of_game(row)) {
      summary.plies += row.ply;
      ++summary.outcomes[static_cast<std::size_t>(batch.labels[row.slot].outcome)];
    } else {
      continue;
    }
    tally(summary.warnings, batch.record(row).warnings, batch, row);
  }
  return summary;
}

}  // namespace gridmate::jobs
