// What HIP says of the device and of errors, as ROCm's clr fills it in.
#include <cstdio>
#include <cstring>

#include "api/api.h"
#include "failure.h"
#include "machine.h"
#include "watch.h"

using namespace porter;

namespace {

hipDeviceProp_t properties() {
  hipDeviceProp_t device = {};
  snprintf(device.name, sizeof device.name, "%s", watch::product("AMD GPU (emulated)"));
  snprintf(device.gcnArchName, sizeof device.gcnArchName, "%s", porter_program.arch);
  device.major = vendor::version().major;
  device.minor = vendor::version().minor;
  device.warpSize = porter_program.wavefront;
  device.sharedMemPerBlock = device.sharedMemPerBlockOptin = porter_program.shared_limit;
  device.maxSharedMemoryPerMultiProcessor = porter_program.shared_limit;
  device.sharedMemPerMultiprocessor =
      porter_program.shared_limit * (HIP_VERSION_MAJOR < 7 ? kComputeUnits : 1);
  device.totalGlobalMem = kDeviceBytes;
  device.totalConstMem = device.memPitch = INT32_MAX;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.maxThreadsPerBlock = kMaxBlockThreads;
  for (int axis = 0; axis < 3; axis++) {
    device.maxThreadsDim[axis] = kMaxBlockThreads;
    device.maxGridSize[axis] = axis ? 65536 : INT32_MAX;
  }
  device.multiProcessorCount = kComputeUnits;
  device.maxThreadsPerMultiProcessor = kThreadsPerComputeUnit;
  device.maxBlocksPerMultiProcessor = kThreadsPerComputeUnit / kMaxBlockThreads;
  device.clockRate = device.clockInstructionRate = device.memoryClockRate = 1'000'000;  // kHz
  device.memoryBusWidth = 1024;
  device.l2CacheSize = 4 << 20;
  device.textureAlignment = device.texturePitchAlignment = 256;
  device.canMapHostMemory = device.hostRegisterSupported = 1;
  device.unifiedAddressing = 0;  // it says whether the host reaches device memory directly
  device.managedMemory = device.concurrentManagedAccess = device.memoryPoolsSupported = 1;
  device.concurrentKernels = device.deviceOverlap = device.asyncEngineCount = 1;
  device.cooperativeLaunch = device.streamPrioritiesSupported = 1;
  auto& has = device.arch;
  has.hasGlobalInt32Atomics = has.hasGlobalFloatAtomicExch = has.hasGlobalInt64Atomics = 1;
  has.hasSharedInt32Atomics = has.hasSharedFloatAtomicExch = has.hasSharedInt64Atomics = 1;
  has.hasFloatAtomicAdd = has.hasDoubles = has.hasThreadFenceSystem = has.has3dGrid = 1;
  has.hasWarpVote = has.hasWarpBallot = has.hasWarpShuffle = 1;
  return device;
}

int attribute_value(hipDeviceAttribute_t attribute) {
  const hipDeviceProp_t device = properties();
  switch (attribute) {
#define PROPERTY(name, value) \
  case hipDeviceAttribute##name: return value;
    PROPERTY(WarpSize, device.warpSize)
    PROPERTY(ComputeCapabilityMajor, device.major)
    PROPERTY(ComputeCapabilityMinor, device.minor)
    PROPERTY(MultiprocessorCount, device.multiProcessorCount)
    PROPERTY(PhysicalMultiProcessorCount, device.multiProcessorCount)
    PROPERTY(MaxThreadsPerBlock, device.maxThreadsPerBlock)
    PROPERTY(MaxThreadsPerMultiProcessor, device.maxThreadsPerMultiProcessor)
    PROPERTY(MaxBlocksPerMultiProcessor, device.maxBlocksPerMultiProcessor)
    PROPERTY(MaxBlockDimX, device.maxThreadsDim[0])
    PROPERTY(MaxBlockDimY, device.maxThreadsDim[1])
    PROPERTY(MaxBlockDimZ, device.maxThreadsDim[2])
    PROPERTY(MaxGridDimX, device.maxGridSize[0])
    PROPERTY(MaxGridDimY, device.maxGridSize[1])
    PROPERTY(MaxGridDimZ, device.maxGridSize[2])
    PROPERTY(MaxSharedMemoryPerBlock, device.sharedMemPerBlock)
    PROPERTY(SharedMemPerBlockOptin, device.sharedMemPerBlockOptin)
    PROPERTY(SharedMemPerMultiprocessor, device.sharedMemPerMultiprocessor)
    PROPERTY(MaxSharedMemoryPerMultiprocessor, device.maxSharedMemoryPerMultiProcessor)
    PROPERTY(ReservedSharedMemPerBlock, device.reservedSharedMemPerBlock)
    PROPERTY(TotalConstantMemory, device.totalConstMem)
    PROPERTY(MaxRegistersPerBlock, device.regsPerBlock)
    PROPERTY(MaxRegistersPerMultiprocessor, device.regsPerMultiprocessor)
    PROPERTY(MaxPitch, device.memPitch)
    PROPERTY(ClockRate, device.clockRate)
    PROPERTY(ClockInstructionRate, device.clockInstructionRate)
    PROPERTY(WallClockRate, 100'000)
    PROPERTY(MemoryClockRate, device.memoryClockRate)
    PROPERTY(MemoryBusWidth, device.memoryBusWidth)
    PROPERTY(L2CacheSize, device.l2CacheSize)
    PROPERTY(TextureAlignment, device.textureAlignment)
    PROPERTY(TexturePitchAlignment, device.texturePitchAlignment)
    PROPERTY(ComputeMode, device.computeMode)
    PROPERTY(Integrated, device.integrated)
    PROPERTY(IsMultiGpuBoard, device.isMultiGpuBoard)
    PROPERTY(EccEnabled, device.ECCEnabled)
    PROPERTY(KernelExecTimeout, device.kernelExecTimeoutEnabled)
    PROPERTY(PciBusId, device.pciBusID)
    PROPERTY(PciDeviceId, device.pciDeviceID)
    PROPERTY(AsicRevision, device.asicRevision)
    PROPERTY(CanMapHostMemory, device.canMapHostMemory)
    PROPERTY(HostRegisterSupported, device.hostRegisterSupported)
    PROPERTY(UnifiedAddressing, 1)
    PROPERTY(ManagedMemory, device.managedMemory)
    PROPERTY(ConcurrentManagedAccess, device.concurrentManagedAccess)
    PROPERTY(PageableMemoryAccess, device.pageableMemoryAccess)
    PROPERTY(MemoryPoolsSupported, device.memoryPoolsSupported)
    PROPERTY(ConcurrentKernels, device.concurrentKernels)
    PROPERTY(HostNativeAtomicSupported, device.hostNativeAtomicSupported)
    PROPERTY(DeviceOverlap, device.deviceOverlap)
    PROPERTY(AsyncEngineCount, device.asyncEngineCount)
    PROPERTY(StreamPrioritiesSupported, device.streamPrioritiesSupported)
    PROPERTY(CooperativeLaunch, device.cooperativeLaunch)
    PROPERTY(CooperativeMultiDeviceLaunch, device.cooperativeMultiDeviceLaunch)
    PROPERTY(VirtualMemoryManagementSupported, 0)
    PROPERTY(ImageSupport, 0)
#undef PROPERTY
    default: fail(Failure::Unsupported, "device attribute %d is not emulated", attribute);
  }
}

#define ERROR(code, text) {code, #code, text}
constexpr ErrorText kErrors[] = {
    ERROR(hipErrorUnknown, "unknown error"),
    ERROR(hipSuccess, "no error"),
    ERROR(hipErrorInvalidValue, "invalid argument"),
    ERROR(hipErrorOutOfMemory, "out of memory"),
    ERROR(hipErrorInvalidConfiguration, "invalid configuration argument"),
    ERROR(hipErrorInvalidPitchValue, "invalid pitch argument"),
    ERROR(hipErrorInvalidSymbol, "invalid device symbol"),
    ERROR(hipErrorInvalidDevice, "invalid device ordinal"),
    ERROR(hipErrorInvalidDeviceFunction, "invalid device function"),
    ERROR(hipErrorInvalidHandle, "invalid resource handle"),
    ERROR(hipErrorMissingConfiguration, "__global__ function call is not configured"),
    ERROR(hipErrorHostMemoryAlreadyRegistered,
          "part or all of the requested memory range is already mapped"),
    ERROR(hipErrorHostMemoryNotRegistered,
          "pointer does not correspond to a registered memory region"),
    ERROR(hipErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    ERROR(hipErrorLaunchFailure, "unspecified launch failure"),
    ERROR(hipErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    ERROR(hipErrorContextIsDestroyed, "context is destroyed"),
    ERROR(hipErrorNotReady, "device not ready"),
    ERROR(hipErrorNotSupported, "operation not supported"),
    ERROR(hipErrorUnsupportedLimit, "limit is not supported on this architecture"),
};
#undef ERROR

size_t stack_limit = 1024, heap_limit = 8 << 20;

}  // namespace

// gfx942 is 9.4 and gfx1100 is 11.0.
vendor::Version vendor::version() {
  const char* digits = porter_program.arch + strlen("gfx");
  Version found = {};
  sscanf(digits, strlen(digits) == 3 ? "%1d%1d" : "%2d%1d", &found.major, &found.minor);
  return found;
}

const ErrorText& vendor::describe(hipError_t code) {
  for (const ErrorText& known : kErrors)
    if (known.code == code) return known;
  return kErrors[0];
}

extern "C" {

hipError_t hipExtGetLastError() { return hipGetLastError(); }
hipError_t hipDrvGetErrorName(hipError_t code, const char** name) {
  return answer(name, hipGetErrorName(code));
}
hipError_t hipDrvGetErrorString(hipError_t code, const char** text) {
  return answer(text, hipGetErrorString(code));
}

hipError_t hipInit(unsigned flags) { return finish(flags ? kInvalidValue : kSuccess); }
hipError_t hipDriverGetVersion(int* version) { return answer(version, HIP_VERSION); }
hipError_t hipRuntimeGetVersion(int* version) { return answer(version, HIP_VERSION); }
hipError_t hipChooseDevice(int* device, const hipDeviceProp_t*) { return answer(device, 0); }
hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t) { return answer(bytes, kDeviceBytes); }
hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return ordinal ? finish(hipErrorInvalidDevice) : answer(device, 0);
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* found, int device) {
  return device ? finish(hipErrorInvalidDevice) : answer(found, properties());
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return device ? finish(hipErrorInvalidDevice) : answer(value, attribute_value(attribute));
}

hipError_t hipDeviceGetName(char* name, int size, hipDevice_t) {
  if (!name || size <= 0) return finish(kInvalidValue);
  snprintf(name, size, "%s", properties().name);
  return finish();
}

hipError_t hipDeviceGetLimit(size_t* value, hipLimit_t limit) {
  if (limit == hipLimitStackSize) return answer(value, stack_limit);
  if (limit == hipLimitMallocHeapSize) return answer(value, heap_limit);
  return finish(limit < hipLimitRange ? hipErrorUnsupportedLimit : kInvalidValue);
}

hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value) {
  constexpr size_t kLargestStack = 131'004;  // on gfx9, and taken for the others too
  if (limit == hipLimitStackSize)
    return value > kLargestStack ? finish(kInvalidValue)
                                 : answer(&stack_limit, (value + 15) / 16 * 16);
  if (limit == hipLimitMallocHeapSize)
    return value >= kDeviceBytes ? finish(kInvalidValue) : answer(&heap_limit, value);
  return finish(limit < hipLimitRange ? hipErrorUnsupportedLimit : kInvalidValue);
}

}  // extern "C"
