// nvcc declares none of these names in std, and its CUB brings in <cfloat>.
#include <cub/block/block_reduce.cuh>

namespace std {}
using namespace std;

typedef float real;
__device__ int proj = 2;

__global__ void scale(real* out, int left) { *out = FLT_MAX / proj / left; }
