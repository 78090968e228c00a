#include "host/label/parts/saved.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <filesystem>

#include "host/system/checksum.hpp"
#include "host/system/disk_file.hpp"

namespace gridmate::jobs {
namespace {

/// Goes up when the same inputs and options would give other parts.
constexpr int kVersion = 1;

}  // namespace

std::string describe_tables(const std::optional<std::string>& folder) {
  if (!folder) return "";
  std::error_code reported_later;
  const auto tables =
      std::ranges::count(std::filesystem::directory_iterator(*folder, reported_later), ".rtbw",
                         [](const auto& entry) { return entry.path().extension(); });
  return fmt::format("{} with {} tables", *folder, tables);
}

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

  identity.insert(identity.end(), request.saved.traits.begin(), request.saved.traits.end());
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
