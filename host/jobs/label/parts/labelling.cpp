#include "host/jobs/label/parts/labelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "host/cpu/threads.hpp"

namespace gridmate::jobs {
namespace {

/// Even a small part gives each thread a batch.
std::size_t batch_bytes_for(const formats::Slice& part) {
  constexpr std::size_t kSmallestBatch = std::size_t{16} << 10;
  return std::max<std::size_t>(part.size() / cpu::thread_count(), kSmallestBatch);
}

void add_to_number(std::string& text, std::size_t at, std::uint64_t amount) {
  std::uint64_t number = 0;
  const char* start = text.data() + at;
  const auto [end, failure] = std::from_chars(start, text.data() + text.size(), number);
  if (failure == std::errc()) text.replace(at, end - start, std::to_string(number + amount));
}

/// For a message of the form "PATH:12: ... (line 14)".
void shift_lines(std::string& message, const std::string& path, std::uint64_t lines) {
  if (const std::size_t at = message.rfind(kErrorLinePrefix);
      at != std::string::npos && message.ends_with(')')) {
    add_to_number(message, at + kErrorLinePrefix.size(), lines);
  }
  add_to_number(message, path.size() + 1, lines);
}

void place_messages(LabelSummary& summary, const formats::Slice& part, const std::string& name,
                    std::optional<std::uint64_t> lines_before) {
  const auto place = [&](std::string& message) {
    if (!lines_before) {
      message += " [lines count within " + name + "]";
    } else if (*lines_before > 0) {
      shift_lines(message, part.path, *lines_before);
    }
  };
  for (auto& [code, problem] : summary.errors) place(problem.first);
  for (auto& [code, problem] : summary.warnings) place(problem.first);
  for (std::string& example : summary.verification.examples) {
    place(example);
    if (lines_before) example += " [in " + name + "]";
  }
}

}  // namespace

LabelSummary label_part(LabelJob& job, const formats::Slice& part, Backend& backend,
                        formats::TableWriter& writer, const OnAdvance& on_advance) {
  formats::SliceSources sources(part);
  std::uint64_t told = 0;
  const auto on_progress = [&](const LabelSummary& so_far) {
    const std::uint64_t records = so_far.records() - std::exchange(told, so_far.records());
    on_advance(sources.share_read(), static_cast<double>(records));
  };
  LabelSummary summary = job.run(sources, backend, writer, on_progress, batch_bytes_for(part));
  summary.skipped = sources.skipped();
  return summary;
}

LabelSummary label_parts(LabelJob& job, const PartPlan& plan, PartRange range, Backend& backend,
                         formats::TableWriter& writer, const OnAdvance& on_advance) {
  const std::vector<formats::Slice> slices = plan.joined(range);
  double all_bytes = 0;
  for (const formats::Slice& slice : slices) all_bytes += static_cast<double>(slice.size());

  LabelSummary total{.skipped = plan.skipped};
  double bytes_done = 0;
  for (const formats::Slice& slice : slices) {
    const auto bytes = static_cast<double>(slice.size());
    LabelSummary summary =
        label_part(job, slice, backend, writer, [&](double share, double records) {
          on_advance((bytes_done + share * bytes) / std::max(all_bytes, 1.0), records);
        });
    if (slice.begin > 0) place_messages(summary, slice, "this shard", std::nullopt);
    total.add(summary);
    bytes_done += bytes;
  }
  return total;
}

LabelSummary add_up(const PartPlan& plan, PartRange range,
                    std::span<const LabelSummary> summaries) {
  LabelSummary total{.skipped = plan.skipped};
  std::optional<std::uint64_t> lines_before;
  for (std::size_t part = range.begin; part < range.end; ++part) {
    LabelSummary summary = summaries[part - range.begin];
    if (plan.parts[part].begin == 0) lines_before = 0;
    place_messages(summary, plan.parts[part], fmt::format("part {}", part + 1), lines_before);
    if (lines_before) *lines_before += summary.lines;
    total.add(summary);
  }
  return total;
}

}  // namespace gridmate::jobs
