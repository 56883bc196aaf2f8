// Device printf. The compiler builds a message from its format, strings and 64-bit words.
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "machine.h"

namespace porter {
namespace {

struct Argument {
  u64 word;
  std::string text;
};

struct Message {
  FILE* stream;
  std::vector<Argument> arguments;  // the format comes first
};

template <class Value>
int print_one(FILE* stream, const std::string& conversion, Value value) {
  return fprintf(stream, conversion.c_str(), value);
}

int print_converted(FILE* stream, std::string flags, const std::string& length, char kind,
                    const Argument& value) {
  if (strchr("fFeEgGaA", kind))
    return print_one(stream, flags + kind, __builtin_bit_cast(double, value.word));
  if (kind == 's') return print_one(stream, flags + kind, value.text.c_str());
  if (kind == 'p') return print_one(stream, flags + kind, reinterpret_cast<void*>(value.word));
  if (kind == 'c') return print_one(stream, flags + kind, static_cast<int>(value.word));
  if (length.empty() || length[0] == 'h')
    return print_one(stream, flags + length + kind, static_cast<int>(value.word));
  return print_one(stream, flags + "ll" + kind, static_cast<long long>(value.word));
}

int print(const Message& message) {
  size_t used = 1;
  auto next = [&] {
    return used < message.arguments.size() ? message.arguments[used++] : Argument{};
  };
  int written = 0;
  for (const char* at = message.arguments[0].text.c_str(); *at;) {
    const size_t plain = strcspn(at, "%");
    written += fwrite(at, 1, plain, message.stream);
    at += plain;
    if (!*at) break;
    const char* start = at++;
    std::string flags = "%", length;
    for (; *at && strchr("-+ #0123456789.*", *at); at++)
      flags += *at == '*' ? std::to_string(static_cast<int>(next().word)) : std::string(1, *at);
    if (size_t negative = flags.find(".-"); negative != flags.npos)
      flags.erase(negative);  // means none
    while (*at && strchr("hlLjzt", *at)) length += *at++;
    const char kind = *at ? *at++ : '\0';
    if (kind && strchr("diouxXcspfFeEgGaA", kind)) {
      written += print_converted(message.stream, flags, length, kind, next());
    } else {
      written += fwrite(start, 1, kind == '%' ? 1 : at - start, message.stream);
    }
  }
  return written;
}

u64 finish_if(bool last, Message* message) {
  if (!last) return reinterpret_cast<u64>(message);
  running.outside_events++;
  const int written = print(*message);
  delete message;
  return written;
}

}  // namespace

INTRINSIC u64 porter_printf_begin(u32 to_stderr) {
  return reinterpret_cast<u64>(new Message{to_stderr ? stderr : stdout, {}});
}

INTRINSIC u64 porter_printf_word(u64 handle, u64 word, u32 last) {
  auto* message = reinterpret_cast<Message*>(handle);
  message->arguments.push_back({word, {}});
  return finish_if(last, message);
}

INTRINSIC u64 porter_printf_string(u64 handle, const char* text, u64 length, u32 last) {
  auto* message = reinterpret_cast<Message*>(handle);
  message->arguments.push_back(
      {reinterpret_cast<u64>(text), text ? std::string(text, length) : "(null)"});
  return finish_if(last, message);
}

}  // namespace porter
