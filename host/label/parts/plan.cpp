#include "host/label/parts/parts.hpp"

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "core/perft/count.hpp"

namespace gridmate::jobs {
namespace {

namespace fs = std::filesystem;

// Enough parts to keep some ranks equally busy, and none so large that a kill loses much.
constexpr std::uint64_t kUsualParts = 64;
constexpr std::uint64_t kSmallestUsualPart = std::uint64_t{16} << 10;
constexpr std::uint64_t kLargestUsualPart = std::uint64_t{64} << 20;

void require_file_or_folder(const std::string& input) {
  std::error_code reported_later;
  if (input == "-" || fs::is_other(input, reported_later)) {
    throw Error("cannot split " + (input == "-" ? "standard input" : input) +
                " into parts: it can be read only once, so save it to a file first");
  }
}

/// A later run, or another shard, would take the output for more input.
void forbid_writing_into(const std::string& input, const std::string& output) {
  std::error_code failure;
  if (output.empty() || output == "-" || !fs::is_directory(input, failure)) return;
  const fs::path way = fs::relative(fs::absolute(output), input, failure);
  if (!way.empty() && *way.begin() != "..") {
    throw Error("cannot write " + output + ": it lies in the input folder " + input);
  }
}

std::uint64_t usual_part_size(const std::vector<std::string>& paths) {
  std::uint64_t total = 0;
  for (const std::string& path : paths) total += fs::file_size(path);
  return std::clamp(total / kUsualParts + 1, kSmallestUsualPart, kLargestUsualPart);
}

}  // namespace

store::PartRange PartPlan::share_of(Shard shard) const {
  Count total = 0;
  for (const formats::Slice& part : parts) total += part.size();
  store::PartRange range;
  Count before = 0;
  for (const formats::Slice& part : parts) {
    const Count owner = (before + part.size() / 2) * shard.count / (total + 1);
    range.begin += owner < shard.index;
    range.end += owner <= shard.index;
    before += part.size();
  }
  return range;
}

std::vector<formats::Slice> PartPlan::joined(store::PartRange range) const {
  std::vector<formats::Slice> slices;
  for (std::size_t part = range.begin; part < range.end; ++part) {
    if (slices.empty() || parts[part].begin == 0) slices.push_back(parts[part]);
    slices.back().end = parts[part].end;
  }
  return slices;
}

PartPlan plan_parts(const LabelRequest& request) {
  const std::string& output = request.output.path;
  for (const std::string& input : request.inputs) {
    require_file_or_folder(input);
    forbid_writing_into(input, output);
  }
  const formats::Inputs files(request.inputs, request.encoding);
  PartPlan plan{
      .part_size = request.part_size != 0 ? request.part_size : usual_part_size(files.paths()),
      .several_sources = files.has_several_sources(),
      .skipped = files.skipped()};
  for (const std::string& path : files.paths()) {
    const std::vector<formats::Slice> slices = formats::cut_into_slices(
        path, plan.part_size,
        {.fen_column = request.fen_column, .moves_column = request.moves_column}, request.encoding);
    plan.parts.insert(plan.parts.end(), slices.begin(), slices.end());
  }
  return plan;
}

}  // namespace gridmate::jobs
