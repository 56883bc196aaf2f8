#include <hip/hip_runtime.h>
#include <hipcub/hipcub.hpp>
#include "porter_support/cub.h"
#include "porter_support/warp.h"

using namespace hipcub;

__global__ void kernel(int* data) {
  using Reduce = hipcub::WarpReduce<int, 32>;
  using Narrow = hipcub::WarpReduce<int, 8>;
  using Load = hipcub::BlockLoad<int, 96, 2, hipcub::BLOCK_LOAD_TRANSPOSE>;
  using WholeLoad = hipcub::BlockLoad<int, 128, 2, hipcub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Exchange = porter::BlockExchange<int, 96, 2>;
  __shared__ Reduce::TempStorage sums[3];
  __shared__ Load::TempStorage loaded;
  __shared__ Exchange::TempStorage exchanged;
  int items[2];
  Load(loaded).Load(data, items);
  Exchange(exchanged).BlockedToWarpStriped(items, items);
  data[threadIdx.x] = Reduce(sums[threadIdx.x / 32]).Sum(items[0]) + porter::lane_id();
}
