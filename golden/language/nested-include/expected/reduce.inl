#include "porter_support/warp.h"
__device__ inline int first_lane(int value) { return porter::shfl_sync(0xffffffff, value, 0); }
