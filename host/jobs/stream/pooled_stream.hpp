#pragma once

#include "host/jobs/stream/gpu_pool.hpp"

namespace gridmate::jobs {

/// Null if the pool's devices have no stream engines.
std::unique_ptr<StreamEngine> make_pooled_stream_engine(std::shared_ptr<GpuPool::Roster> roster);

}  // namespace gridmate::jobs
