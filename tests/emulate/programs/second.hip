#include <check.h>

static __device__ int same_name = 2;
static __global__ void read_own(int* out) { *out = same_name; }

int from_second_file() {
  int* out = managed<int>(1);
  read_own<<<1, 1>>>(out);
  return *out;
}
