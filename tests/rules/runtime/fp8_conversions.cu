// Prints a digest of each 8-bit float conversion. NVIDIA's header and the port must agree.
#include <cuda_fp8.h>

#include <cmath>
#include <cstdio>
#include <cstring>

static unsigned long long digest;

static void add(unsigned long long value) { digest = digest * 1000003 + value; }
static void add_float(float value) {
  unsigned bits;
  memcpy(&bits, &value, 4);
  add(value != value ? 1 : bits);
}
static void add_byte(unsigned char byte, __nv_fp8_interpretation_t format) {
  add((byte & 0x7f) > (format == __NV_E4M3 ? 0x7e : 0x7c) ? 0x7f : byte);
}
static void show(const char* what) {
  printf("%s %llx\n", what, digest);
  digest = 0;
}

static void encode(__nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
  for (unsigned bits = 0; bits < 65536; ++bits) {
    __half_raw narrow;
    narrow.x = bits;
    __nv_bfloat16_raw brain;
    brain.x = bits;
    add_byte(__nv_cvt_halfraw_to_fp8(narrow, saturation, format), format);
    add_byte(__nv_cvt_bfloat16raw_to_fp8(brain, saturation, format), format);
    const float value = __nv_bfloat16(brain);
    for (float toward : {-INFINITY, INFINITY}) {
      add_byte(__nv_cvt_float_to_fp8(nextafterf(value, toward), saturation, format), format);
      add_byte(__nv_cvt_double_to_fp8(nextafter(double(value), double(toward)), saturation, format),
               format);
    }
  }
  show("encode");
}

template <class One, class Two, class Four>
static void decode(__nv_fp8_interpretation_t format) {
  for (unsigned byte = 0; byte < 256; ++byte) {
    One one;
    one.__x = byte;
    add_float(float(one));
    add_float(__half(__nv_cvt_fp8_to_halfraw(byte, format)));
    add_float(float(__nv_bfloat16(one)));
    add(int(one)), add(unsigned(one)), add((signed char)one), add((long long)one), add(bool(one));
    add(One(int(byte) * 3 - 300).__x), add(One(__half(float(byte))).__x);
    const float4 values = make_float4(byte, -1.5f, byte / 64.0f, 1e9f);
    const Four four(values);
    const Two two(__half2(__half(values.x), __half(values.y)));
    add(four.__x), add_float(float4(four).z), add(two.__x), add_float(float2(two).y);
    add_float(__high2float(__half2(two)));
    add(Two(__nv_bfloat162(__nv_bfloat16(values.z), __nv_bfloat16(values.x))).__x);
  }
  show("decode");
}

#ifdef __CUDACC__
__global__ void on_the_device(__nv_fp8_e4m3* one, __nv_fp8x2_e5m2* two, __nv_fp8x4_e4m3* four) {
  *one = __nv_fp8_e4m3(double(one[1]) + int(one[2]));
  *two = __nv_fp8x2_e5m2(__half2(two[1]));
  *four = __nv_fp8x4_e4m3(float4(four[1]));
}
#endif

int main() {
  for (auto format : {__NV_E4M3, __NV_E5M2}) {
    for (auto saturation : {__NV_NOSAT, __NV_SATFINITE}) encode(saturation, format);
  }
  decode<__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3>(__NV_E4M3);
  decode<__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2>(__NV_E5M2);
}
