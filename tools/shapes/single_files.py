"""One C++ file that grows in one direction."""

from tools.shapes.texts import Files, Shape, times

_KERNEL = "__global__ void k(int* p, int n) {\n"
_HOST = "__global__ void k() {}\nvoid f(int n, void* p) {\n"
# What stands before, what is repeated, and what stands after.
_REPEATS = {
    "alias_chain": ("typedef float4 T0;\n", "typedef T<i> T<next>;\n", "T<n> v{1.f};\n"),
    "auto_chain": ("void f(CUdeviceptr p0) {\n", "auto p<next> = p<i>;\n", "g(p<n> + 1); }\n"),
    "base_chain": (
        "struct S0 { float4 v; };\n",
        "struct S<next> : S<i> { void f() { v = {1}; } };\n",
        "",
    ),
    "constant_chain": (
        "__global__ void k() {}\nconstexpr int c0 = 96;\n",
        "constexpr int c<next> = c<i>;\nvoid f<i>() { k<<<1, c<i>>>>(); }\n",
        "",
    ),
    "macro_chain": (
        "#define M0 __CUDA_ARCH__\n",
        "#define M<next> M<i>\n#if M<i> > 600\nint a<i>;\n#endif\n",
        "",
    ),
    "redefined_macro": ("", "#define T float4\nT v<i> = {1};\n#undef T\n", ""),
    "elif_chain": (
        "#if __CUDA_ARCH__ == 1\n",
        "#elif __CUDA_ARCH__ == <next>0\n__device__ int a = <i>; void f() { cudaFree(0); }\n",
        "#endif\n",
    ),
    "one_name_in_dead_branches": (
        "",
        "#if __CUDA_ARCH__ == 1<i>\n#define TILE <i>\n#endif\n",
        "int tile = TILE;\n",
    ),
    "blocks_with_one_name": (_HOST, "{ float4 v; v = {1}; int cudaFree; }\ncudaFree(p);\n", "}"),
    "locals": (_HOST, "dim3 b<i>(96); k<<<1, b<i>>>>(); float2 v<i> = {1};\n", "}"),
    "launches_of_one_variable": (_HOST + "int b = 96;\n", "k<<<1, b>>>();\n", "}"),
    "guards_in_a_kernel": (_KERNEL, "#if __CUDA_ARCH__ > 600\np[<i>] = n;\n#endif\n", "}"),
    "shuffles_in_a_kernel": (
        _KERNEL,
        "n += __shfl_down_sync(~0u, n, 16) + threadIdx.x % 32;\n",
        "}",
    ),
    "barriers_in_a_kernel": (_KERNEL, "if (threadIdx.x < <i>) __syncthreads();\n", "}"),
    "wide_shifts": (_KERNEL, "p[<i>] = (1u << n) - 1; n = p[n] >> (32 - n);\n", "}"),
    "narrowing_conversions": (
        _KERNEL + "float x = n; char c;\n",
        "p[<i>] = (uint8_t)x; x -= 1;\n",
        "}",
    ),
    "uneven_loops": (_KERNEL, "for (int i = 0; i < n; i++) __syncthreads();\n", "}"),
    "host_constants": (
        "",
        "__device__ const int t<i>[] = {1};\nint f<i>() { return t<i>[0]; }\n",
        "",
    ),
    "last_errors": (
        _HOST + "}\n",
        "int f<i>() { k<<<1 << 20, 64>>>(); return cudaGetLastError(); }\n",
        "",
    ),
    "ptx_in_a_kernel": (_KERNEL, 'asm("add.u32 %0, %0, 1;" : "+r"(n));\n', "}"),
    "lambdas_in_a_function": (_HOST, "auto l<i> = []() -> float2 { return {1}; };\n", "}"),
    "shared_objects": (
        "struct S { int a = 0; };\n" + _KERNEL,
        "__shared__ S s<i>;\n",
        "}",
    ),
    "members": (
        "struct S {\n",
        "float4 m<i>; __device__ void f<i>() { m<i> = {1}; }\n",
        "};\n",
    ),
    "designated_members": ("struct S {\n", "float2 m<i>;\n", "};\nS s = {<designators>};\n"),
    "enumerators": ("enum E {\n", "  cudaOwn<i>, CUDA_SUCCESS<i>,\n", "};\nint e = cudaFree(0);\n"),
    "table_of_vectors": ("const float2 table[] = {\n", "  {<i>}, {1, x<i>},\n", "};\n"),
    "arguments": ("void g(...);\nvoid f() { g(\n", "  cudaSuccess, {<i>},\n", "0); }\n"),
    "overloads": ("", "struct S<i>;\nvoid f(S<i>*, CUresult) {}\n__device__ void f(S<i>*);\n", ""),
    "specialisations": (
        "template <int> struct V;\ntemplate <int> __device__ void f();\n",
        "template <> struct V<<i>> { using T = float4; };\nV<<i>>::T v<i>{1};\n"
        "template <> void f<<i>>() {}\n",
        "",
    ),
    "namespaces": ("", "namespace n<i> { int cudaFree; }\nint e<i> = cudaFree(0);\n", ""),
    "using_directives": (
        "",
        "namespace n<i> { typedef float2 T<i>; }\nusing namespace n<i>;\nT<i> v<i>{1};\n",
        "",
    ),
    "operators": ("", "struct S<i>;\n__device__ float2 operator+(float2 a, S<i>* b);\n", ""),
    "pasting_macros": ("", "#define G<i>(x) cuda##x\nint e<i> = G<i>(Free)(0);\n", ""),
    "uses_of_a_macro": (
        "#define ZERO v = {0}; cudaError = 0\n",
        "void f<i>() { float4 v; int cudaError; ZERO; }\n",
        "",
    ),
    "variables_from_a_macro": (
        "#define SET_UP float4 v\n" + _HOST,
        "{ SET_UP; v = {1}; }\n",
        "}",
    ),
    "members_of_unknown_objects": (
        "",
        "struct S<i> { float4 m; };\n"
        "template <class T> void f<i>(T s) { s.m = {1}; g().m = {1}; }\n",
        "",
    ),
    "instances": (
        "template <class T> void f() { T v{1}; }\n",
        "typedef float4 T<i>;\nvoid g<i>() { f<T<i>>(); }\n",
        "",
    ),
    "volatile_arrays": (
        "typedef volatile int Slot;\n" + _KERNEL,
        "__shared__ Slot s<i>[64]; s<i>[n] += s<i>[n + 1]; p[0] = s<i>[0];\n",
        "}",
    ),
    "toolkit_includes": ("", "#include <cuda_fp16.h>\n#include <cublas_v2.h>\nhalf h<i>;\n", ""),
    "switches": (_HOST, "switch (n) { case cudaSuccess: case CUDA_SUCCESS: break; }\n", "}"),
    "declarators": ("void f() { float2 first{1}", ", v<i>{1}", "; }\n"),
    "one_line": ("void f(void* p) { ", "cudaFree(p); cudnnCreate(<i>); ", "}\n"),
}


def _repeated(before: str, text: str, after: str) -> Shape:
    def repeated(n: int) -> Files:
        n *= 4  # so that the smaller file takes long enough to time
        end = after.replace("<n>", str(n)).replace("<designators>", times(n, ".m<i> = {1}, "))
        return {"main.cu": before + times(n, text) + end}

    return repeated


SHAPES = {f"file_of_{name}": _repeated(*parts) for name, parts in _REPEATS.items()}
