#pragma once

#include <functional>
#include <memory>

#include "core/stream.hpp"
#include "cuda/stream/arena.cuh"

namespace gridmate::cuda::stream {

/// What a chunk needs of a device. It serves one after another.
struct Workspace {
  explicit Workspace(const Device& device) : stream(device) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { cudaStreamSynchronize(stream); }  // after a failure, copies may still be under way

  Stream stream;
  Arena input{Arena::kTwinned, stream};
  Arena totals{Arena::kTwinned, stream};
  Arena records{Arena::kOnDevice, stream};
  Arena gaps{Arena::kTwinned, stream};
  Arena rows{Arena::kOnDevice, stream};
  Arena output{Arena::kTwinned, stream};
  PinnedBuffer<Stretch> stretches;
  PinnedBuffer<std::uint64_t> row_offsets;
  PinnedBuffer<std::uint8_t> kept;
};

/// The most device memory that a chunk takes for each byte of its text.
std::size_t memory_per_byte(const StreamPlan& plan);

/// Gets the workspace of a chunk that went all the way.
using GiveBack = std::function<void(std::unique_ptr<Workspace>)>;

std::unique_ptr<StreamChunk> make_chunk(const Device& device, const StreamOrder& order,
                                        std::unique_ptr<Workspace> workspace, GiveBack give_back);

}  // namespace gridmate::cuda::stream
