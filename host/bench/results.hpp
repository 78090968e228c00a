#pragma once

// What a run of `gridmate bench` finds: plain data.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "host/bench/telemetry.hpp"

namespace gridmate::jobs::bench {

/// What tells a device from others, in this run and in later ones.
struct Identity {
  std::string name;  ///< as in "node7/gpu1"
  std::string host;
  std::string kind;  ///< the same for devices that should be equally fast
  std::string uuid;  ///< this and the rest only for a GPU
  std::string pci_address;
  std::string driver_version;
  std::string runtime_version;

  bool is_gpu() const { return !uuid.empty(); }
};

enum class Status : std::uint8_t { kOk, kSlow, kWrong, kFault, kHung, kMissing };

inline constexpr std::array<std::string_view, 6> kStatusNames{"ok",    "slow", "wrong",
                                                              "fault", "hung", "missing"};

inline std::string_view name_of(Status status) { return kStatusNames[static_cast<int>(status)]; }

/// The samples of one unit at one size.
struct Measurement {
  std::string unit;
  std::uint64_t size = 0;
  double median = 0;  ///< items a second
  double spread = 0;  ///< the range of the middle half, as a share of the median
  std::uint64_t samples = 0;
};

struct MemoryCoverage {
  std::uint64_t checked_bytes = 0;
  std::uint64_t free_bytes = 0;  ///< 0 where a file does not say
};

/// As in "1986 of 1986 MiB".
std::string describe(const MemoryCoverage& memory);

/// The first record or word in which an answer differed, as text.
struct Evidence {
  std::string input;
  std::string expected;
  std::string found;
};

/// Stands for a unit where the memory check is meant.
inline constexpr std::string_view kMemoryCheck = "memory";

/// A wrong answer. All work is seeded, so its unit and size give the whole input again.
struct Mistake {
  std::string unit;
  std::uint64_t size = 0;
  std::string backend;
  std::uint64_t threads = 0;
  std::uint64_t memory = 0;  ///< the option of that name; 0 for its default
  Evidence evidence{};
};

struct DeviceResult {
  Identity identity;
  Status status = Status::kOk;
  std::vector<std::string> problems;  ///< why the status is not kOk
  std::vector<std::string> warnings;
  std::vector<Measurement> measurements;
  MemoryCoverage memory;  ///< of a burn-in's fullest pass
  Telemetry telemetry;
  std::optional<Mistake> mistake;
  std::string peer_name;  ///< of the GPU that it copied to
  std::string peer_uuid;
  std::vector<Measurement> old_rates;  ///< those of the old run that it was held to
  bool too_noisy = false;              ///< to tell whether it is slow

  /// Whether it did all its work right, so that its rates may be set beside others.
  bool is_sound() const { return status == Status::kOk || status == Status::kSlow; }

  void fail(Status how, std::string problem) {
    status = how;
    problems.push_back(std::move(problem));
  }

  /// As in "node7/gpu1 gave a wrong answer in ...".
  std::vector<std::string> findings() const;

  /// Null if there is none.
  const Measurement* find(std::string_view unit, std::uint64_t size) const;

  /// 0 if the unit was not measured.
  std::uint64_t largest_size(std::string_view unit) const;
};

/// What tells a reader which run is meant.
struct RunName {
  std::string file;
  std::string started;
  std::string program_version;
  std::string devices;  ///< as in "8 devices on node7"
};

struct Results {
  std::string program_version;
  std::string started;  ///< in UTC, as in 2026-01-31T12:00:00Z
  double seconds = 0;
  bool burn_in = false;
  double tolerance = 0;
  std::vector<DeviceResult> devices;
  std::vector<std::string> problems;  ///< those of no one device
  std::vector<std::string> doubts;    ///< the warnings about no one device
  std::optional<RunName> old_run;
  std::string file;  ///< where it was read from, or is saved

  RunName name() const;

  /// A line for each problem. The run has passed if there is none.
  std::vector<std::string> findings() const;

  std::vector<std::string> warnings() const;
};

/// The median and spread of some rates, of which there is at least one.
Measurement summarise(std::string_view unit, std::uint64_t size, const std::vector<double>& rates);

using Group = std::vector<const DeviceResult*>;

template <class Predicate>
Group those_of(std::span<const DeviceResult> devices, const Predicate& belongs) {
  Group group;
  for (const DeviceResult& device : devices) {
    if (belongs(device)) group.push_back(&device);
  }
  return group;
}

/// A GPU's name changes with the ranks and with what a scheduler shows them.
inline bool is_same_device(const Identity& a, const Identity& b) {
  return a.host == b.host && a.uuid == b.uuid && (a.is_gpu() || a.name == b.name);
}

}  // namespace gridmate::jobs::bench
