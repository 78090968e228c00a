#include "host/cluster/race.hpp"

#include <algorithm>
#include <cstdint>

#include "core/error.hpp"
#include "host/cpu/threads.hpp"
#include "host/system/limits.hpp"

namespace gridmate {

bool gpus_end_first(const Workload& work, std::size_t threads, std::size_t gpus) {
  constexpr double kStartSeconds = 0.4;
  const auto on_host = [&](double seconds) {
    return std::max((work.reading + seconds) / static_cast<double>(threads), work.in_order);
  };
  const double on_gpus = std::max(on_host(work.feeding), work.on_gpu / static_cast<double>(gpus));
  return kStartSeconds + on_gpus < on_host(work.on_cpu);
}

bool worth_a_gpu(const Workload& work, const BackendOptions& options) {
  const std::size_t threads = std::min<std::size_t>(cpu::thread_count(), system::limits().cores);
  // Counting the GPUs starts their driver, so it is done only where their number decides.
  if (options.kind != BackendKind::kAuto || gpus_end_first(work, threads, 1)) return true;
  try {
    return gpus_end_first(work, threads, SIZE_MAX) &&
           gpus_end_first(work, threads, list_devices().size());
  } catch (const Error&) {
    return false;
  }
}

}  // namespace gridmate
