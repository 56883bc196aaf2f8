__device__ inline int first_lane(int value) { return __shfl_sync(0xffffffff, value, 0); }
