// A program that uses the library on GPU 0 and shares its CUDA runtime, for
// .ci/faults/unusable-gpu.

#include <dlfcn.h>

#include <gridmate/gridmate.hpp>
#include <iostream>

namespace {

std::optional<std::size_t> free_device_memory() {
  using MemGetInfo = int (*)(std::size_t*, std::size_t*);
  const auto measure = reinterpret_cast<MemGetInfo>(dlsym(RTLD_DEFAULT, "cudaMemGetInfo"));
  std::size_t free = 0;
  std::size_t total = 0;
  if (measure == nullptr || measure(&free, &total) != 0) return std::nullopt;
  return free;
}

/// The reader is returned, as it must hold nothing on the device once it is read.
gridmate::BatchReader run_jobs(const gridmate::RunOptions& run) {
  std::cout << "perft " << gridmate::perft(gridmate::kStartFen, 4, {.run = run}) << '\n';
  gridmate::BatchReader reader =
      gridmate::label_fens({"r6k/6pp/8/6N1/2Q5/8/8/6K1 w - -"}, {.mate = 4, .run = run});
  std::int64_t moves = 0;
  while (const auto batch = reader.next()) moves = std::get<std::int64_t>(batch->at(0, "mate_in"));
  std::cout << "mate in " << moves << " on " << reader.summary().value().backend << '\n';
  return reader;
}

}  // namespace

int main() {
  gridmate::RunOptions run{.devices = {0}};
  run_jobs(run);  // the kernels and their tables stay loaded
  const std::optional<std::size_t> before = free_device_memory();
  run.on_warning = [](const std::string& message) { std::cout << "warning: " << message << '\n'; };
  const gridmate::BatchReader reader = run_jobs(run);
  const std::optional<std::size_t> after = free_device_memory();
  if (before && after) std::cout << "holds " << *before - *after << " bytes\n";
}
