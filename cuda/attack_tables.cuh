#pragma once

#include "core/attacks.hpp"
#include "cuda/runtime.cuh"

namespace gridmate::cuda {

/// Fills the attack tables of the source file that includes this, on the current device.
static inline void upload_attack_tables(const Stream& stream) {
  const AttackTables& tables = detail::host_attack_tables;
  check(cudaMemcpyToSymbolAsync(detail::device_attack_tables, &tables, sizeof tables, 0,
                                cudaMemcpyHostToDevice, stream),
        "loading its kernels and tables");
  stream.wait();  // other streams may use them too
}

}  // namespace gridmate::cuda
