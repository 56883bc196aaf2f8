#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void kernel() { cg::this_cluster().sync(); }
