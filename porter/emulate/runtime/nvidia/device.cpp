// What CUDA says of the device and of errors.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "api/api.h"
#include "failure.h"
#include "machine.h"
#include "watch.h"

using namespace porter;

namespace {

constexpr int kKilohertz = 1'000'000;

cudaDeviceProp properties() {
  cudaDeviceProp device = {};
  snprintf(device.name, sizeof device.name, "%s", watch::product("NVIDIA GPU (emulated)"));
  device.major = vendor::version().major;
  device.minor = vendor::version().minor;
  device.warpSize = porter_program.wavefront;
  device.sharedMemPerBlock = kSharedWithoutOptIn;
  device.sharedMemPerBlockOptin = porter_program.shared_limit;
  device.reservedSharedMemPerBlock = device.major >= 8 ? 1024 : 0;
  device.sharedMemPerMultiprocessor =
      porter_program.shared_limit + device.reservedSharedMemPerBlock;
  device.totalGlobalMem = kDeviceBytes;
  device.totalConstMem = 64 << 10;
  device.memPitch = INT32_MAX;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.maxThreadsPerBlock = kMaxBlockThreads;
  for (int axis = 0; axis < 3; axis++) {
    device.maxThreadsDim[axis] = axis < 2 ? kMaxBlockThreads : 64;
    device.maxGridSize[axis] = axis ? 65535 : INT32_MAX;
  }
  device.multiProcessorCount = kComputeUnits;
  device.maxThreadsPerMultiProcessor = kThreadsPerComputeUnit;
  device.maxBlocksPerMultiProcessor = 32;
  device.memoryBusWidth = 1024;
  device.l2CacheSize = 4 << 20;
  device.textureAlignment = device.surfaceAlignment = 256;
  device.texturePitchAlignment = 32;
  device.canMapHostMemory = device.hostRegisterSupported = device.unifiedAddressing = 1;
  device.managedMemory = device.concurrentManagedAccess = device.memoryPoolsSupported = 1;
  device.concurrentKernels = device.asyncEngineCount = 1;
  device.cooperativeLaunch = device.streamPrioritiesSupported = 1;
  device.globalL1CacheSupported = device.localL1CacheSupported = 1;
#if CUDART_VERSION < 13000
  device.clockRate = device.memoryClockRate = kKilohertz;
  device.deviceOverlap = 1;
#endif
  return device;
}

int attribute_value(cudaDeviceAttr attribute) {
  const cudaDeviceProp device = properties();
  switch (attribute) {
#define PROPERTY(name, value) \
  case cudaDevAttr##name: return value;
    PROPERTY(WarpSize, device.warpSize)
    PROPERTY(ComputeCapabilityMajor, device.major)
    PROPERTY(ComputeCapabilityMinor, device.minor)
    PROPERTY(MultiProcessorCount, device.multiProcessorCount)
    PROPERTY(MaxThreadsPerBlock, device.maxThreadsPerBlock)
    PROPERTY(MaxThreadsPerMultiProcessor, device.maxThreadsPerMultiProcessor)
    PROPERTY(MaxBlocksPerMultiprocessor, device.maxBlocksPerMultiProcessor)
    PROPERTY(MaxBlockDimX, device.maxThreadsDim[0])
    PROPERTY(MaxBlockDimY, device.maxThreadsDim[1])
    PROPERTY(MaxBlockDimZ, device.maxThreadsDim[2])
    PROPERTY(MaxGridDimX, device.maxGridSize[0])
    PROPERTY(MaxGridDimY, device.maxGridSize[1])
    PROPERTY(MaxGridDimZ, device.maxGridSize[2])
    PROPERTY(MaxSharedMemoryPerBlock, device.sharedMemPerBlock)
    PROPERTY(MaxSharedMemoryPerBlockOptin, device.sharedMemPerBlockOptin)
    PROPERTY(MaxSharedMemoryPerMultiprocessor, device.sharedMemPerMultiprocessor)
    PROPERTY(ReservedSharedMemoryPerBlock, device.reservedSharedMemPerBlock)
    PROPERTY(TotalConstantMemory, device.totalConstMem)
    PROPERTY(MaxRegistersPerBlock, device.regsPerBlock)
    PROPERTY(MaxRegistersPerMultiprocessor, device.regsPerMultiprocessor)
    PROPERTY(MaxPitch, device.memPitch)
    PROPERTY(ClockRate, kKilohertz)
    PROPERTY(MemoryClockRate, kKilohertz)
    PROPERTY(GlobalMemoryBusWidth, device.memoryBusWidth)
    PROPERTY(L2CacheSize, device.l2CacheSize)
    PROPERTY(TextureAlignment, device.textureAlignment)
    PROPERTY(TexturePitchAlignment, device.texturePitchAlignment)
    PROPERTY(ComputeMode, cudaComputeModeDefault)
    PROPERTY(Integrated, device.integrated)
    PROPERTY(IsMultiGpuBoard, device.isMultiGpuBoard)
    PROPERTY(EccEnabled, device.ECCEnabled)
    PROPERTY(TccDriver, device.tccDriver)
    PROPERTY(KernelExecTimeout, 0)
    PROPERTY(PciBusId, device.pciBusID)
    PROPERTY(PciDeviceId, device.pciDeviceID)
    PROPERTY(PciDomainId, device.pciDomainID)
    PROPERTY(CanMapHostMemory, device.canMapHostMemory)
    PROPERTY(HostRegisterSupported, device.hostRegisterSupported)
    PROPERTY(UnifiedAddressing, device.unifiedAddressing)
    PROPERTY(ManagedMemory, device.managedMemory)
    PROPERTY(ConcurrentManagedAccess, device.concurrentManagedAccess)
    PROPERTY(PageableMemoryAccess, device.pageableMemoryAccess)
    PROPERTY(MemoryPoolsSupported, device.memoryPoolsSupported)
    PROPERTY(ConcurrentKernels, device.concurrentKernels)
    PROPERTY(HostNativeAtomicSupported, device.hostNativeAtomicSupported)
    PROPERTY(GpuOverlap, 1)
    PROPERTY(AsyncEngineCount, device.asyncEngineCount)
    PROPERTY(StreamPrioritiesSupported, device.streamPrioritiesSupported)
    PROPERTY(CooperativeLaunch, device.cooperativeLaunch)
#undef PROPERTY
    default: fail(Failure::Unsupported, "device attribute %d is not emulated", attribute);
  }
}

#define ERROR(code, text) {code, #code, text}
constexpr ErrorText kErrors[] = {
    ERROR(cudaErrorUnknown, "unknown error"),
    ERROR(cudaSuccess, "no error"),
    ERROR(cudaErrorInvalidValue, "invalid argument"),
    ERROR(cudaErrorMemoryAllocation, "out of memory"),
    ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    ERROR(cudaErrorInvalidPitchValue, "invalid pitch argument"),
    ERROR(cudaErrorInvalidSymbol, "invalid device symbol"),
    ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
    ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    ERROR(cudaErrorMissingConfiguration, "__global__ function call is not configured"),
    ERROR(cudaErrorHostMemoryAlreadyRegistered,
          "part or all of the requested memory range is already mapped"),
    ERROR(cudaErrorHostMemoryNotRegistered,
          "pointer does not correspond to a registered memory region"),
    ERROR(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
    ERROR(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    ERROR(cudaErrorNotReady, "device not ready"),
    ERROR(cudaErrorNotPermitted, "operation not permitted"),
    ERROR(cudaErrorNotSupported, "operation not supported"),
    ERROR(cudaErrorUnsupportedLimit, "limit is not supported on this architecture"),
};
#undef ERROR

// By cudaLimit: the stack, printf's buffer, the heap, two for device launches, and two for L2.
size_t limits[] = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};

}  // namespace

vendor::Version vendor::version() {
  const int number = atoi(porter_program.arch + strlen("sm_"));
  return {number / 10, number % 10};
}

const ErrorText& vendor::describe(cudaError_t code) {
  for (const ErrorText& known : kErrors)
    if (known.code == code) return known;
  return kErrors[0];
}

extern "C" {

cudaError_t cudaDriverGetVersion(int* version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) { return answer(device, 0); }
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* found, int device) {
  return device ? finish(cudaErrorInvalidDevice) : answer(found, properties());
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return device ? finish(cudaErrorInvalidDevice) : answer(value, attribute_value(attribute));
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return limit < std::size(limits) ? answer(value, limits[limit])
                                   : finish(cudaErrorUnsupportedLimit);
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  constexpr size_t kLargestStack = 512 << 10;
  if (limit == cudaLimitStackSize && value > kLargestStack) return finish(kInvalidValue);
  return limit < std::size(limits) ? answer(&limits[limit], value)
                                   : finish(cudaErrorUnsupportedLimit);
}

}  // extern "C"
