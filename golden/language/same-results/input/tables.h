#pragma once

__device__ const int offsets[4] = {3, 5, 7, 9};
static __constant__ constexpr float weights[2] = {0.25f, 0.75f};
__constant__ const int only_for_kernels[2] = {1, 2};

__host__ __device__ inline float weight(int i) { return weights[i]; }
