#include <hip/hip_runtime.h>
#include "porter_support/language.h"
// CUDA leaves these names free. HIP's headers take them.
namespace library {
namespace detail {}
}
using namespace library;

#include <rocrand/rocrand_kernel.h>
#define detail hiprand_detail
#include <hiprand/hiprand_kernel.h>
#undef detail
#include <thrust/execution_policy.h>
#include <thrust/sequence.h>

struct own_texture {
  unsigned MASK1;
};

inline __host__ __device__ double own_powi(double x, int n) { return n ? x * own_powi(x, n - 1) : 1; }

__global__ void sample(own_texture image, double* out) { *out = own_powi(image.MASK1, 2); }

// Before Thrust came to include libcu++, this `cuda` was its own.
void number(int* values) {
  using namespace thrust;
  sequence(thrust::hip::par, values, values + 4);
}
