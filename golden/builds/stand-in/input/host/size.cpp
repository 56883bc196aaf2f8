#include <cuda_runtime.h>

struct __align__(16) Body { float mass; };
static_assert(sizeof(Body) == 16);
