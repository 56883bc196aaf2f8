#include <hip/hip_runtime.h>
#include "porter_support/groups.h"

namespace cg = porter::cooperative_groups;

__global__ void row_sums(const float* in, float* out) {
  auto row = cg::tiled_partition<16>(cg::this_thread_block());
  float sum = cg::reduce(row, in[threadIdx.x], cg::plus<float>());
  if (row.thread_rank() == 0) out[row.meta_group_rank()] = sum;
}
