// What the stand-ins for HIP's host functions share. All work is done before a call returns.
// A function that none of the api_*.cpp files defines stops the run as unsupported when it is
// called.
#pragma once
#include <hip/hip_runtime_api.h>
#include <pthread.h>

#include "program.h"

namespace porter {

// Few, so that programs which size their grids by the device stay quick; the same for each target.
constexpr int kComputeUnits = 4;
constexpr int kThreadsPerComputeUnit = 2048;
constexpr size_t kDeviceBytes = size_t{8} << 30;

inline thread_local hipError_t last_error = hipSuccess;

inline hipError_t error(hipError_t code) { return last_error = code; }

template <class T, class Value>
hipError_t answer(T* destination, Value value) {
  if (!destination) return error(hipErrorInvalidValue);
  *destination = static_cast<T>(value);
  return hipSuccess;
}

// Host threads take turns at the device.
class DeviceLock {
 public:
  DeviceLock() { pthread_mutex_lock(&mutex_); }
  ~DeviceLock() { pthread_mutex_unlock(&mutex_); }

 private:
  static inline pthread_mutex_t mutex_ = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
};

}  // namespace porter
