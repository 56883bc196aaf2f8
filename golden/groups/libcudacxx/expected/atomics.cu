#include <hip/hip_runtime.h>
#include "porter_support/libcudacxx.h"

using namespace porter::cuda;

__global__ void count(int* total) { atomic_ref<int, thread_scope_device>(*total).fetch_add(1); }
