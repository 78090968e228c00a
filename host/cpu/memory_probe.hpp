#pragma once

#include "core/memory_probe.hpp"

namespace gridmate::cpu {

/// The memory of the CPU and the reference: up to `bytes` of the host's own.
std::unique_ptr<MemoryProbe> make_memory_probe(std::size_t bytes);

}  // namespace gridmate::cpu
