// Included first in each device compile. These functions of ROCm's device library talk to the GPU
// driver through host calls; defined here, they go to the emulator's runtime instead.
#pragma once

#define PORTER_DEVICE extern "C" __attribute__((device))
// Clang calls some of them by name after it has decided which inline functions to keep.
#define PORTER_REPLACEMENT PORTER_DEVICE __attribute__((used, always_inline))

typedef unsigned long porter_word;

PORTER_DEVICE porter_word porter_printf_begin(unsigned to_stderr);
PORTER_DEVICE porter_word porter_printf_word(porter_word message, porter_word word, unsigned last);
PORTER_DEVICE porter_word porter_printf_string(porter_word message, const char*, porter_word length, unsigned last);
PORTER_DEVICE unsigned long long porter_heap_allocate(unsigned long long size);
PORTER_DEVICE void porter_heap_free(unsigned long long address);

#define PORTER_APPEND(prefix)                                                                          \
  PORTER_REPLACEMENT inline porter_word prefix##_append_string_n(porter_word message, const char* text, \
                                                                 porter_word length, unsigned last) {  \
    return porter_printf_string(message, text, length, last);                                          \
  }                                                                                                    \
  PORTER_REPLACEMENT inline porter_word prefix##_append_args(                                          \
      porter_word message, unsigned count, porter_word a, porter_word b, porter_word c, porter_word d, \
      porter_word e, porter_word f, porter_word g, unsigned last) {                                    \
    const porter_word words[] = {a, b, c, d, e, f, g};                                                 \
    for (unsigned i = 0; i < count; i++)                                                               \
      message = porter_printf_word(message, words[i], last && i + 1 == count);                         \
    return message;                                                                                    \
  }

PORTER_APPEND(__ockl_printf)
PORTER_APPEND(__ockl_fprintf)
PORTER_REPLACEMENT inline porter_word __ockl_printf_begin(porter_word) { return porter_printf_begin(0); }
PORTER_REPLACEMENT inline porter_word __ockl_fprintf_stdout_begin() { return porter_printf_begin(0); }
PORTER_REPLACEMENT inline porter_word __ockl_fprintf_stderr_begin() { return porter_printf_begin(1); }

PORTER_REPLACEMENT inline unsigned long long __ockl_dm_alloc(unsigned long long size) {
  return porter_heap_allocate(size);
}

PORTER_REPLACEMENT inline void __ockl_dm_dealloc(unsigned long long address) { porter_heap_free(address); }

#undef PORTER_APPEND
#undef PORTER_REPLACEMENT
#undef PORTER_DEVICE
