#pragma once

#include <chrono>
#include <optional>

#include "host/bench/results.hpp"
#include "host/cluster/cluster.hpp"
#include "host/cluster/devices.hpp"
#include "host/formats/table_writer.hpp"

namespace gridmate::jobs::bench {

/// host/api/options.cpp says what each option means.
struct BenchRequest {
  std::chrono::milliseconds time = std::chrono::seconds(30);
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  bool burn_in = false;
  double tolerance = 0.15;
  std::size_t expected_devices = 0;  ///< 0 for any number
  std::string json;
  std::string report;
  std::string compare;
  formats::OutputOptions output;
  BackendOptions backend;
};

struct BenchReport {
  Results results;
  bool written = true;  ///< whether all outputs were
};

/// Times and checks every device of every rank. Each that fails is a failed check. All ranks must
/// call it, and only the lead has a report. `version` is gridmate's.
std::optional<BenchReport> run_bench(const BenchRequest& request, std::string_view version,
                                     Cluster& cluster, const JobContext& context);

}  // namespace gridmate::jobs::bench
