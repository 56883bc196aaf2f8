// Device printf, less the way in which each vendor passes the arguments.
#pragma once
#include <cstdio>
#include <string>

#include "program.h"

namespace porter {

class PrintfArguments {
 public:
  virtual u64 next_number(u32 bytes) = 0;
  virtual std::string next_text() = 0;

 protected:
  ~PrintfArguments() = default;
};

// Returns the number of bytes written.
int print_from_device(FILE* stream, const char* format, PrintfArguments& arguments);

}  // namespace porter
