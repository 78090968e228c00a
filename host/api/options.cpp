#include "host/api/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "host/formats/diagnostic.hpp"

namespace gridmate::api {
namespace {

template <class Number>
Number within(std::string_view name, Number value, Number lowest, Number highest) {
  if (value >= lowest && value <= highest) return value;
  throw BadArgument(fmt::format("{} goes from {} to {}, not {}", name, lowest, highest, value));
}

/// `names` are in the order of the enum.
template <class Enum>
Enum named(std::span<const std::string_view> names, std::string_view name, std::string_view rule) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  throw BadArgument(fmt::format("{}, not {}", rule, formats::excerpt(name)));
}

}  // namespace

jobs::BackendOptions backend_options(const RunOptions& options) {
  jobs::BackendOptions backend{
      .kind = named<jobs::BackendKind>(jobs::kBackendNames, options.backend,
                                       "backend is auto, cuda, cpu or reference"),
      .devices = options.devices,
      .memory = options.memory};
  if (options.threads < 0) throw BadArgument("threads cannot be negative");
  if (backend.has_unused_devices()) {
    throw BadArgument("devices names GPUs, which the backend " + options.backend + " does not use");
  }
  for (const int device : options.devices) {
    if (std::ranges::count(options.devices, device) > 1) {
      throw BadArgument(fmt::format("devices names GPU {} twice", device));
    }
  }
  return backend;
}

jobs::LabelOptions label_options(const LabelRequest& request) {
  if (request.budget) within("budget", *request.budget, 1U, jobs::kMostBudget);
  return {.columns = request.columns,
          .tags = request.tags,
          .fen_column = request.fen_column,
          .chess960 = request.run.chess960,
          .per_ply = request.per_ply,
          .unique = request.unique,
          .verify = within("verify", request.run.verify, 0.0, 1.0),
          .memory = jobs::host_memory_budget(backend_options(request.run)),
          .winnability = named<jobs::WinnabilityMode>(jobs::kWinnabilityNames, request.winnability,
                                                      "winnability is quick or full"),
          .budget = request.budget,
          .mate = request.mate,
          .syzygy = request.syzygy};
}

jobs::PerftRequest perft_request(int depth, const CountOptions& options) {
  return {.moves = options.moves,
          .depth = within("depth", depth, 0, kMaxPerftDepth),
          .merge = options.hash,
          .verify = within("verify", options.run.verify, 0.0, 1.0)};
}

}  // namespace gridmate::api
