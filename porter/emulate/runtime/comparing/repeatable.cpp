// Clocks and a source of seeds that give each run the same values, in place of the system's.
// So timings print alike, and so does what is seeded from them.
#include <sys/time.h>
#include <time.h>

#include "hash.h"

namespace {

// Each reading is later than the thread's last by this much.
constexpr u64 kTickNanoseconds = 1'000'000, kBillion = 1'000'000'000;
constexpr u64 kFirstSecond = 1'700'000'000;

u64 tick() {
  static thread_local u64 readings = 0;
  return ++readings * kTickNanoseconds;
}

}  // namespace

// By label, since the C library's declarations differ between its versions.
int porter_clock_gettime(clockid_t, timespec* now) asm("clock_gettime");
int porter_clock_gettime(clockid_t clock, timespec* now) {
  const u64 elapsed = tick();
  now->tv_sec = elapsed / kBillion + (clock == CLOCK_REALTIME ? kFirstSecond : 0);
  now->tv_nsec = elapsed % kBillion;
  return 0;
}

int porter_gettimeofday(timeval* now, void*) asm("gettimeofday");
int porter_gettimeofday(timeval* now, void*) {
  const u64 elapsed = tick();
  if (now)
    now->tv_sec = elapsed / kBillion + kFirstSecond, now->tv_usec = elapsed % kBillion / 1000;
  return 0;
}

time_t porter_time(time_t* copy) asm("time");
time_t porter_time(time_t* copy) {
  const time_t now = tick() / kBillion + kFirstSecond;
  return copy ? *copy = now : now;
}

clock_t porter_clock() asm("clock");
clock_t porter_clock() { return tick() / (kBillion / CLOCKS_PER_SEC); }

// What libstdc++'s std::random_device calls.
unsigned porter_random_value(void*) asm("_ZNSt13random_device9_M_getvalEv");
unsigned porter_random_value(void*) {
  static thread_local porter::Hash state;
  state.add(kBillion);
  return state.value >> 32;
}
