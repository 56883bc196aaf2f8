#include <hip/hip_runtime.h>
#include <cstdio>
#include "porter_support/vectors.h"

typedef float4 Colour;
struct Pair { float a, b; };
struct Particle { float3 place; int id; };

__host__ __device__ inline float2 operator*(float2 a, float2 b) PORTER_PREFERRED {
  return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
__host__ __device__ inline float2 operator+(float2 z, float real) {
  return make_float2(z.x + real, z.y);
}

float2 unit() { return {1.f, 0}; }

__device__ unsigned sum(uint3 index) { return index.x + index.y; }

__global__ void indices(unsigned* out) { out[threadIdx.x] = sum(porter::as_index(threadIdx)) + blockIdx.x; }

int main() {
  float4 one{1.f, 0, 0, 0}, full{1.f, 2.f, 3.f, 4.f};
  Colour red = {1.f, 0.5f, 0, 0};
  int2 tagged = {7, 8};
  float2 table[2] = {{1.f, 2.f}, {3.f, 4.f}};
  float4 copy{full};
  Pair pair = {1.f};
  Particle particle = {{1.f, 2.f, 3.f}, 4};
  float3 later;
  later = {5.f, 0, 0};
  auto real = table[1].x, imaginary = table[1].y;
  dim3 shape(2, 3);
  uint3 plain = make_uint3(shape.x, shape.y, shape.z);
  float2 square = table[0] * table[0];
  bool ok = one.y == 0 && red.z == 0 && tagged.y == 8 && copy.w == 4 && pair.b == 0 &&
            particle.id == 4 && later.y == 0 && real == 3 && imaginary == 4 && plain.y == 3 &&
            unit().y == 0 && square.x == -3;
  std::puts(ok ? "PASS" : "FAIL");
  return !ok;
}
