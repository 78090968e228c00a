#pragma once

// GM_INLINE marks a function that is compiled for the host and the device. Inlining is forced, so
// that a caller built for newer CPU instructions gets its own copy built with them.
#ifdef __CUDACC__
#define GM_INLINE __host__ __device__ __forceinline__
#else
#define GM_INLINE __attribute__((always_inline)) inline
#endif
