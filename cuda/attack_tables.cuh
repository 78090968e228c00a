#pragma once

#include "core/board/attacks.hpp"
#include "cuda/runtime.cuh"

namespace gridmate::detail {

// Each source file has its own copy on each device, and uploads it before its first kernel.
static __device__ AttackTables tables_of_this_file;

__device__ __forceinline__ const AttackTables& device_attack_tables() {
  return tables_of_this_file;
}

}  // namespace gridmate::detail

namespace gridmate::cuda {

/// Fills the attack tables of the source file that includes this, on the current device.
static inline void upload_attack_tables(const Stream& stream) {
  const AttackTables& tables = detail::host_attack_tables;
  check(cudaMemcpyToSymbolAsync(detail::tables_of_this_file, &tables, sizeof tables, 0,
                                cudaMemcpyHostToDevice, stream),
        "loading its kernels and tables");
  stream.wait();  // other streams may use them too
}

}  // namespace gridmate::cuda
