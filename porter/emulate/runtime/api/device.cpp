// The one device, and errors.
#include <utility>

#include "api.h"

using namespace porter;

namespace {

unsigned device_flags = 0;
CachePreference cache_preference = API(FuncCachePreferNone);

}  // namespace

extern "C" {

Status API(GetLastError)() { return std::exchange(last_error, kSuccess); }
Status API(PeekAtLastError)() { return last_error; }
const char* API(GetErrorName)(Status code) { return vendor::describe(code).name; }
const char* API(GetErrorString)(Status code) { return vendor::describe(code).text; }

Status API(DeviceReset)() { return finish(); }
Status API(GetDeviceCount)(int* count) { return answer(count, 1); }
Status API(GetDevice)(int* device) { return answer(device, 0); }
Status API(SetDevice)(int device) { return finish(device ? API(ErrorInvalidDevice) : kSuccess); }
Status API(DeviceCanAccessPeer)(int* can, int, int) { return answer(can, 0); }
Status API(DeviceEnablePeerAccess)(int, unsigned) { return finish(API(ErrorInvalidDevice)); }
Status API(GetDeviceFlags)(unsigned* flags) { return answer(flags, device_flags); }
Status API(SetDeviceFlags)(unsigned flags) { return answer(&device_flags, flags); }
Status API(DeviceSetCacheConfig)(CachePreference wish) { return answer(&cache_preference, wish); }
Status API(DeviceGetCacheConfig)(CachePreference* wish) { return answer(wish, cache_preference); }
Status API(DeviceSetSharedMemConfig)(API(SharedMemConfig)) { return finish(); }
Status API(ProfilerStart)() { return finish(); }
Status API(ProfilerStop)() { return finish(); }

API(ChannelFormatDesc)
API(CreateChannelDesc)(int x, int y, int z, int w, API(ChannelFormatKind) kind) {
  return {x, y, z, w, kind};
}

}  // extern "C"
