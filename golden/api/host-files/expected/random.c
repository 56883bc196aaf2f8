#ifndef __cplusplus
typedef unsigned short __half; /* for hipRAND */
#endif
#include <hiprand/hiprand.h>

int make_generator(hiprandGenerator_t* generator) {
  return hiprandCreateGenerator(generator, HIPRAND_RNG_PSEUDO_DEFAULT);
}
