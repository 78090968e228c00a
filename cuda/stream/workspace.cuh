#pragma once

#include <span>

#include "core/engines/stream.hpp"
#include "cuda/arena.cuh"

namespace gridmate::cuda::stream {

/// The host follows the numbers that come down, so a damaged one must not lead it astray.
inline void require_sound(bool sound) {
  if (!sound) throw DeviceFault("the GPU has sent back sizes that cannot be right");
}

/// What a chunk needs of a device. It serves one after another.
struct Workspace {
  explicit Workspace(const Device& device) : stream(device) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { cudaStreamSynchronize(stream); }  // after a failure, copies may still be under way

  /// Brings an array down, and waits.
  template <class T>
  std::span<const T> fetch(PinnedBuffer<T>& buffer, const T* array, std::size_t count) const {
    if (count > buffer.size()) buffer.reserve(Arena::roomy(count));
    copy_async(buffer.data(), array, count, stream);
    stream.wait();
    return {buffer.data(), count};
  }

  Stream stream;
  Arena plan{Arena::kTwinned, stream};
  Arena totals{Arena::kTwinned, stream};
  Arena records{Arena::kOnDevice, stream};
  Arena gaps{Arena::kTwinned, stream};
  Arena rows{Arena::kOnDevice, stream};
  Arena decisions{Arena::kTwinned, stream};
  Arena answers{Arena::kTwinned, stream};  ///< to one question at a time
  Arena counts{Arena::kTwinned, stream};
  Arena holes{Arena::kTwinned, stream};
  Arena output{Arena::kTwinned, stream};
  PinnedBuffer<Stretch> stretches;
  PinnedBuffer<Position> positions;
  std::array<PinnedBuffer<RowKey>, 2> keys;  ///< by KeyKind
};

}  // namespace gridmate::cuda::stream
