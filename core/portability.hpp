#pragma once

// GM_INLINE marks a function that is compiled for the host and the device. Inlining is forced, so
// that a caller built for newer CPU instructions gets its own copy built with them.
#ifdef __CUDACC__
#define GM_INLINE __host__ __device__ __forceinline__
#elif defined(GRIDMATE_NO_FORCED_INLINING)
#define GM_INLINE inline
#else
#define GM_INLINE __attribute__((always_inline)) inline
#endif

// GM_SHARED is the same for larger functions, where the compiler may decide, and GM_OUTLINED for
// those that must have one copy. A constexpr function needs no mark.
#ifdef __CUDACC__
#define GM_SHARED __host__ __device__ inline
#define GM_OUTLINED __host__ __device__ __noinline__ inline
#else
#define GM_SHARED inline
#define GM_OUTLINED inline
#endif
