// Streams and events. Work runs when it is queued, which is one of the orders that streams allow.
#include <time.h>

#include "api.h"

using namespace porter;

struct ihipStream_t {
  unsigned flags;
  int priority;
};

struct ihipEvent_t {
  unsigned flags;
  bool recorded;
  timespec time;
};

namespace {

bool is_created(hipStream_t stream) {
  return stream && stream != hipStreamPerThread && stream != hipStreamLegacy;
}

}  // namespace

extern "C" {

hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int priority) {
  return answer(stream, new ihipStream_t{flags, priority});
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return hipStreamCreateWithPriority(stream, flags, 0);
}
hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithFlags(stream, 0); }

hipError_t hipStreamDestroy(hipStream_t stream) {
  if (!is_created(stream)) return error(hipErrorInvalidHandle);
  delete stream;
  return hipSuccess;
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  return answer(flags, is_created(stream) ? stream->flags : 0);
}
hipError_t hipStreamGetPriority(hipStream_t stream, int* priority) {
  return answer(priority, is_created(stream) ? stream->priority : 0);
}
hipError_t hipStreamGetDevice(hipStream_t, hipDevice_t* device) { return answer(device, 0); }
int hipGetStreamDeviceId(hipStream_t) { return 0; }

hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = 1;
  if (greatest) *greatest = -1;
  return hipSuccess;
}

hipError_t hipStreamIsCapturing(hipStream_t, hipStreamCaptureStatus* status) {
  return answer(status, hipStreamCaptureStatusNone);
}
hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t event, unsigned) {
  return hipEventSynchronize(event);
}
hipError_t hipStreamSynchronize(hipStream_t) { return hipDeviceSynchronize(); }
hipError_t hipStreamQuery(hipStream_t) { return hipDeviceSynchronize(); }

hipError_t hipDeviceSynchronize() {
  DeviceLock wait_for_other_host_threads;
  return hipSuccess;
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data,
                                unsigned) {
  if (!callback) return error(hipErrorInvalidValue);
  callback(stream, hipSuccess, data);
  return hipSuccess;
}

hipError_t hipLaunchHostFunc(hipStream_t, hipHostFn_t function, void* data) {
  if (!function) return error(hipErrorInvalidValue);
  function(data);
  return hipSuccess;
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return answer(event, new ihipEvent_t{flags, false, {}});
}
hipError_t hipEventCreate(hipEvent_t* event) { return hipEventCreateWithFlags(event, 0); }

hipError_t hipEventDestroy(hipEvent_t event) {
  if (!event) return error(hipErrorInvalidHandle);
  delete event;
  return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t) {
  if (!event) return error(hipErrorInvalidHandle);
  event->recorded = true;
  clock_gettime(CLOCK_MONOTONIC, &event->time);
  return hipSuccess;
}

hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream, unsigned) {
  return hipEventRecord(event, stream);
}
hipError_t hipEventSynchronize(hipEvent_t event) {
  return event ? hipSuccess : error(hipErrorInvalidHandle);
}
hipError_t hipEventQuery(hipEvent_t event) { return hipEventSynchronize(event); }

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  for (hipEvent_t event : {start, stop})
    if (!event || !event->recorded || event->flags & hipEventDisableTiming)
      return error(hipErrorInvalidHandle);
  return answer(milliseconds, (stop->time.tv_sec - start->time.tv_sec) * 1e3 +
                                  (stop->time.tv_nsec - start->time.tv_nsec) / 1e6);
}

// Profiler markers.
hipError_t hipProfilerStart() { return hipSuccess; }
hipError_t hipProfilerStop() { return hipSuccess; }
void roctxMarkA(const char*) {}
int roctxRangePushA(const char*) { return 0; }
int roctxRangePop() { return 0; }
u64 roctxRangeStartA(const char*) { return 0; }
void roctxRangeStop(u64) {}

}  // extern "C"
