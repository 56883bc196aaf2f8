#include <cub/cub.cuh>

using namespace cub;

__global__ void kernel(int* data) {
  using Reduce = cub::WarpReduce<int>;
  using Narrow = cub::WarpReduce<int, 8>;
  using Load = cub::BlockLoad<int, 96, 2, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using WholeLoad = cub::BlockLoad<int, 128, 2, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Exchange = cub::BlockExchange<int, 96, 2>;
  __shared__ Reduce::TempStorage sums[3];
  __shared__ Load::TempStorage loaded;
  __shared__ Exchange::TempStorage exchanged;
  int items[2];
  Load(loaded).Load(data, items);
  Exchange(exchanged).BlockedToWarpStriped(items, items);
  data[threadIdx.x] = Reduce(sums[threadIdx.x / 32]).Sum(items[0]) + LaneId();
}
