// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// CUB's warp functions for 32-thread warps. hipCUB's work on a whole wavefront.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#include "warp.h"

#ifndef PORTER_CUB_LOADDIRECTWARPSTRIPED
#define PORTER_CUB_LOADDIRECTWARPSTRIPED
namespace porter {
// Where a thread's item stands, when each warp's items are dealt out to its lanes in turn.
__device__ inline int warp_striped(int thread, int item, int items) {
  return thread / 32 * 32 * items + item * 32 + thread % 32;
}

template <class T, int Items, class Iterator>
__device__ void LoadDirectWarpStriped(int thread, Iterator from, T (&items)[Items],
                                      int valid = 0x7fffffff) {
  for (int i = 0; i < Items; ++i)
    if (warp_striped(thread, i, Items) < valid) items[i] = from[warp_striped(thread, i, Items)];
}
template <class T, class Default, int Items, class Iterator>
__device__ void LoadDirectWarpStriped(int thread, Iterator from, T (&items)[Items], int valid,
                                      Default outside) {
  for (T& item : items) item = outside;
  porter::LoadDirectWarpStriped(thread, from, items, valid);
}

template <class T, int Items, class Iterator>
__device__ void StoreDirectWarpStriped(int thread, Iterator to, T (&items)[Items],
                                       int valid = 0x7fffffff) {
  for (int i = 0; i < Items; ++i)
    if (warp_striped(thread, i, Items) < valid) to[warp_striped(thread, i, Items)] = items[i];
}
}  // namespace porter
#endif

#ifndef PORTER_CUB_BLOCKEXCHANGE
#define PORTER_CUB_BLOCKEXCHANGE
#if defined(__CUDACC__) && !defined(__HIP__)
#include <cub/block/block_exchange.cuh>
namespace porter { using cub::BlockExchange; }
#elif defined(__HIP__)
#include <hipcub/block/block_exchange.hpp>
namespace porter {
// hipCUB's exchange, with warp-striped arrangements that are 32 threads wide.
template <class T, int X, int Items, bool TimeSliced = false, int Y = 1, int Z = 1, int Architecture = 0>
class BlockExchange : public hipcub::BlockExchange<T, X, Items, TimeSliced, Y, Z> {
  using Base = hipcub::BlockExchange<T, X, Items, TimeSliced, Y, Z>;

 public:
  using TempStorage = typename Base::TempStorage;
  __device__ BlockExchange() : BlockExchange(own_storage()) {}
  __device__ BlockExchange(TempStorage& storage) : Base(storage), slots_(reinterpret_cast<T*>(&storage)) {
    static_assert(sizeof(TempStorage) >= sizeof(T) * X * Y * Z * Items, "room for every item");
  }

  template <class Out>
  __device__ void BlockedToWarpStriped(const T (&in)[Items], Out (&out)[Items]) {
    for (int i = 0; i < Items; ++i) slots_[thread() * Items + i] = in[i];
    syncwarp();
    for (int i = 0; i < Items; ++i) out[i] = slots_[warp_striped(thread(), i, Items)];
  }
  __device__ void BlockedToWarpStriped(T (&items)[Items]) { BlockedToWarpStriped(items, items); }

  template <class Out>
  __device__ void WarpStripedToBlocked(const T (&in)[Items], Out (&out)[Items]) {
    for (int i = 0; i < Items; ++i) slots_[warp_striped(thread(), i, Items)] = in[i];
    syncwarp();
    for (int i = 0; i < Items; ++i) out[i] = slots_[thread() * Items + i];
  }
  __device__ void WarpStripedToBlocked(T (&items)[Items]) { WarpStripedToBlocked(items, items); }

 private:
  static __device__ int thread() { return (threadIdx.z * Y + threadIdx.y) * X + threadIdx.x; }
  static __device__ TempStorage& own_storage() {
    __shared__ TempStorage storage;
    return storage;
  }

  T* slots_;
};
}  // namespace porter
#endif
#endif
