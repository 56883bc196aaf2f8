#include <cooperative_groups.h>
#include <cuda/std/type_traits>

namespace cg = cooperative_groups;

template <class T>
__global__ void reverse(T* data) {
  static_assert(cuda::std::is_arithmetic<T>::value, "numbers only");
  __shared__ T copy[256];
  cg::thread_block block = cg::this_thread_block();
  copy[block.thread_rank()] = data[block.thread_rank()];
  cg::sync(block);
  data[block.thread_rank()] = copy[block.size() - 1 - block.thread_rank()];
}

template __global__ void reverse(float*);
