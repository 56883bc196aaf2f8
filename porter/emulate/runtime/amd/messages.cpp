// Device printf. The compiler builds a message from its format, strings and 64-bit words.
#include <vector>

#include "printf.h"

namespace porter {
namespace {

struct Message final : PrintfArguments {
  struct Part {
    u64 word;
    std::string text;
  };

  explicit Message(FILE* stream) : stream(stream) {}
  Part next() { return used < parts.size() ? parts[used++] : Part{}; }
  u64 next_number(u32) override { return next().word; }
  std::string next_text() override { return next().text; }

  FILE* stream;
  std::vector<Part> parts;  // the format comes first
  size_t used = 0;
};

u64 append(u64 handle, Message::Part part, bool last) {
  auto* message = reinterpret_cast<Message*>(handle);
  message->parts.push_back(std::move(part));
  if (!last) return handle;
  const std::string format = message->next_text();
  const int written = print_from_device(message->stream, format.c_str(), *message);
  delete message;
  return written;
}

}  // namespace

INTRINSIC u64 porter_printf_begin(u32 to_stderr) {
  return reinterpret_cast<u64>(new Message(to_stderr ? stderr : stdout));
}

INTRINSIC u64 porter_printf_word(u64 handle, u64 word, u32 last) {
  return append(handle, {word, {}}, last);
}

INTRINSIC u64 porter_printf_string(u64 handle, void* text, u64 length, u32 last) {
  const std::string copy = text ? std::string(static_cast<char*>(text), length) : "(null)";
  return append(handle, {reinterpret_cast<u64>(text), copy}, last);
}

}  // namespace porter
