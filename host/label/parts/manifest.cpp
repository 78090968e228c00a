#include "host/label/parts/saved.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "host/system/checksum.hpp"
#include "host/system/disk_file.hpp"

namespace gridmate::jobs {
namespace {

/// Goes up when the same inputs and options would give other parts.
constexpr int kVersion = 1;

std::string describe_tables(const std::optional<std::string>& folder) {
  if (!folder) return "";
  const auto tables =
      std::ranges::count(std::filesystem::directory_iterator(*folder), ".rtbw",
                         [](const auto& entry) { return entry.path().extension(); });
  return fmt::format("{} with {} tables", *folder, tables);
}

}  // namespace

store::Identity identity_of(const PartPlan& plan, const LabelRequest& request,
                            const formats::Schema& schema, std::string_view extension) {
  store::Identity identity;
  const auto add = [&](Phrase name, const auto& value) {
    identity.push_back({std::move(name), fmt::to_string(value)});
  };

  add("the version of gridmate's parts", kVersion);
  add("the number of inputs", std::ranges::count(plan.parts, 0U, &formats::Slice::begin));
  std::size_t inputs = 0;
  std::uint64_t cuts = 0;
  for (const formats::Slice& part : plan.parts) {
    cuts = system::checksum(fmt::format("{},", part.end), cuts);
    if (part.begin > 0) continue;
    add(fmt::format("input {}", ++inputs), part.path);
    add("the size of " + part.path, part.file_size);
    add("the modification time of " + part.path, system::DiskFile(part.path, O_RDONLY).modified());
  }

  add(OptionName{"fen_column"}, request.fen_column);
  // A manifest from before these options has no line for them.
  if (!request.moves_column.empty()) add(OptionName{"moves_column"}, request.moves_column);
  if (!request.encoding.empty()) add(OptionName{"encoding"}, request.encoding);
  if (request.unique) add(OptionName{"unique"}, true);
  if (request.unique_games) add(OptionName{"unique_games"}, true);
  if (request.where) add(OptionName{"where"}, *request.where);
  if (request.unique_moves) add(OptionName{"unique_moves"}, true);
  if (request.reaches) add(OptionName{"reaches"}, *request.reaches);
  if (request.position) add(OptionName{"position"}, *request.position);
  if (request.sample) add(OptionName{"sample"}, *request.sample);
  for (const auto& [name, share] : request.split) add(OptionName{"split"} + " " + name, share);
  if (request.seed != 0) add(OptionName{"seed"}, request.seed);
  if (request.move_space != MoveSpace::kNone)
    add(OptionName{"move_space"}, kMoveSpaceNames[static_cast<std::size_t>(request.move_space)]);
  if (extension.starts_with(".pgn")) add(OptionName{"tags"}, fmt::join(request.tags, ","));
  add(OptionName{"chess960"}, request.chess960);
  add(OptionName{"per_ply"}, request.per_ply);
  add(OptionName{"winnability"}, kWinnabilityNames[static_cast<std::size_t>(request.winnability)]);
  add(OptionName{"budget"}, request.budget.value_or(kDefaultBudget));
  add(OptionName{"mate"}, request.mate);
  add(OptionName{"syzygy"}, describe_tables(request.syzygy));
  add(OptionName{"verify"}, request.verify);
  std::string columns;
  for (const formats::Field& field : schema) columns += (columns.empty() ? "" : ",") + field.name;
  add("the list of columns", columns);
  add("the format", extension);
  add(OptionName{"part_size"}, plan.part_size);
  add("the number of parts", plan.parts.size());
  add("the checksum of the cuts", cuts);
  return identity;
}

}  // namespace gridmate::jobs
