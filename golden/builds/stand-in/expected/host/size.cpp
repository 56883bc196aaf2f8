#include <hip/hip_runtime.h>
#include "../porter_support/qualifiers.h"

struct __align__(16) Body { float mass; };
static_assert(sizeof(Body) == 16);
