// Each check rests on a name being read as the compiler reads it. Prints the line of any that fails.
#include <array>
#include <cstdio>
#include <cuda.h>
#include <memory>
#include <type_traits>
#include <vector>

#define CHECK(test) ((test) || printf("line %d\n", __LINE__))
#define BEGIN_LIBRARY namespace library {
#define END_LIBRARY }
#define ALIGNED(n) __align__(n)
#define DECLARE(name) float4 name{1.f}
#ifdef _MSC_VER
#define RESTRICT __restrict
#define min(a, b) ((a) < (b) ? (a) : (b))
#else
#define RESTRICT __restrict__
#endif

BEGIN_LIBRARY
typedef float4 Colour;
END_LIBRARY

BEGIN_LIBRARY
using Tint = Colour;
END_LIBRARY

#if 1
typedef float4 Chosen;
#else
typedef float2 Chosen;
#endif

namespace outer { namespace inner { using Point = float3; } }

struct ALIGNED(16) Counter { float count = 0; float4 last; };
struct Frame { float3 x, y, z; };
struct Material { float3 colour; Material(float3 colour, int) : colour(colour) {} };
struct Grid { float4 cells[4]; float4& operator()(int i, int j) { return cells[i * 2 + j]; } };
struct Red { operator float4() const { return {1.f}; } };
struct Buffer { CUdeviceptr address; CUdeviceptr get() const { return address; } };
struct Settings { using Vector = float4; };

template <class Config> float second_of() { typename Config::Vector v{1.f}; return v.y; }

template <class T> __global__ void fill(float4* RESTRICT out, float4 value) {
  __shared__ T counters[2];
  counters[0].last = value;
  out[0] = counters[0].last;
  out[1] = {2.f};
}

void aliases() {
  library::Tint tint{1.f};
  Chosen chosen{1.f};
  namespace here = outer::inner;
  here::Point point{1.f};
  std::decay_t<decltype(tint)> copy{1.f};
  DECLARE(declared);
  CHECK(tint.y == 0 && chosen.w == 0 && point.z == 0 && copy.y == 0 && declared.y == 0);
  CHECK(second_of<Settings>() == 0);
}

void destinations() {
  Material material({1.f}, 2);
  std::vector<float4> many(4, {1.f});
  many.resize(5, {2.f});
  Grid grid;
  grid(0, 1) = {1.f};
  float4 red = Red(), next, *cursor = &next;
  *cursor++ = {1.f};
  auto second = [](float4 v) { return v.y; };
  auto owned = std::make_unique<float4[]>(2);
  owned[1] = {3.f};
  CHECK(material.colour.y == 0 && many[3].y == 0 && many[4].y == 0 && grid.cells[1].y == 0);
  CHECK(red.y == 0 && next.y == 0 && second({1.f}) == 0 && owned[1].y == 0);

  float4* out;
  cudaMallocManaged(&out, 2 * sizeof *out);
  fill<Counter><<<1, 64>>>(out, {1.f});
  cudaDeviceSynchronize();
  CHECK(out[0].x == 1 && out[0].y == 0 && out[1].x == 2 && out[1].y == 0);
}

void lists_that_are_whole() {
  std::array<float2, 2> braced = {{{1, 2}, {3}}}, flat = {1, 2, 3, 4}, copied = {{flat[1], flat[0]}};
  std::vector<float4> doubled{{{1, 2, 3, 4}, {5, 6, 7, 8}}};
  Frame frame = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  float3 axis{frame.x};
  CHECK(braced[1].x == 3 && braced[1].y == 0 && flat[1].y == 4 && copied[0].x == 3);
  CHECK(doubled.size() == 2 && axis.y == 2);
}

void namesakes() {
  auto numbers = std::make_unique<float[]>(8);
  numbers[4] = 4;
  float a = 0.5f, b = 0.75f;
  CHECK(*(numbers.get() + 4) == 4 && min(a, b) == a);
}

int main() {
  aliases();
  destinations();
  lists_that_are_whole();
  namesakes();
  puts("done");
}
