// CUDA leaves these names free. HIP's headers take them.
namespace library {
namespace detail {}
}
using namespace library;

#include <curand_kernel.h>
#include <thrust/execution_policy.h>
#include <thrust/sequence.h>

struct texture {
  unsigned MASK1;
};

inline __host__ __device__ double powi(double x, int n) { return n ? x * powi(x, n - 1) : 1; }

__global__ void sample(texture image, double* out) { *out = powi(image.MASK1, 2); }

// Before Thrust came to include libcu++, this `cuda` was its own.
void number(int* values) {
  using namespace thrust;
  sequence(cuda::par, values, values + 4);
}
