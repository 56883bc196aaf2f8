#include <curand.h>

int make_generator(curandGenerator_t* generator) {
  return curandCreateGenerator(generator, CURAND_RNG_PSEUDO_DEFAULT);
}
