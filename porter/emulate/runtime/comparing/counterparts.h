// Which of this run's allocations stands for which of the original's.
#pragma once
#include <optional>

#include "trace.h"

namespace porter::comparing {

class Counterparts {
 public:
  struct Pair {
    const char* start;  // of this run's
    u64 number;
    ChangeWatch watch;
  };

  // Pairs new allocations by the launch's arguments or their order, and variables by their names.
  void update(const TraceReader& original, const Launch* launch);
  // Variables may touch, so `as_end` says whether the address is the end of one or the start.
  std::optional<u64> to_original(u64 address, bool as_end, const TraceReader& original) const;
  std::optional<u64> from_original(u64 address, const TraceReader& original) const;

  std::map<u64, Pair> pairs;  // by the original's number

 private:
  std::map<u64, u64> originals_;  // by this run's number
  u64 latest_original_ = 0, latest_own_ = 0;
};

// Without its scopes, which the compilers spell in their own ways for a static variable.
std::string plain_name(const std::string& symbol);

}  // namespace porter::comparing
