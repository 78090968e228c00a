#include "host/jobs/label/parts/manifest.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "host/formats/records/lines.hpp"
#include "host/formats/unicode.hpp"
#include "host/jobs/cluster/checksum.hpp"
#include "host/jobs/cluster/disk_file.hpp"

namespace gridmate::jobs {
namespace {

/// Goes up when the same inputs and options would give other parts.
constexpr int kVersion = 1;

template <class Value>
std::string line(std::string_view name, const Value& value) {
  return formats::printable(name) + '\t' + formats::printable(fmt::to_string(value)) + '\n';
}

std::string describe_tables(const std::optional<std::string>& folder) {
  if (!folder) return "";
  const auto tables =
      std::ranges::count(std::filesystem::directory_iterator(*folder), ".rtbw",
                         [](const auto& entry) { return entry.path().extension(); });
  return fmt::format("{} with {} tables", *folder, tables);
}

std::string describe_options(const LabelOptions& options, const formats::Schema& schema) {
  std::string columns;
  for (const formats::Field& field : schema) columns += (columns.empty() ? "" : ",") + field.name;
  return line("--fen-column", options.fen_column) + line("--chess960", options.chess960) +
         line("--per-ply", options.per_ply) +
         line("--winnability", kWinnabilityNames[static_cast<std::size_t>(options.winnability)]) +
         line("--budget", options.budget.value_or(kDefaultBudget)) + line("--mate", options.mate) +
         line("--syzygy", describe_tables(options.syzygy)) + line("--verify", options.verify) +
         line("the list of columns", columns);
}

std::string describe_inputs(const PartPlan& plan) {
  std::string text;
  std::size_t count = 0;
  for (const formats::Slice& part : plan.parts) {
    if (part.begin > 0) continue;
    text += line(fmt::format("input {}", ++count), part.path);
    text += line("the size of " + part.path, part.file_size);
    text += line("the modification time of " + part.path, DiskFile(part.path, O_RDONLY).modified());
  }
  return line("the number of inputs", count) + text;
}

std::string describe_cuts(const PartPlan& plan) {
  std::uint64_t cuts = 0;
  for (const formats::Slice& part : plan.parts) {
    cuts = checksum(fmt::format("{},", part.end), cuts);
  }
  return line("--part-size", plan.part_size) + line("the number of parts", plan.parts.size()) +
         line("the checksum of the cuts", cuts);
}

}  // namespace

std::string manifest_of(const PartPlan& plan, const LabelOptions& options,
                        const formats::Schema& schema, std::string_view extension) {
  return line("the version of gridmate's parts", kVersion) + describe_inputs(plan) +
         describe_options(options, schema) + line("the format", extension) + describe_cuts(plan);
}

std::string difference_between(std::string_view stored, std::string_view wanted) {
  const auto shown = [](std::string_view value) {
    return value.empty() ? "none" : formats::printable(value);
  };
  while (stored.find('\n') != std::string_view::npos && !wanted.empty()) {
    const std::string_view old = formats::take_line(stored);
    const std::string_view now = formats::take_line(wanted);
    if (old == now) continue;
    const std::size_t tab = now.find('\t');
    if (!old.starts_with(now.substr(0, tab + 1))) break;
    return fmt::format("{} has changed from {} to {}", now.substr(0, tab),
                       shown(old.substr(tab + 1)), shown(now.substr(tab + 1)));
  }
  return "its manifest is missing or damaged";
}

}  // namespace gridmate::jobs
