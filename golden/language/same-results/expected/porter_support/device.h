// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Small device functions that HIP lacks or defines in another way.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_DEVICE_THREADS_WITH
#define PORTER_DEVICE_THREADS_WITH
namespace porter {
#ifdef __HIP__
namespace detail {
// HIP's counting barriers go wrong once a thread of the block has returned.
__device__ inline int threads_with(bool vote) {
  __shared__ int4 total;  // 16 bytes, so that dynamic shared memory stays aligned
  total.x = 0;
  __syncthreads();
  const unsigned long long votes = __ballot(vote);
  if (vote && int(__lane_id()) == __builtin_ctzll(votes)) atomicAdd(&total.x, __builtin_popcountll(votes));
  __syncthreads();
  const int count = total.x;
  __syncthreads();
  return count;
}
}  // namespace detail
#endif
}  // namespace porter
#endif

#ifndef PORTER_DEVICE_SYNCTHREADS_COUNT
#define PORTER_DEVICE_SYNCTHREADS_COUNT
namespace porter {
#ifdef __HIP__
__device__ inline int syncthreads_count(int vote) { return detail::threads_with(vote); }
#else
template <class... A>
__device__ auto syncthreads_count(A... a) -> decltype(__syncthreads_count(a...)) { return __syncthreads_count(a...); }
#endif
}  // namespace porter
#endif

#ifndef PORTER_DEVICE_SYNCTHREADS_OR
#define PORTER_DEVICE_SYNCTHREADS_OR
namespace porter {
#ifdef __HIP__
__device__ inline int syncthreads_or(int vote) { return detail::threads_with(vote) != 0; }
#else
template <class... A>
__device__ auto syncthreads_or(A... a) -> decltype(__syncthreads_or(a...)) { return __syncthreads_or(a...); }
#endif
}  // namespace porter
#endif

#ifndef PORTER_DEVICE_SYNCTHREADS_AND
#define PORTER_DEVICE_SYNCTHREADS_AND
namespace porter {
#ifdef __HIP__
__device__ inline int syncthreads_and(int vote) { return detail::threads_with(!vote) == 0; }
#else
template <class... A>
__device__ auto syncthreads_and(A... a) -> decltype(__syncthreads_and(a...)) { return __syncthreads_and(a...); }
#endif
}  // namespace porter
#endif

#ifndef PORTER_DEVICE_RSQRT_FLOAT
#define PORTER_DEVICE_RSQRT_FLOAT
#ifdef __HIP__
template <class = void> __device__ inline float rsqrt(float x) { return rsqrtf(x); }
#endif
#endif

#ifndef PORTER_DEVICE_SINPI_FLOAT
#define PORTER_DEVICE_SINPI_FLOAT
#ifdef __HIP__
template <class = void> __device__ inline float sinpi(float x) { return sinpif(x); }
#endif
#endif

#ifndef PORTER_DEVICE_JN_FLOAT
#define PORTER_DEVICE_JN_FLOAT
#ifdef __HIP__
template <class = void> __device__ inline float jn(int n, float x) { return jnf(n, x); }
#endif
#endif
