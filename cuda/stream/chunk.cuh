#pragma once

#include <functional>
#include <memory>

#include "core/engines/stream.hpp"
#include "cuda/search/mate_finder.cuh"
#include "cuda/stream/workspace.cuh"

namespace gridmate::cuda::stream {

/// Gets the workspace of a chunk that went all the way.
using GiveBack = std::function<void(std::unique_ptr<Workspace>)>;

std::unique_ptr<StreamChunk> make_chunk(const Device& device, MateFinder& mates,
                                        const StreamOrder& order,
                                        std::unique_ptr<Workspace> workspace, GiveBack give_back);

}  // namespace gridmate::cuda::stream
