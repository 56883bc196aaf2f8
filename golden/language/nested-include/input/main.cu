namespace detail {
#include "reduce.inl"
}

__global__ void kernel(int* out) { *out = detail::first_lane(threadIdx.x); }
