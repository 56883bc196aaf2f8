"""Many C++ files, in the shapes that includes can give them."""

from tools.shapes.texts import Files, Shape, files, times

_GUARD = (
    "__device__ int f<i>(int x) {\n#if __CUDA_ARCH__ >= 700\n  return x + <i>;\n"
    "#else\n  return x;\n#endif\n}\n"
)
_UNIT = "__global__ void k<i>(int* p) { *p = 1; }\nvoid g<i>(int* p) { k<i><<<1, 64>>>(p); }\n"
# What a header of a chain may hold, for each rule that looks at the files in sight.
_LINKS = {
    "guards": _GUARD,
    "guards_with_obstacles": "__device__ int f<i>(int x) {\n#if __CUDA_ARCH__ >= 900\n"
    "  return __clusterDim().x;\n#else\n  return f<next>(x);\n#endif\n}\n",
    "derived_guards": "#if __CUDA_ARCH__ >= 700\n#define FAST<i> 1\n#endif\n"
    "#ifdef FAST<next>\n__device__ int a<i>;\n#endif\n",
    "definitions_in_dead_branches": "#if __CUDA_ARCH__ < 600\n"
    "__device__ int old<i>() { return 1; }\n#endif\n__device__ int f<i>() { return old<i>(); }\n",
    "runtime_calls": "inline void f<i>(void* p) { cudaFree(p); }\n",
    "aliases": "typedef float4 Colour<i>;\n__device__ Colour<next> c<i> = {1.f};\n",
    "constants": "constexpr int N<i> = 96;\n__global__ void k<i>() {}\n"
    "inline void f<i>() { k<i><<<1, N<next>>>>(); }\n",
    "one_macro": "#ifndef BLOCK\n#define BLOCK 96\n#endif\n__global__ void k<i>() {}\n"
    "inline void f<i>() { k<i><<<1, BLOCK>>>(); }\n",
    "one_namespace": "namespace lib { struct S<i> { int a; }; }\nusing namespace lib;\n"
    "__device__ void f<i>(long n) { lib::S<i> s{n}; S<next> t{n}; }\n",
    "overloads": "struct S<i> {};\n__device__ void f(S<i>);\n__device__ void f(S<i>) {}\n",
    "barriers": "__device__ void wait<i>() { __syncthreads(); }\n"
    "__global__ void k<i>() { if (threadIdx.x < 32) wait<next>(); }\n",
    "shuffles": "__device__ int f<i>(int v) { return __shfl_sync(~0u, v, 0); }\n",
    "shared_memory": "__device__ int f<i>() { __shared__ int s[64]; return s[0]; }\n"
    "__global__ void k<i>(int* p) { *p = f<i>(); }\n",
    "device_pointers": "inline CUdeviceptr f<i>(CUdeviceptr p) { return p + <i>; }\n",
    "cooperative_groups": "#include <cooperative_groups.h>\n__device__ void f<i>() {\n"
    "  cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());\n}\n",
    "cub": "#include <cub/cub.cuh>\nusing namespace cub;\nusing R<i> = WarpReduce<int>;\n",
    "carry_chains": '__device__ void f<i>(unsigned& a) { asm("addc.u32 %0, %0, 1;" : "+r"(a)); }\n',
    "platform_switches": "#ifdef USE_ROCM\n#define F<i> hipFree\n"
    "#else\n#define F<i> cudaFree\n#endif\n",
    "missing_names": "#ifdef OPTION<i>\ninline void f<i>() { cudnnCreate(0); }\n#endif\n",
}


def _chain(text: str) -> Shape:
    def chain(n: int) -> Files:
        headers = files(n, {"h<i>.cuh": '#pragma once\n#include "h<next>.cuh"\n' + text})
        return {"main.cu": '#include "h0.cuh"\nint main() {}\n', **headers}

    return chain


def _shared(text: str) -> Shape:
    def shared(n: int) -> Files:
        units = files(n, {"u<i>.cu": '#include "shared.cuh"\n' + _UNIT})
        return {"shared.cuh": "#pragma once\n" + times(n, text), **units}

    return shared


def units_with_guards_share_guards(n: int) -> Files:
    """Each unit has a guard of its own, beside those of the header."""
    own = _GUARD.replace("f<i>", "own<i>")
    units = files(n, {"u<i>.cu": '#include "shared.cuh"\n' + own})
    return {"shared.cuh": times(n, _GUARD), **units}


def units_share_a_library(n: int) -> Files:
    """Each unit includes one header, which includes all the others."""
    units = files(n, {"u<i>.cu": '#include "all.cuh"\n' + _GUARD.replace("f<i>", "own") + _UNIT})
    library = files(n, {"lib/h<i>.cuh": "#pragma once\n" + _GUARD})
    return {"all.cuh": times(n, '#include "lib/h<i>.cuh"\n'), **library, **units}


def headers_inside_namespaces(n: int) -> Files:
    """Each includes all later ones inside a namespace."""
    shuffle = "__device__ int f(int v) { return __shfl_sync(~0u, v, 0); }\n"
    later = [f'#include "h{i}.cuh"\n' for i in range(n)]
    return {
        f"h{i}.cuh": f"namespace n{i} {{\n{''.join(later[i + 1 :])}{shuffle}}}\n" for i in range(n)
    }


def chain_inside_namespaces(n: int) -> Files:
    """Each includes the next inside a namespace."""
    text = 'namespace n<i> {\n#include "h<next>.cuh"\n__device__ void f() { __syncwarp(); }\n}\n'
    return files(n, {"h<i>.cuh": text})


def headers_in_a_circle(n: int) -> Files:
    """The last includes the first."""
    headers = files(n, {"h<i>.cuh": '#pragma once\n#include "h<next>.cuh"\n' + _GUARD})
    return {**headers, f"h{n}.cuh": '#include "h0.cuh"\n'}


def programs_with_namesakes(n: int) -> Files:
    """Each folder has a header of the same name, found through -I."""
    unit = "#include <common.h>\n" + _UNIT
    return files(n, {"p<i>/src/main.cu": unit, "p<i>/include/common.h": _GUARD})


def separate_units(n: int) -> Files:
    """Each unit calls a device function that the next defines."""
    unit = "__device__ int f<next>();\n__device__ int f<i>() { return f<next>(); }\n"
    return files(n, {"u<i>.cu": unit})


def host_files_share_a_header(n: int) -> Files:
    """The header includes what a host compiler rejects."""
    units = files(n, {"u<i>.cpp": '#include "half.h"\nint f<i>() { return cudaFree(0); }\n'})
    return {"half.h": "#include <cuda_bf16.h>\n#include <curand.h>\n", **units}


SHAPES: dict[str, Shape] = {
    **{f"chain_of_{name}": _chain(text) for name, text in _LINKS.items()},
    **{f"header_of_{name}": _shared(text) for name, text in _LINKS.items()},
    **{
        shape.__name__: shape
        for shape in (
            units_with_guards_share_guards,
            units_share_a_library,
            headers_inside_namespaces,
            chain_inside_namespaces,
            headers_in_a_circle,
            programs_with_namesakes,
            separate_units,
            host_files_share_a_header,
        )
    },
}
