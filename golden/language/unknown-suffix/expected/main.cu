#include <hip/hip_runtime.h>
#include "status.body"
