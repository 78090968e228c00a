#pragma once

// host/api/options.cpp says what each option of these requests means.

#include <chrono>
#include <filesystem>
#include <optional>

#include "host/bench/results.hpp"
#include "host/cluster/cluster.hpp"
#include "host/cluster/devices.hpp"
#include "host/formats/table_writer.hpp"

namespace gridmate::jobs::bench {

enum class Level : std::uint8_t { kQuick, kStandard, kLong };

/// In the order of Level.
inline constexpr std::array<std::string_view, 3> kLevelNames{"quick", "standard", "long"};

inline constexpr std::chrono::seconds kDefaultTimeout{60};

struct Destinations {
  std::string json;
  std::string report;
  std::string prometheus;
  formats::OutputOptions table;
};

struct BenchRequest {
  Level level = Level::kStandard;
  std::optional<std::chrono::milliseconds> time;
  std::chrono::milliseconds timeout = kDefaultTimeout;
  bool burn_in = false;
  double tolerance = 0.15;
  std::size_t expected_devices = 0;  ///< 0 for any number
  std::string compare;
  std::string evidence;
  Destinations to;
  BackendOptions backend;
};

struct CompareRequest {
  std::vector<std::string> runs;  ///< the old and the new
  std::optional<double> tolerance;
  Destinations to;
};

struct ReportRequest {
  std::vector<std::string> runs;  ///< one
  Destinations to;
};

struct ReplayRequest {
  std::vector<std::string> runs;  ///< one
  std::chrono::milliseconds time = std::chrono::seconds(10);
  std::chrono::milliseconds timeout = kDefaultTimeout;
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

/// Judges a saved run as if it had been made with an older one to compare with.
BenchReport compare_runs(const CompareRequest& request, const JobContext& context);

/// Shows a saved run with the verdict that it has, which is no failed check now.
BenchReport report_run(const ReportRequest& request, const JobContext& context);

/// The device of a saved run whose wrong answer is to be replayed. Gives the request the backend,
/// threads and memory that it had, unless the request has its own.
DeviceResult prepare_replay_of(ReplayRequest& request);

/// Does that work again and again. A wrong answer is a failed check.
Results replay_mistake(const ReplayRequest& request, const DeviceResult& culprit,
                       const JobContext& context);

// What those commands share.

/// Tells the warnings, and then each problem with that severity.
void tell_findings(const Results& results, Severity severity, const JobContext& context);

/// Throws unless `count` files are named. `usage` completes "give ...".
void require_runs(const std::vector<std::string>& runs, std::size_t count, std::string_view usage);

/// Saves each device that gave a wrong answer as a run of its own in `folder`, and gives it a
/// warning with the command that replays it. A file that cannot be written is told of.
void save_mistakes(Results& results, const std::filesystem::path& folder,
                   const JobContext& context);

}  // namespace gridmate::jobs::bench
