#include "printf.h"

#include <cstring>

#include "thread.h"

namespace porter {
namespace {

int print_converted(FILE* stream, const std::string& flags, const std::string& length, char kind,
                    PrintfArguments& arguments) {
  auto print = [&](const std::string& size, auto value) {
    return fprintf(stream, (flags + size + kind).c_str(), value);
  };
  if (strchr("fFeEgGaA", kind))
    return print("", __builtin_bit_cast(double, arguments.next_number(8)));
  if (kind == 's') return print("", arguments.next_text().c_str());
  if (kind == 'p') return print("", reinterpret_cast<void*>(arguments.next_number(8)));
  if (kind == 'c') return print("", static_cast<int>(arguments.next_number(4)));
  if (length.empty() || length[0] == 'h')
    return print(length, static_cast<int>(arguments.next_number(4)));
  return print("ll", static_cast<long long>(arguments.next_number(8)));
}

}  // namespace

int print_from_device(FILE* stream, const char* format, PrintfArguments& arguments) {
  running.outside_events++;
  int written = 0;
  for (const char* at = format; *at;) {
    const size_t plain = strcspn(at, "%");
    written += fwrite(at, 1, plain, stream);
    at += plain;
    if (!*at) break;
    const char* start = at++;
    std::string flags = "%", length;
    for (; *at && strchr("-+ #0123456789.*", *at); at++)
      flags += *at == '*' ? std::to_string(static_cast<int>(arguments.next_number(4)))
                          : std::string(1, *at);
    if (size_t negative = flags.find(".-"); negative != flags.npos)
      flags.erase(negative);  // means none
    while (*at && strchr("hlLjzt", *at)) length += *at++;
    const char kind = *at ? *at++ : '\0';
    if (kind && strchr("diouxXcspfFeEgGaA", kind)) {
      written += print_converted(stream, flags, length, kind, arguments);
    } else {
      written += fwrite(start, 1, kind == '%' ? 1 : at - start, stream);
    }
  }
  return written;
}

}  // namespace porter
