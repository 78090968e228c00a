#pragma once

#include <cstddef>
#include <memory>

#include "core/backend.hpp"

namespace gridmate::cpu {

/// Works on the threads that oneTBB allows. `memory` bounds the frontiers and tables of a job.
std::unique_ptr<Backend> make_backend(std::size_t memory);

}  // namespace gridmate::cpu
