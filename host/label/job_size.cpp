#include "host/label/job_size.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace gridmate::jobs {
namespace {

/// The CPU has labelled less text than this, with no further work, before a GPU has started.
constexpr std::uintmax_t kBytesWorthAGpu = std::uintmax_t{256} << 20;

/// One hard position can take that long, so the size of the input says nothing.
constexpr int kMateAlwaysWorthAGpu = 4;

/// What a search for mates of 0 to 3 moves adds to the work on a position, in multiples of it.
constexpr std::array<std::uintmax_t, kMateAlwaysWorthAGpu> kMateWork = {0, 2, 64, 1024};

constexpr std::uintmax_t kPerPlyGrowth = 4;

}  // namespace

bool worth_a_gpu(std::uintmax_t bytes, const LabelRequest& options) {
  if (options.mate >= kMateAlwaysWorthAGpu) return true;
  // A full search for helpmates runs on the host: only the screening counts.
  const std::uintmax_t screening = options.winnability == WinnabilityMode::kOff ? 0 : 1;
  const std::uintmax_t work = 1 + screening + kMateWork[std::max(options.mate, 0)];
  return bytes >= kBytesWorthAGpu / work / (options.per_ply ? kPerPlyGrowth : 1);
}

}  // namespace gridmate::jobs
