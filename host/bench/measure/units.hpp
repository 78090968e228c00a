#pragma once

// The fixed work that `gridmate bench` times and checks.

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "core/engines/backend.hpp"
#include "core/engines/device.hpp"
#include "core/error.hpp"
#include "host/bench/results.hpp"
#include "host/system/timings.hpp"

namespace gridmate::jobs::bench {

using system::Stopwatch;

/// Rates of different versions do not compare. Raise it when a unit or its questions change, but
/// not for a new unit.
inline constexpr int kWorkVersion = 1;

/// A device that is open for measuring.
struct OpenDevice {
  std::unique_ptr<PerftEngine> perft;
  std::unique_ptr<LabelEngine> labels;
  std::unique_ptr<MemoryProbe> memory;
  bool on_host = true;  ///< batches go to all threads. A GPU has one, so as not to slow the others
  std::unique_ptr<Backend> for_jobs{};
  std::unique_ptr<MemoryProbe> peer{};  ///< another GPU's. With one, there are no engines
};

class WrongAnswer : public Error {
 public:
  WrongAnswer(const std::string& cause, Evidence first)
      : Error(cause), evidence(std::make_shared<Evidence>(std::move(first))) {}

  std::shared_ptr<const Evidence> evidence;  ///< shared, as copying an exception must not throw
};

/// What a device did, and how long that took without the preparing and checking.
struct Timing {
  std::uint64_t items = 0;
  double seconds = 0;
};

/// Does a unit once at one size. Throws WrongAnswer.
using Trial = std::function<Timing()>;

/// What a unit's rate mostly rests on, on a GPU.
enum class Bound : std::uint8_t {
  kLink,  ///< to the host
  kPath,  ///< to another GPU
  kChip,
  kFeed,   ///< the chip, the link and the host thread that feeds them
  kClock,  ///< of a CPU, and nothing else
};

/// One kind of work, on a ladder of sizes, so that the fastest device and the slowest each find one
/// that takes a fraction of a second.
struct Unit {
  std::string_view name;
  std::string_view items;      ///< what its rate counts
  std::string_view size_text;  ///< a format for a size
  std::vector<std::uint64_t> sizes;
  double growth;  ///< about how many times longer each size takes than the one before

  /// Gives no trial if the device has no room for that size, or the unit is not for it.
  Trial (*prepare)(OpenDevice& opened, std::uint64_t size);

  Bound bound;
  bool is_in_every_run = true;  ///< of any device, by any release

  std::string describe(std::uint64_t size) const;  ///< "depth 7"
  std::string describe_rate(double rate) const;    ///< "1.84 G nodes/s"
};

std::span<const Unit> units();

/// Null if there is none.
const Unit* find_unit(std::string_view name);

}  // namespace gridmate::jobs::bench
