// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// CUDA's 32-thread warps on any AMD GPU. A 64-lane wavefront runs two warps side by side, and
// each function here sees only the caller's half.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_WARP_WAVEFRONT_LANE
#define PORTER_WARP_WAVEFRONT_LANE
namespace porter {
#if defined(__CUDACC__) && !defined(__HIP__)
#define PORTER_MAYBE_UNSET
#elif defined(__HIP__)
// Lanes that only receive in a shuffle may pass a variable that they never set.
#define PORTER_MAYBE_UNSET __attribute__((maybe_undef))
namespace detail {
__device__ __forceinline__ int wavefront_lane() { return __lane_id(); }
__device__ __forceinline__ unsigned long long wavefront_ballot(bool vote) { return __ballot(vote); }
__device__ __forceinline__ int wavefront_read(PORTER_MAYBE_UNSET int word, int lane) {
  return __builtin_amdgcn_ds_bpermute(lane << 2, word);
}
__device__ __forceinline__ void wavefront_fence() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
}  // namespace detail
#else  // A host compiler parses device code and never calls it.
#define PORTER_MAYBE_UNSET
namespace detail {
int wavefront_lane();
unsigned long long wavefront_ballot(bool vote);
int wavefront_read(int word, int lane);
void wavefront_fence();
}  // namespace detail
#endif
}  // namespace porter
#endif

#ifndef PORTER_WARP_LANE_ID
#define PORTER_WARP_LANE_ID
namespace porter {
// The caller's place in its warp, 0 to 31.
__device__ __forceinline__ unsigned lane_id() {
#if defined(__CUDACC__) && !defined(__HIP__)
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
#else
  return detail::wavefront_lane() & 31;
#endif
}
}  // namespace porter
#endif

#ifndef PORTER_WARP_SYNCWARP
#define PORTER_WARP_SYNCWARP
namespace porter {
// Lanes run in step, so this only keeps memory accesses from moving across it.
__device__ __forceinline__ void syncwarp(unsigned mask = 0xffffffffu) {
#if defined(__CUDACC__) && !defined(__HIP__)
  __syncwarp(mask);
#else
  (void)mask;
  detail::wavefront_fence();
#endif
}
}  // namespace porter
#endif
