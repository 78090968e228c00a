#include "host/api/options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/formats/diagnostic.hpp"

namespace gridmate::api {
namespace {

template <class Number>
Number within(std::string_view name, Number value, Number lowest, Number highest) {
  if (value >= lowest && value <= highest) return value;
  throw BadArgument(fmt::format("{} goes from {} to {}, not {}", name, lowest, highest, value));
}

jobs::BackendKind backend_kind(const std::string& name) {
  using enum jobs::BackendKind;
  if (name == "auto") return kAuto;
  if (name == "cuda") return kCuda;
  if (name == "cpu") return kCpu;
  if (name == "reference") return kReference;
  throw BadArgument("backend is auto, cuda, cpu or reference, not " + formats::excerpt(name));
}

jobs::WinnabilityMode winnability_mode(const std::string& name) {
  using enum jobs::WinnabilityMode;
  if (name.empty()) return kOff;
  if (name == "quick") return kQuick;
  if (name == "full") return kFull;
  throw BadArgument("winnability is quick or full, not " + formats::excerpt(name));
}

}  // namespace

jobs::BackendOptions backend_options(const RunOptions& options) {
  using enum jobs::BackendKind;
  const jobs::BackendKind kind = backend_kind(options.backend);
  if (options.threads < 0) throw BadArgument("threads cannot be negative");
  if (!options.devices.empty() && (kind == kCpu || kind == kReference)) {
    throw BadArgument("devices names GPUs, which the backend " + options.backend + " does not use");
  }
  for (const int device : options.devices) {
    if (std::ranges::count(options.devices, device) > 1) {
      throw BadArgument(fmt::format("devices names GPU {} twice", device));
    }
  }
  return {.kind = kind, .devices = options.devices, .memory = options.memory};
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
          .winnability = winnability_mode(request.winnability),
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
