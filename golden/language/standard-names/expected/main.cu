// nvcc declares none of these names in std, and its CUB brings in <cfloat>.
#include <hip/hip_runtime.h>
#include <hipcub/hipcub.hpp>
#include <float.h>

namespace std {}
using namespace std;

#ifdef __HIP__
#define real own_real  // beside std::real
#endif
typedef float real;
__device__ int proj = 2;

__global__ void scale(real* out, int left) { *out = FLT_MAX / ::proj / left; }
