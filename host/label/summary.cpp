#include "host/label/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/formats/packed/writer.hpp"
#include "host/formats/text.hpp"
#include "host/label/analysis/tablebase.hpp"
#include "host/label/host_row.hpp"
#include "host/stream/device_chunk.hpp"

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

void Verification::add(const Verification& later) {
  checked += later.checked;
  mismatches += later.mismatches;
  for (const Diagnostic& example : later.examples) {
    if (examples.size() < kMostExamples) examples.push_back(example);
  }
  devices.insert(later.devices.begin(), later.devices.end());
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
  for (std::size_t i = 0; i < verdicts.size(); ++i) verdicts[i] += later.verdicts[i];
  merge(errors, later.errors);
  merge(warnings, later.warnings);
  verification.add(later.verification);
  notes.insert(notes.end(), later.notes.begin(), later.notes.end());
  skipped.insert(skipped.end(), later.skipped.begin(), later.skipped.end());
}

LabelSummary summarise(const LabelledBatch& batch) {
  LabelSummary summary{.lines = batch.input.line_count};
  const bool games = batch.input.holds_games;
  (games ? summary.games : summary.positions) = batch.input.record_count();
  if (batch.input.passed_over > 0) summary.tags_seen = batch.input.tags_in_table;
  for (std::size_t tag = 0; tag < std::min<std::size_t>(batch.input.tags.size(), 64); ++tag) {
    const formats::Column& values = batch.input.tags[tag];
    summary.tags_seen |= std::uint64_t{values.null_count() < values.size()} << tag;
  }
  for (std::uint32_t number = 0; number < batch.input.records.size(); ++number) {
    const formats::Record& record = batch.input.records[number];
    summary.bad_records += !record.errors.empty();
    tally(summary.errors, record.errors, batch, {number});
    tally(summary.warnings, record.warnings, batch, {number});
  }
  // They are literals, whose addresses are quicker to compare than their letters.
  const auto by_address = [](std::string_view a, std::string_view b) {
    return std::less()(a.data(), b.data());
  };
  std::map<std::string_view, std::uint64_t, decltype(by_address)> words;
  for (std::size_t number = 0; number < batch.rows.size(); ++number) {
    const Row row = batch.rows[number];
    if (row.slot == Row::kNoSlot) continue;
    if (!batch.analysis.wdl.empty() && batch.analysis.wdl[row.slot] == Wdl::kUnknown)
      tally(summary.warnings, why_no_wdl(batch.positions[row.slot]), batch, row);
    if (!batch.opens_record(number)) continue;
    if (games) summary.plies += batch.replay(row).plies;
    if (batch.analysis.verdicts.empty()) continue;
    ++summary.outcomes[static_cast<std::size_t>(
        batch.labels[games ? batch.last_slot(row) : row.slot].outcome)];
    if (!games) continue;
    const Ruling& ruling = HostRow(batch, row).ruling();
    ++words[ruling.ending];
    if (!ruling.audit.empty()) ++words[ruling.audit];
  }
  for (const auto& [word, count] : words) summary.verdicts[place_of_verdict(word)] += count;
  return summary;
}

void warn_of_what_is_left_out(LabelSummary& summary, const LabelledBatch& batch) {
  for (std::size_t number = 0; number < batch.rows.size(); ++number) {
    if (const Row row = batch.rows[number]; row.slot != Row::kNoSlot && batch.opens_record(number))
      tally(summary.warnings, formats::left_out_by_packing(batch.input, row.record), batch, row);
  }
}

void add_plain_records(LabelSummary& summary, const DeviceChunk& chunk) {
  const StreamTally& tally = chunk.tally();
  LabelSummary plain{.plies = tally.plies, .tags_seen = tally.tags_seen};
  (chunk.holds_games() ? plain.games : plain.positions) = chunk.plain_count();
  std::ranges::copy(tally.verdicts, plain.verdicts.begin());
  std::ranges::copy(tally.outcomes, plain.outcomes.begin());
  summary.add(plain);
  if (tally.without_table == 0) return;
  for (const Diagnostic& warning : why_no_wdl(tally.first_without_table)) {
    Problem& problem = summary.warnings[warning.code];
    if (problem.count == 0 || tally.line_without_table < problem.first.place.line)
      problem.first = warning.at({chunk.source(), tally.line_without_table});
    problem.count += tally.without_table;
  }
}

}  // namespace gridmate::jobs
