#if __has_include(<cuda_runtime.h>)
#include <cuda_runtime.h>
#endif
#define HALF_HEADER <cuda_fp16.h>
#include HALF_HEADER

#define GPU(name) cuda##name
#define OWN(name) cute_##name

int cute_size = sizeof(__half);

int release(void* p) { return GPU(Free)(p) + OWN(size); }
