#include <fmt/format.h>

#include <algorithm>

#include "host/cpu/threads.hpp"
#include "host/label/parts/parts.hpp"
#include "host/stream/read_through.hpp"

namespace gridmate::jobs {
namespace {

/// Even a small part gives each thread a chunk.
std::size_t chunk_bytes_for(const formats::Slice& part) {
  constexpr std::size_t kSmallestChunk = std::size_t{16} << 10;
  return std::max<std::size_t>(part.size() / cpu::thread_count(), kSmallestChunk);
}

void place_diagnostics(LabelSummary& summary, const std::string& name,
                       std::optional<std::uint64_t> lines_before) {
  const auto place = [&](Diagnostic& found) {
    if (lines_before == 0) return;
    // Those of a receipt of version 1 have their lines in their words.
    if (!lines_before || found.place.line == 0)
      return found.asides.push_back("lines count within " + name);
    found.place.line += *lines_before;
    if (found.cause_line != 0) found.cause_line += *lines_before;
  };
  for (auto& [code, problem] : summary.errors) place(problem.first);
  for (auto& [code, problem] : summary.warnings) place(problem.first);
  for (Diagnostic& example : summary.verification.examples) {
    place(example);
    if (lines_before) example.asides.push_back("in " + name);
  }
}

}  // namespace

LabelSummary count_records(const formats::Slice& slice, const LabelRequest& request,
                           const JobContext& context) {
  const MemoryShares memory(request, context.memory);
  formats::SliceSources sources(slice);
  formats::InputChunks chunks(sources,
                              {.chess960 = request.chess960,
                               .fen_column = request.fen_column,
                               .moves_column = request.moves_column,
                               .may_want_game = [](const auto& /*tags*/) { return false; },
                               .may_want_group = [](const auto& /*ranges*/) { return false; }},
                              kReadThroughBytes, formats::Buffers(memory.frames));
  const auto count = [](const formats::RecordBatch& batch) {
    LabelSummary own{.lines = batch.line_count};
    (batch.holds_games ? own.games : own.positions) = batch.record_count();
    return own;
  };
  LabelSummary counts;
  read_through("count ahead", chunks, memory.batches, count, [&](const LabelSummary& later) {
    counts.add(later);
    context.advance({});
  });
  return counts;
}

LabelSummary label_part(const Labeller& labeller, const formats::Slice& part, Backend& backend,
                        formats::TableWriter& writer, const JobContext& context, Repeats* repeats) {
  formats::SliceSources sources(part);
  LabelSummary summary =
      labeller.run(sources, backend, writer, context, chunk_bytes_for(part), repeats);
  summary.skipped = sources.skipped();
  return summary;
}

LabelSummary label_parts(const Labeller& labeller, const LabelRequest& request,
                         const PartPlan& plan, store::PartRange range, Backend& backend,
                         formats::TableWriter& writer, const JobContext& context) {
  std::vector<formats::Slice> slices = plan.joined(range);
  const bool is_placed = labeller.columns().needs_places();
  if (is_placed && !slices.empty() && slices[0].begin > 0) {
    formats::Slice before = slices[0];
    before.end = std::exchange(before.begin, 0);
    const LabelSummary counts = count_records(before, request, context);
    slices[0].preceding = {counts.records(), counts.lines};
  }
  double all_bytes = 0;
  for (const formats::Slice& slice : slices) all_bytes += static_cast<double>(slice.size());

  LabelSummary total{.skipped = plan.skipped};
  double bytes_done = 0;
  for (const formats::Slice& slice : slices) {
    const auto bytes = static_cast<double>(slice.size());
    JobContext within = context;
    within.on_progress = [&](Progress progress) {
      progress.share = (bytes_done + progress.share.value_or(0) * bytes) / std::max(all_bytes, 1.0);
      context.on_progress(progress);
    };
    LabelSummary summary = label_part(labeller, slice, backend, writer, within);
    if (slice.begin > 0 && !is_placed) place_diagnostics(summary, "this shard", std::nullopt);
    total.add(summary);
    bytes_done += bytes;
  }
  return total;
}

LabelSummary add_up(const PartPlan& plan, store::PartRange range,
                    std::span<const LabelSummary> summaries, bool are_placed) {
  LabelSummary total{.skipped = plan.skipped};
  std::optional<std::uint64_t> lines_before;
  for (std::size_t part = range.begin; part < range.end; ++part) {
    LabelSummary summary = summaries[part - range.begin];
    if (plan.parts[part].begin == 0 || are_placed) lines_before = 0;
    place_diagnostics(summary, fmt::format("part {}", part + 1), lines_before);
    if (lines_before) *lines_before += summary.lines;
    total.add(summary);
  }
  return total;
}

}  // namespace gridmate::jobs
