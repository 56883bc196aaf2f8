#include <hip/hip_runtime.h>
#include <array>

#define STD ::std

__device__ int first(STD::array<int, 2> pair, STD::span<int> rest) { return pair[0] + rest[0]; }
