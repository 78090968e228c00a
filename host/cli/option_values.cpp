#include "host/cli/option_values.hpp"

#include <algorithm>

#include "host/formats/quantities.hpp"

namespace gridmate::cli {
namespace {

constexpr int kHighestDevice = 1023;
constexpr std::uint64_t kMostShards = 1'000'000;

}  // namespace

std::vector<int> parse_devices(std::string_view text) {
  std::vector<int> devices;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const auto device = static_cast<int>(
        formats::parse_whole_number(text.substr(start, end - start), 0, kHighestDevice));
    if (std::ranges::count(devices, device) > 0) formats::reject_value(text, "each device once");
    devices.push_back(device);
    start = end + 1;
  }
  return devices;
}

jobs::Shard parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) formats::reject_value(text, "a share such as 3/16");
  const std::uint64_t count = formats::parse_whole_number(text.substr(slash + 1), 1, kMostShards);
  const std::uint64_t number = formats::parse_whole_number(text.substr(0, slash), 1, count);
  return {static_cast<std::uint32_t>(number - 1), static_cast<std::uint32_t>(count)};
}

}  // namespace gridmate::cli
