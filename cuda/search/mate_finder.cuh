#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <span>

#include "core/engines/backend.hpp"
#include "cuda/arena.cuh"

namespace gridmate::cuda {

/// Searches for forced mates from positions that are on the device. Any number of threads may use
/// one at once. It holds nothing until the first does, and needs load_record_kernels().
class MateFinder {
 public:
  /// It takes one part in this many of the device's memory.
  static constexpr std::size_t kShareIsOneIn = 16;

  explicit MateFinder(const Device& device) : device_(device) {}

  /// Fills `mates`, on the device, and waits. No stream may still be writing `positions`.
  void find(std::span<const Position> positions, int max_moves, ForcedMate* mates,
            const SearchProgress& on_progress);

 private:
  /// The memory of one search. A second fills the device while the first looks at its plan.
  struct Room {
    explicit Room(const Device& device) : stream(device) {}
    ~Room() { cudaStreamSynchronize(stream); }  // after a failure, a copy may still be under way

    void search(std::span<const Position> positions, int max_moves, std::size_t memory,
                ForcedMate* mates, const SearchProgress& on_progress);

    Stream stream;
    Arena plans{Arena::kTwinned, stream};
    Arena plies{Arena::kOnDevice, stream};
  };

  static constexpr std::size_t kRooms = 2;

  const Device& device_;
  std::atomic<std::size_t> searches_ = 0;
  std::array<std::mutex, kRooms> doors_;
  std::array<std::optional<Room>, kRooms> rooms_;
};

}  // namespace gridmate::cuda
