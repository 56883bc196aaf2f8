#include <hip/hip_runtime.h>
namespace cuda {
struct barrier { int arrivals; };
}

__global__ void arrive(cuda::barrier* own) { atomicAdd(&own->arrivals, 1); }
