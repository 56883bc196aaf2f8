"""Python inputs that grow in one way each."""

from collections.abc import Callable

_CUTE = "from cutlass import cute\n"
_CUPY = "import cupy\n"
_TORCH = "from torch.utils.cpp_extension import CUDAExtension\n"
_KERNEL = "__global__ void k#(int *p) { *p = __shfl_sync(~0u, *p, 0); }"


def _each(n: int, pattern: str) -> str:
    """`pattern` n times, with `#` counting from 0 and `^` from 1."""
    return "".join(pattern.replace("#", str(i)).replace("^", str(i + 1)) for i in range(n))


def _extension(script: str, options: str) -> dict[str, str]:
    call = f"CUDAExtension(extra_compile_args={{'nvcc': {options}}})\n"
    return {"setup.py": _TORCH + script + call}


def files(n: int) -> dict[str, str]:
    """N files that each import NVIDIA's packages and define a kernel."""
    text = f"import pycuda, tensorrt, pynvml\n{_CUTE}@cute.kernel\ndef k(a): pass\n"
    return {f"p{i % 10}/m{i}.py": text for i in range(n)}


def files_of_strings(n: int) -> dict[str, str]:
    """N files with a kernel in a string, which one other file compiles."""
    sources = {f"m{i}.py": f"CODE = '{_each(1, _KERNEL)}'\n" for i in range(n)}
    return sources | {"use.py": f"{_CUPY}cupy.RawKernel(code, 'k')\n"}


def imports(n: int) -> dict[str, str]:
    """N imports of NVIDIA's packages, one of which is the project's own, beside N other files."""
    others = {f"m{i}.py": "" for i in range(n)}
    return others | {"z/cutlass.py": "", "a.py": _each(n, "import cutlass.m#, pycuda.m#\n")}


def guarded_imports(n: int) -> dict[str, str]:
    """N imports, each behind a test for ROCm."""
    return {"a.py": _each(n, "if not IS_ROCM:\n    import pycuda.m#\n")}


def branches(n: int) -> dict[str, str]:
    """One function whose chain of N `elif`s returns the options of an extension."""
    chain = _each(n, "    elif x == #:\n        return ['-G']\n")
    return _extension(f"def f(x):\n    if x:\n        pass\n{chain}", "f(1)")


def cute_kernels(n: int) -> dict[str, str]:
    """N CuTe DSL kernels, each with a layout."""
    kernel = "@cute.kernel\ndef k#(a):\n    t = cute.make_layout((#, 2), stride=(1))\n"
    return {"a.py": _CUTE + _each(n, kernel)}


def layouts_on_one_line(n: int) -> dict[str, str]:
    """N layouts on one line that is not ASCII."""
    return {"a.py": f"{_CUTE}x = [{_each(n, 'cute.make_layout(größe, #), ')}]\n"}


def numba_kernels(n: int) -> dict[str, str]:
    """N Numba kernels."""
    kernel = "@numba.cuda.jit\ndef k#(a):\n    a[numba.cuda.threadIdx.x] = #\n"
    return {"a.py": "import numba\n" + _each(n, kernel)}


def attribute_chain(n: int) -> dict[str, str]:
    """One dotted name of N parts."""
    return {"a.py": f"import numba\nx = numba.cuda{_each(n, '.a#')}\n"}


def aliases(n: int) -> dict[str, str]:
    """N aliases of a decorator, each used once."""
    return {"a.py": _CUTE + _each(n, "d# = cute.kernel\n@d#\ndef k#(a): pass\n")}


def words_on_one_line(n: int) -> dict[str, str]:
    """One comment that says `numba` 100 N times."""
    return {"a.py": "# " + "numba " * 100 * n}


def newer_syntax(n: int) -> dict[str, str]:
    """N kernels in syntax that Python 3.11 cannot read."""
    return {"a.py": _CUTE + _each(n, '@cute.kernel\ndef k#[T](a):\n    print(t"{a["#"]}")\n')}


def strings(n: int) -> dict[str, str]:
    """N strings of CUDA source, each compiled by its own call."""
    return {"a.py": _CUPY + _each(n, f"cupy.RawKernel('{_KERNEL}', 'k#')\n")}


def kernels_in_one_string(n: int) -> dict[str, str]:
    """One string with N kernels."""
    source = _each(n, _KERNEL + "\n")
    return {"a.py": f"{_CUPY}cupy.RawModule(code='''{source}''')\n"}


def adjacent_strings(n: int) -> dict[str, str]:
    """One source made of N adjacent strings, with a kernel in each."""
    source = _each(n, f"'{_KERNEL}'\n")
    return {"a.py": f"{_CUPY}cupy.RawModule(code={source})\n"}


def added_strings(n: int) -> dict[str, str]:
    """One source made of N strings with `+` between them."""
    source = _each(n, f"'{_KERNEL}' +\n")
    return {"a.py": f"{_CUPY}cupy.RawModule(code={source} '')\n"}


def fields(n: int) -> dict[str, str]:
    """One f-string with N fields."""
    body = _each(n, "  p[{a#}] = __shfl_sync(~0u, *p, 0);\n")
    return {"a.py": f"{_CUPY}cupy.RawKernel(f'''__global__ void k(int *p) {{{{\n{body}}}}}''')\n"}


def blank_lines_in_a_string(n: int) -> dict[str, str]:
    """The body of a kernel, after 100 N empty lines."""
    body = "\n" * 100 * n + "y = x"
    return {"a.py": f"{_CUPY}cupy.ElementwiseKernel('T x', 'T y', '''{body}''')\n"}


def variable_chain(n: int) -> dict[str, str]:
    """Source and options that pass through N variables to N calls."""
    first = f"s0 = '{_each(1, _KERNEL)}'\no0 = ('-lineinfo',)\n"
    calls = _each(n, f"cupy.RawKernel(s{n}, 'k#', o{n})\n")
    return {"a.py": _CUPY + first + _each(n, "s^ = s#\no^ = o#\n") + calls}


def reassigned_variable(n: int) -> dict[str, str]:
    """One list of options that is given N new values, each made from the last."""
    return _extension("f = []\n" + _each(n, "f = f + ['-G', '-DX#']\n"), "f")


def options(n: int) -> dict[str, str]:
    """One list of N options for an extension."""
    return _extension("", "[" + _each(n, "'-lineinfo', '-DX#',\n") + "]")


def dropped_options(n: int) -> dict[str, str]:
    """One tuple of N options that are removed in place."""
    listed = _each(n, "    '-arch=sm_#',  \n    '-DX#', '--expt-relaxed-constexpr'\n    ,\n")
    return {"a.py": f"{_CUPY}cupy.RawModule(code='', options=(\n{listed}))\n"}


def appended_options(n: int) -> dict[str, str]:
    """N lists of options, each appended to twice."""
    script = _each(n, "f#.append('-G')\n") + _each(n, "f#.append('-lineinfo')\n")
    return _extension(script, f"[{_each(n, '*f#, ')}]")


def toolkit_homes(n: int) -> dict[str, str]:
    """An extension that imports and uses `CUDA_HOME` under N names."""
    use = "from torch.utils.cpp_extension import CUDA_HOME as h#\nprint(h#, torch.version.cuda)\n"
    return _extension(_each(n, use), "[]")


def commands(n: int) -> dict[str, str]:
    """N commands in one variable, which is run N times."""
    return {"a.py": "import os\n" + _each(n, "c = 'nvcc a#.cu'\nos.system(c)\n")}


SHAPES: dict[str, Callable[[int], dict[str, str]]] = {
    f"python-{shape.__name__.replace('_', '-')}": shape
    for shape in (
        files,
        files_of_strings,
        imports,
        guarded_imports,
        branches,
        cute_kernels,
        layouts_on_one_line,
        numba_kernels,
        attribute_chain,
        aliases,
        words_on_one_line,
        newer_syntax,
        strings,
        kernels_in_one_string,
        adjacent_strings,
        added_strings,
        fields,
        blank_lines_in_a_string,
        variable_chain,
        reassigned_variable,
        options,
        dropped_options,
        appended_options,
        toolkit_homes,
        commands,
    )
}
