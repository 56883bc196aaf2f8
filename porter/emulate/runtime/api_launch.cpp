// Kernels and device variables: how the host code names them, and launches.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>

#include "api.h"
#include "failure.h"
#include "machine.h"
#include "memory.h"

using namespace porter;

namespace {

// build.py gives each source file its number, as text, in place of a code object.
struct FatBinary {
  u32 magic, version;
  const char* unit;
};

struct Configuration {
  dim3 grid, block;
  size_t shared_bytes;
  hipStream_t stream;
};

thread_local std::vector<Configuration> configurations;

std::map<const void*, Symbol>& symbols_by_host_address() {
  static auto& symbols = *new std::map<const void*, Symbol>;
  return symbols;
}

// Static symbols of different files may share a name, so the file's own comes first.
const Symbol* device_symbol(const FatBinary* binary, const char* name) {
  const u64 unit = atoi(binary->unit);
  const Symbol* found = nullptr;
  for (auto symbol = porter_program.symbols; *symbol; symbol++)
    if (strcmp((*symbol)->name, name) == 0 && (!found || (*symbol)->unit == unit)) found = *symbol;
  return found;
}

const Symbol* registered(const void* host_address) {
  DeviceLock lock;
  auto found = symbols_by_host_address().find(host_address);
  return found == symbols_by_host_address().end() ? nullptr : &found->second;
}

const Kernel* find_kernel(const void* function) {
  const Symbol* symbol = registered(function);
  return symbol && !symbol->size ? static_cast<const Kernel*>(symbol->address) : nullptr;
}

void run_guarded(Launch launch) {
  const Kernel& kernel = *launch.kernel;
  std::vector<void*> arguments(launch.arguments, launch.arguments + kernel.argument_count);
  void* pointers[64];
  for (u32 i = 0; i < std::size(pointers); i++) {
    if (!(kernel.dereferenced >> i & 1)) continue;
    pointers[i] = as_seen_by_device(*static_cast<void**>(arguments[i]));
    arguments[i] = &pointers[i];
  }
  launch.arguments = arguments.data();
  run_grid(launch);
  if (const Allocation* overrun = find_overrun())
    warn(kernel.name, "something wrote just past the end of an allocation of %zu bytes",
         size_t{overrun->size});
}

// Many programs never look at a launch's error, so it is also printed.
hipError_t launch(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared,
                  bool cooperative) {
  DeviceLock lock;
  const Kernel* kernel = find_kernel(function);
  if (!kernel) {
    const Symbol* symbol = registered(function);
    warn(symbol ? symbol->name : "(unknown)", "not launched: the device code has no such kernel");
    return error(hipErrorInvalidDeviceFunction);
  }
  const double threads = 1.0 * block.x * block.y * block.z;
  const u64 longest =
      std::max({u64{grid.x} * block.x, u64{grid.y} * block.y, u64{grid.z} * block.z});
  if (!threads || !grid.x || !grid.y || !grid.z || threads > kernel->max_threads ||
      longest > UINT32_MAX) {
    warn(kernel->name,
         "not launched: a grid of (%u,%u,%u) blocks of (%u,%u,%u) threads is invalid (at most %u a "
         "block)",
         grid.x, grid.y, grid.z, block.x, block.y, block.z, kernel->max_threads);
    return error(hipErrorInvalidConfiguration);
  }
  if (shared > porter_program.shared_limit ||
      shared + kernel->shared_bytes > porter_program.shared_limit) {
    warn(kernel->name, "not launched: it needs %zu bytes of shared memory, and the limit is %u",
         shared + kernel->shared_bytes, porter_program.shared_limit);
    return error(hipErrorInvalidValue);
  }
  run_guarded({kernel,
               arguments,
               {grid.x, grid.y, grid.z},
               {block.x, block.y, block.z},
               static_cast<u32>(shared),
               cooperative});
  return hipSuccess;
}

hipError_t locate(const void* host_address, size_t size, size_t offset, char** address) {
  const Symbol* symbol = registered(host_address);
  if (!symbol || !symbol->size) return error(hipErrorInvalidSymbol);
  if (offset > symbol->size || size > symbol->size - offset) return error(hipErrorInvalidValue);
  return answer(address, static_cast<char*>(symbol->address) + offset);
}

}  // namespace

extern "C" {

const FatBinary* __hipRegisterFatBinary(const FatBinary* binary) { return binary; }
void __hipUnregisterFatBinary(const FatBinary*) {}

void __hipRegisterFunction(const FatBinary* binary, const void* host_address, const char* name) {
  const Symbol* symbol = device_symbol(binary, name);
  symbols_by_host_address().insert({host_address, symbol ? *symbol : Symbol{name, nullptr, 0, 0}});
}

void __hipRegisterVar(const FatBinary* binary, const void* host_address, const char* name) {
  const Symbol* symbol = device_symbol(binary, name);
  if (!symbol) return;
  symbols_by_host_address().insert({host_address, *symbol});
  adopt({static_cast<char*>(symbol->address), symbol->size}, Kind::Variable);
}

// Both sides reach a __managed__ variable through a pointer of their own.
void __hipRegisterManagedVar(const FatBinary* binary, void** pointer, const void* initial,
                             const char* name, size_t size) {
  if (!*pointer) *pointer = memcpy(allocate(size, Kind::Managed), initial, size);
  if (const Symbol* symbol = device_symbol(binary, name))
    *static_cast<void**>(symbol->address) = *pointer;
  symbols_by_host_address()[*pointer] = {name, *pointer, size, 0};
}

// Using a texture or surface is unsupported; declaring one is harmless.
void __hipRegisterTexture() {}
void __hipRegisterSurface() {}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared, hipStream_t stream) {
  configurations.push_back({grid, block, shared, stream});
  return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, hipStream_t* stream) {
  if (configurations.empty()) return error(hipErrorMissingConfiguration);
  const Configuration last = configurations.back();
  configurations.pop_back();
  *grid = last.grid, *block = last.block, *shared = last.shared_bytes, *stream = last.stream;
  return hipSuccess;
}

hipError_t hipLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                           size_t shared, hipStream_t) {
  return launch(function, grid, block, arguments, shared, false);
}

hipError_t hipLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                      unsigned shared, hipStream_t) {
  return launch(function, grid, block, arguments, shared, true);
}

hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* function) {
  const Kernel* kernel = find_kernel(function);
  if (!kernel) return error(hipErrorInvalidDeviceFunction);
  hipFuncAttributes found = {};
  found.maxThreadsPerBlock = kernel->max_threads;
  found.sharedSizeBytes = kernel->shared_bytes;
  found.maxDynamicSharedSizeBytes = porter_program.shared_limit - kernel->shared_bytes;
  return answer(attributes, found);
}

hipError_t hipFuncSetAttribute(const void* function, hipFuncAttribute attribute, int value) {
  const Kernel* kernel = find_kernel(function);
  if (!kernel) return error(hipErrorInvalidDeviceFunction);
  const bool too_much = attribute == hipFuncAttributeMaxDynamicSharedMemorySize &&
                        i64{value} + kernel->shared_bytes > porter_program.shared_limit;
  return too_much ? error(hipErrorInvalidValue) : hipSuccess;
}

hipError_t hipFuncSetCacheConfig(const void*, hipFuncCache_t) { return hipSuccess; }
hipError_t hipFuncSetSharedMemConfig(const void*, hipSharedMemConfig) { return hipSuccess; }

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                        int threads, size_t shared) {
  const Kernel* kernel = find_kernel(function);
  if (!kernel) return error(hipErrorInvalidDeviceFunction);
  if (threads <= 0) return error(hipErrorInvalidValue);
  const size_t by_threads =
      kThreadsPerComputeUnit / ((threads + kMaxLanes - 1) / kMaxLanes * kMaxLanes);
  const size_t by_memory =
      porter_program.shared_limit / std::max<size_t>(shared + kernel->shared_bytes, 1);
  return answer(blocks, std::min(by_threads, by_memory));
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function,
                                                                 int threads, size_t shared,
                                                                 unsigned) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared);
}

hipError_t hipOccupancyMaxPotentialBlockSize(int* blocks, int* threads, const void* function,
                                             size_t shared, int limit) {
  const Kernel* kernel = find_kernel(function);
  if (!kernel) return error(hipErrorInvalidDeviceFunction);
  if (!blocks || !threads) return error(hipErrorInvalidValue);
  *threads = limit > 0 ? std::min<int>(limit, kernel->max_threads) : kernel->max_threads;
  const hipError_t status =
      hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, *threads, shared);
  *blocks *= kComputeUnits;
  return status;
}

hipError_t hipGetSymbolAddress(void** address, const void* symbol) {
  return locate(symbol, 0, 0, reinterpret_cast<char**>(address));
}

hipError_t hipGetSymbolSize(size_t* size, const void* host_address) {
  const Symbol* symbol = registered(host_address);
  return symbol && symbol->size ? answer(size, symbol->size) : error(hipErrorInvalidSymbol);
}

hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                             hipMemcpyKind kind) {
  char* to;
  const hipError_t status = locate(symbol, size, offset, &to);
  return status == hipSuccess ? hipMemcpy(to, from, size, kind) : status;
}

hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                               hipMemcpyKind kind) {
  char* from;
  const hipError_t status = locate(symbol, size, offset, &from);
  return status == hipSuccess ? hipMemcpy(to, from, size, kind) : status;
}

hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size, size_t offset,
                                  hipMemcpyKind kind, hipStream_t) {
  return hipMemcpyToSymbol(symbol, from, size, offset, kind);
}

hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                    hipMemcpyKind kind, hipStream_t) {
  return hipMemcpyFromSymbol(to, symbol, size, offset, kind);
}

}  // extern "C"
