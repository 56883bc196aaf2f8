#include <hip/hip_runtime.h>
#include "porter_support/runtime.h"

unsigned long result_bytes(void) { return sizeof(porter::GraphExecUpdateResultInfo); }
