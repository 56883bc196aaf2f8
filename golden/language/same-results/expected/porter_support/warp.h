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

#ifndef PORTER_WARP_BALLOT_SYNC
#define PORTER_WARP_BALLOT_SYNC
namespace porter {
__device__ __forceinline__ unsigned ballot_sync(unsigned mask, int predicate) {
#if defined(__CUDACC__) && !defined(__HIP__)
  return __ballot_sync(mask, predicate);
#else
  return unsigned(detail::wavefront_ballot(predicate) >> (detail::wavefront_lane() & 32)) & mask;
#endif
}
}  // namespace porter
#endif

#ifndef PORTER_WARP_ANY_SYNC
#define PORTER_WARP_ANY_SYNC
namespace porter {
__device__ __forceinline__ int any_sync(unsigned mask, int predicate) {
#if defined(__CUDACC__) && !defined(__HIP__)
  return __any_sync(mask, predicate);
#else
  return ballot_sync(mask, predicate) != 0;
#endif
}
}  // namespace porter
#endif

#ifndef PORTER_WARP_ANY
#define PORTER_WARP_ANY
namespace porter {
__device__ __forceinline__ int any(int predicate) {
#if defined(__CUDACC__) && !defined(__HIP__)
  return __any_sync(__activemask(), predicate);
#else
  return any_sync(0xffffffffu, predicate);
#endif
}
}  // namespace porter
#endif
