#include <cuda/atomic>

using namespace cuda;

__global__ void count(int* total) { atomic_ref<int, thread_scope_device>(*total).fetch_add(1); }
