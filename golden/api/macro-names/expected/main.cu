#include <hip/hip_runtime.h>
#if __has_include(<hip/hip_runtime.h>)
#include <hip/hip_runtime.h>
#endif
#define HALF_HEADER <hip/hip_fp16.h>
#include HALF_HEADER

#define GPU(name) hip##name
#define OWN(name) cute_##name

int cute_size = sizeof(__half);

int release(void* p) { return GPU(Free)(p) + OWN(size); }
