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

#ifndef PORTER_WARP_ACTIVEMASK
#define PORTER_WARP_ACTIVEMASK
namespace porter {
__device__ __forceinline__ unsigned activemask() {
#if defined(__CUDACC__) && !defined(__HIP__)
  return __activemask();
#else
  return ballot_sync(0xffffffffu, 1);
#endif
}
}  // namespace porter
#endif

#ifndef PORTER_WARP_OVERLOAD_FOR
#define PORTER_WARP_OVERLOAD_FOR
#if !defined(__CUDACC__) || defined(__HIP__)
struct __half;
struct __half2;
struct __hip_bfloat16;
struct __hip_bfloat162;
#endif
namespace porter {
namespace detail {
#if defined(__CUDACC__) && !defined(__HIP__)
template <class T>
__device__ auto overload_for(T value) -> decltype(__shfl_sync(0u, value, 0));
#else
// The types that CUDA shuffles. Any other converts to one of them, as `short` does to `int`.
__device__ int overload_for(int);
__device__ unsigned overload_for(unsigned);
__device__ long overload_for(long);
__device__ unsigned long overload_for(unsigned long);
__device__ long long overload_for(long long);
__device__ unsigned long long overload_for(unsigned long long);
__device__ float overload_for(float);
__device__ double overload_for(double);
__device__ __half overload_for(__half);
__device__ __half2 overload_for(__half2);
__device__ __hip_bfloat16 overload_for(__hip_bfloat16);
__device__ __hip_bfloat162 overload_for(__hip_bfloat162);

template <class T>
__device__ __forceinline__ T read_lane(PORTER_MAYBE_UNSET T value, int lane) {
  int words[2] = {};
  __builtin_memcpy(words, static_cast<void*>(&value), sizeof(T));
  words[0] = wavefront_read(words[0], lane);
  if (sizeof(T) > 4) words[1] = wavefront_read(words[1], lane);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}
#endif
}  // namespace detail
}  // namespace porter
#endif

#ifndef PORTER_WARP_SHFL_SYNC
#define PORTER_WARP_SHFL_SYNC
namespace porter {
// The value of `lane`, modulo `width`, in the caller's segment of `width` lanes.
template <class T>
__device__ __forceinline__ auto shfl_sync(
    unsigned mask, PORTER_MAYBE_UNSET T value, int lane, int width = 32)
    -> decltype(detail::overload_for(value)) {
#if defined(__CUDACC__) && !defined(__HIP__)
  return __shfl_sync(mask, value, lane, width);
#else
  (void)mask;
  const int self = detail::wavefront_lane(), last = (width - 1) & 31;
  const int source = (self & ~last) | (lane & last);
  return detail::read_lane<decltype(detail::overload_for(value))>(value, source);
#endif
}
}  // namespace porter
#endif

#ifndef PORTER_WARP_LANES_EQUAL_TO
#define PORTER_WARP_LANES_EQUAL_TO
namespace porter {
#if !defined(__CUDACC__) || defined(__HIP__)
namespace detail {
// The lanes of `mask` whose value has the same bits as that of the lowest lane in `candidates`.
template <class T>
__device__ __forceinline__ unsigned lanes_equal_to(unsigned candidates, unsigned mask, T value) {
  const T first = shfl_sync(mask, value, __builtin_ctz(candidates));
  unsigned long long own_bits = 0, first_bits = 0;
  __builtin_memcpy(&own_bits, &value, sizeof(T));
  __builtin_memcpy(&first_bits, &first, sizeof(T));
  return ballot_sync(mask, own_bits == first_bits);
}
}  // namespace detail
#endif
}  // namespace porter
#endif

#ifndef PORTER_WARP_MATCH_ANY_SYNC
#define PORTER_WARP_MATCH_ANY_SYNC
namespace porter {
template <class T>
__device__ __forceinline__ unsigned match_any_sync(unsigned mask, T value) {
#if defined(__CUDACC__) && !defined(__HIP__)
  return __match_any_sync(mask, value);
#else
  const decltype(detail::overload_for(value)) key = value;
  unsigned peers = 0;
  for (unsigned left = ballot_sync(mask, 1); left;) {
    const unsigned same = detail::lanes_equal_to(left, mask, key);
    if (same >> lane_id() & 1) peers = same;
    left &= ~same & (left - 1);
  }
  return peers;
#endif
}
}  // namespace porter
#endif

#ifndef PORTER_WARP_MATCH_ALL_SYNC
#define PORTER_WARP_MATCH_ALL_SYNC
namespace porter {
template <class T>
__device__ __forceinline__ unsigned match_all_sync(unsigned mask, T value, int* agree) {
#if defined(__CUDACC__) && !defined(__HIP__)
  return __match_all_sync(mask, value, agree);
#else
  const decltype(detail::overload_for(value)) key = value;
  const unsigned members = ballot_sync(mask, 1);
  const bool same = detail::lanes_equal_to(members, mask, key) == members;
  *agree = same;
  return same ? members : 0;
#endif
}
}  // namespace porter
#endif
