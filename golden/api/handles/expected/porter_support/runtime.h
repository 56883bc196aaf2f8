// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Parts of CUDA's runtime and driver APIs that HIP spells differently, or lacks in ROCm 6.4.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#include <cstring>
#include <map>
#include <mutex>

#ifndef PORTER_RUNTIME_FUNCSETBLOCKSHAPE
#define PORTER_RUNTIME_FUNCSETBLOCKSHAPE
namespace porter {
// The driver's old way to launch, where a function remembers its shape and its arguments.
namespace detail {
struct PendingLaunch {
  unsigned block[3] = {1, 1, 1}, shared_bytes = 0;
  size_t argument_bytes = 0;
  unsigned char arguments[4096] = {};
};
inline PendingLaunch& pendingLaunch(hipFunction_t function) {
  static std::mutex mutex;
  static std::map<hipFunction_t, PendingLaunch> launches;
  std::lock_guard<std::mutex> lock(mutex);
  return launches[function];
}
}  // namespace detail

inline hipError_t funcSetBlockShape(hipFunction_t function, int x, int y, int z) {
  if (x < 1 || y < 1 || z < 1) return hipErrorInvalidValue;
  unsigned* block = detail::pendingLaunch(function).block;
  block[0] = x, block[1] = y, block[2] = z;
  return hipSuccess;
}
inline hipError_t funcSetSharedSize(hipFunction_t function, unsigned bytes) {
  detail::pendingLaunch(function).shared_bytes = bytes;
  return hipSuccess;
}
inline hipError_t paramSetSize(hipFunction_t function, unsigned bytes) {
  if (bytes > sizeof(detail::PendingLaunch::arguments)) return hipErrorInvalidValue;
  detail::pendingLaunch(function).argument_bytes = bytes;
  return hipSuccess;
}
inline hipError_t paramSetv(hipFunction_t function, int offset, const void* value, unsigned bytes) {
  if (offset < 0 || size_t(offset) + bytes > sizeof(detail::PendingLaunch::arguments)) {
    return hipErrorInvalidValue;
  }
  std::memcpy(detail::pendingLaunch(function).arguments + offset, value, bytes);
  return hipSuccess;
}
inline hipError_t paramSeti(hipFunction_t function, int offset, unsigned value) {
  return paramSetv(function, offset, &value, sizeof value);
}
inline hipError_t paramSetf(hipFunction_t function, int offset, float value) {
  return paramSetv(function, offset, &value, sizeof value);
}
inline hipError_t launchGridAsync(hipFunction_t function, int width, int height, hipStream_t stream) {
  detail::PendingLaunch& launch = detail::pendingLaunch(function);
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, launch.arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                   &launch.argument_bytes, HIP_LAUNCH_PARAM_END};
  return hipModuleLaunchKernel(function, width, height, 1, launch.block[0], launch.block[1],
                               launch.block[2], launch.shared_bytes, stream, nullptr, extra);
}
inline hipError_t launchGrid(hipFunction_t function, int width, int height) {
  return launchGridAsync(function, width, height, nullptr);
}
inline hipError_t launchOneBlock(hipFunction_t function) { return launchGrid(function, 1, 1); }
}  // namespace porter
#endif
