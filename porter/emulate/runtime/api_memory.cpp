// Allocating, copying and setting memory.
#include <algorithm>
#include <cstring>

#include "api.h"
#include "failure.h"
#include "memory.h"

using namespace porter;

namespace {

hipError_t allocate_into(void** pointer, size_t size, Kind kind) {
  if (!pointer) return error(hipErrorInvalidValue);
  DeviceLock lock;
  *pointer = size ? allocate(size, kind) : nullptr;
  return *pointer || !size ? hipSuccess : error(hipErrorOutOfMemory);
}

hipError_t free_allocation(void* pointer) {
  if (!pointer) return hipSuccess;
  DeviceLock lock;
  const Allocation* allocation = find_allocation(pointer);
  const bool ours =
      allocation && allocation->kind != Kind::Variable && allocation->kind != Kind::Registered;
  return ours && release(pointer) ? hipSuccess : error(hipErrorInvalidValue);
}

// Like HIP, this knows the bounds only of memory that HIP allocated.
bool fits(const void* start, size_t size) {
  const Allocation* allocation = find_allocation(start);
  if (!allocation || allocation->kind == Kind::Registered) return start != nullptr;
  return size <= static_cast<size_t>(allocation->start + allocation->size -
                                     static_cast<const char*>(start));
}

template <class T>
hipError_t fill(void* to, T value, size_t count) {
  DeviceLock lock;
  if (count && !fits(to, count * sizeof(T))) return error(hipErrorInvalidValue);
  std::fill_n(static_cast<T*>(to), count, value);
  return hipSuccess;
}

char* row(const hipPitchedPtr& volume, hipPos corner, size_t y, size_t z) {
  return static_cast<char*>(volume.ptr) +
         ((corner.z + z) * volume.ysize + corner.y + y) * volume.pitch + corner.x;
}

}  // namespace

extern "C" {

hipError_t hipMalloc(void** pointer, size_t size) {
  return allocate_into(pointer, size, Kind::Device);
}
hipError_t hipMallocAsync(void** pointer, size_t size, hipStream_t) {
  return hipMalloc(pointer, size);
}
hipError_t hipExtMallocWithFlags(void** pointer, size_t size, unsigned) {
  return hipMalloc(pointer, size);
}
hipError_t hipMallocManaged(void** pointer, size_t size, unsigned) {
  return allocate_into(pointer, size, Kind::Managed);
}
hipError_t hipHostMalloc(void** pointer, size_t size, unsigned) {
  return allocate_into(pointer, size, Kind::Pinned);
}
hipError_t hipHostAlloc(void** pointer, size_t size, unsigned flags) {
  return hipHostMalloc(pointer, size, flags);
}
hipError_t hipMallocHost(void** pointer, size_t size) { return hipHostMalloc(pointer, size, 0); }
hipError_t hipMemAllocHost(void** pointer, size_t size) { return hipHostMalloc(pointer, size, 0); }

hipError_t hipMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  if (!pitch) return error(hipErrorInvalidValue);
  *pitch = (width + 255) / 256 * 256;
  return hipMalloc(pointer, *pitch * height);
}

hipError_t hipMalloc3D(hipPitchedPtr* volume, hipExtent extent) {
  if (!volume) return error(hipErrorInvalidValue);
  volume->xsize = extent.width;
  volume->ysize = extent.height;
  return hipMallocPitch(&volume->ptr, &volume->pitch, extent.width, extent.height * extent.depth);
}

hipError_t hipFree(void* pointer) { return free_allocation(pointer); }
hipError_t hipFreeAsync(void* pointer, hipStream_t) { return free_allocation(pointer); }
hipError_t hipHostFree(void* pointer) { return free_allocation(pointer); }
hipError_t hipFreeHost(void* pointer) { return free_allocation(pointer); }

hipError_t hipHostRegister(void* pointer, size_t size, unsigned) {
  DeviceLock lock;
  if (!pointer || !size) return error(hipErrorInvalidValue);
  if (find_allocation(pointer)) return error(hipErrorHostMemoryAlreadyRegistered);
  adopt({static_cast<char*>(pointer), size}, Kind::Registered);
  return hipSuccess;
}

hipError_t hipHostUnregister(void* pointer) {
  DeviceLock lock;
  const Allocation* allocation = find_allocation(pointer);
  const bool known = allocation && allocation->kind == Kind::Registered;
  return known && release(pointer) ? hipSuccess : error(hipErrorHostMemoryNotRegistered);
}

hipError_t hipHostGetDevicePointer(void** device, void* host, unsigned) {
  DeviceLock lock;
  return find_allocation(host) ? answer(device, host) : error(hipErrorInvalidValue);
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  DeviceLock lock;
  hipPointerAttribute_t found = {};
  if (const Allocation* allocation = find_allocation(pointer)) {
    const bool on_host = allocation->kind == Kind::Pinned || allocation->kind == Kind::Registered;
    found.isManaged = allocation->kind == Kind::Managed;
    found.type = found.isManaged ? hipMemoryTypeManaged
                 : on_host       ? hipMemoryTypeHost
                                 : hipMemoryTypeDevice;
    found.devicePointer = const_cast<void*>(pointer);
    found.hostPointer = on_host || found.isManaged ? found.devicePointer : nullptr;
  }
  return answer(attributes, found);
}

hipError_t hipMemGetInfo(size_t* available, size_t* total) {
  DeviceLock lock;
  size_t used = 0;
  for (Span span : device_memory()) used += span.size;
  if (available) *available = kDeviceBytes - std::min(used, kDeviceBytes);
  if (total) *total = kDeviceBytes;
  return hipSuccess;
}

hipError_t hipMemPrefetchAsync(const void*, size_t, int, hipStream_t) { return hipSuccess; }
hipError_t hipMemAdvise(const void*, size_t, hipMemoryAdvise, int) { return hipSuccess; }
hipError_t hipStreamAttachMemAsync(hipStream_t, void*, size_t, unsigned) { return hipSuccess; }

hipError_t hipMemcpy(void* to, const void* from, size_t size, hipMemcpyKind) {
  DeviceLock lock;
  if (!size) return hipSuccess;
  if (!fits(to, size) || !fits(from, size)) return error(hipErrorInvalidValue);
  memmove(to, from, size);
  return hipSuccess;
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t size, hipMemcpyKind kind,
                          hipStream_t) {
  return hipMemcpy(to, from, size, kind);
}

hipError_t hipMemcpyWithStream(void* to, const void* from, size_t size, hipMemcpyKind kind,
                               hipStream_t) {
  return hipMemcpy(to, from, size, kind);
}

hipError_t hipMemcpyPeer(void* to, int, const void* from, int, size_t size) {
  return hipMemcpy(to, from, size, hipMemcpyDefault);
}

// The constness of `from` differs between ROCm versions, so these take their symbols by label.
#define PORTER_COPY(name)                                                       \
  hipError_t porter_##name(void* to, const void* from, size_t size) asm(#name); \
  hipError_t porter_##name(void* to, const void* from, size_t size) {           \
    return hipMemcpy(to, from, size, hipMemcpyDefault);                         \
  }
PORTER_COPY(hipMemcpyHtoD)
PORTER_COPY(hipMemcpyDtoH)
PORTER_COPY(hipMemcpyDtoD)
PORTER_COPY(hipMemcpyHtoDAsync)
PORTER_COPY(hipMemcpyDtoHAsync)
PORTER_COPY(hipMemcpyDtoDAsync)

hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t height, hipMemcpyKind kind) {
  if (width > to_pitch || width > from_pitch) return error(hipErrorInvalidPitchValue);
  hipError_t status = hipSuccess;
  for (size_t y = 0; y < height && status == hipSuccess; y++)
    status = hipMemcpy(static_cast<char*>(to) + y * to_pitch,
                       static_cast<const char*>(from) + y * from_pitch, width, kind);
  return status;
}

hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                            size_t width, size_t height, hipMemcpyKind kind, hipStream_t) {
  return hipMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}

hipError_t hipMemcpy3D(const hipMemcpy3DParms* copy) {
  if (!copy) return error(hipErrorInvalidValue);
  if (copy->srcArray || copy->dstArray)
    fail(Failure::Unsupported, "hipMemcpy3D of a hipArray is not emulated");
  hipError_t status = hipSuccess;
  for (size_t z = 0; z < copy->extent.depth && status == hipSuccess; z++)
    status = hipMemcpy2D(row(copy->dstPtr, copy->dstPos, 0, z), copy->dstPtr.pitch,
                         row(copy->srcPtr, copy->srcPos, 0, z), copy->srcPtr.pitch,
                         copy->extent.width, copy->extent.height, copy->kind);
  return status;
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* copy, hipStream_t) { return hipMemcpy3D(copy); }

hipError_t hipMemset(void* to, int value, size_t size) {
  return fill<unsigned char>(to, value, size);
}
hipError_t hipMemsetAsync(void* to, int value, size_t size, hipStream_t) {
  return hipMemset(to, value, size);
}
hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count) {
  return fill(to, value, count);
}
hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count) {
  return fill(to, value, count);
}
hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) {
  return fill(to, value, count);
}
hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t) {
  return fill(to, value, count);
}

hipError_t hipMemset3D(hipPitchedPtr volume, int value, hipExtent extent) {
  hipError_t status = extent.width > volume.pitch ? error(hipErrorInvalidValue) : hipSuccess;
  for (size_t z = 0; z < extent.depth; z++)
    for (size_t y = 0; y < extent.height && status == hipSuccess; y++)
      status = hipMemset(row(volume, {}, y, z), value, extent.width);
  return status;
}

hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return hipMemset3D({to, pitch, width, height}, value, {width, height, 1});
}

hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                            hipStream_t) {
  return hipMemset2D(to, pitch, value, width, height);
}

hipError_t hipMemset3DAsync(hipPitchedPtr volume, int value, hipExtent extent, hipStream_t) {
  return hipMemset3D(volume, value, extent);
}

}  // extern "C"
