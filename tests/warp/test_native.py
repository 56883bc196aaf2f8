"""What --warp native must refuse, and how it keeps several files in step."""

from pathlib import Path

import pytest

from tests.helpers import port, porter, write_tree

SUM = """__device__ int warpSum(int v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  return v;
}
"""
MAX = SUM.replace("warpSum", "warpMax").replace(
    "v += __shfl_down_sync(0xffffffff, v, d)", "v = max(v, __shfl_xor_sync(~0u, v, d))"
)
ATOMIC = "int v = warpSum(in[t]); if (lane == 0) atomicAdd(out, v);"
BLOCK = """__shared__ int s[32]; int v = warpSum(in[t]);
  if (lane == 0) s[warp] = v;
  __syncthreads();
  v = t < blockDim.x / 32 ? s[lane] : 0;
  if (warp == 0) v = warpSum(v);
  if (t == 0) *out = v;"""
ROWS = """int v = 0;
  for (int c = lane; c < n; c += 32) v += in[warp * n + c];
  v = warpSum(v);
  if (lane == 0) out[warp] = v;"""


def program(body, block="128", helpers=SUM, head=""):
    return f"""{helpers}__global__ void {head}k(const int* in, int* out, int n) {{
  int t = threadIdx.x, lane = t % 32, warp = t / 32;
  {body}
}}
void run(int* p, int n, dim3 shape) {{ k<<<1, {block}>>>(p, p, n); }}
"""


def changed(body, old, new):
    assert old in body
    return body.replace(old, new)


def assert_refused(files, cause):
    native = port(files, warp="native")
    assert native.files == port(files).files
    notes = [f.message for f in native.findings if f.code == "warp-not-widened"]
    assert any(cause in note for note in notes), notes


@pytest.mark.parametrize("body", [ATOMIC, BLOCK, ROWS])
def test_the_patterns_that_the_refusals_vary_are_widened(body):
    ported = port(program(body), warp="native")
    assert "porter::wave_size / 2" in ported.text
    assert "porter::shfl" not in ported.text
    assert ("widened_block(128)" in ported.text) == (body == ROWS)
    assert "warp-not-widened" not in ported.codes()
    assert all("widened it" in f.message for f in ported.findings if f.severity == "warning")


@pytest.mark.parametrize(
    ("body", "old", "new", "cause"),
    [
        (ATOMIC, "atomicAdd(out, v)", "out[warp] = v", "out[warp]"),
        (ATOMIC, "atomicAdd(out, v)", "atomicAdd(out + t, v)", "different place"),
        (ATOMIC, "atomicAdd(out, v)", "atomicMax(out, v)", "not on the warp's result"),
        (ATOMIC, "atomicAdd(out, v)", "atomicAdd(out, v * v)", "v * v"),
        (ATOMIC, "atomicAdd(out, v)", "atomicAdd(out, (char)v)", "type changes"),
        (ATOMIC, "atomicAdd(out, v)", "atomicAdd((unsigned long long*)out, v)", "type changes"),
        (ATOMIC, "atomicAdd(out, v);", "{ atomicAdd(out, v); out[1]++; }", "once for each warp"),
        (ATOMIC, "atomicAdd(out, v)", "out[1] = atomicAdd(out, v)", "atomicAdd(out, v)"),
        (ATOMIC, "lane == 0", "lane == 1", "lane == 1"),
        (ATOMIC, "lane == 0", "t == 0", "atomicAdd(out, v)"),
        (ATOMIC, "in[t]", "in[t] * lane", "in[t] * lane"),
        (ATOMIC, "int v =", "if (in[t / 2 / 16]) return; int v =", "threads of the block skip"),
        (ATOMIC, "int v =", "while (in[t] > n) { return; } int v =", "threads of the block skip"),
        (ATOMIC, "int v =", "int*& p = out; p += t; int v =", "different place"),
        (ATOMIC, "int v =", "for (int i = 0; i < t; i++) out++; int v =", "different place"),
        (ATOMIC, "int v =", "if (t > 40) out += 1; int v =", "different place"),
        (ATOMIC, "int v =", "out = t > 40 ? out : out + 1; int v =", "different place"),
        (ATOMIC, "int v =", "int j(t); out += j; int v =", "different place"),
        (ATOMIC, "int v =", "Where here; out += here.x; int v =", "different place"),
        (ROWS, "int v = 0", "Where here; int v = 0", "cannot follow"),
        (ROWS, "int v = 0", "const float ONE = 1; float v = ONE / 2", "each lane counts"),
        (BLOCK, "__syncthreads();", "", "s[lane]"),
        (BLOCK, ": 0;", ": 1;", "padding"),
        (BLOCK, "t < blockDim.x / 32 ? s[lane] : 0", "s[lane]", "s[lane]"),
        (BLOCK, "blockDim.x / 32", "3", "s[lane]"),
        (BLOCK, "*out = v;", "*out = v + s[1];", "scratch array"),
        (BLOCK, "*out = v;", "*out = v / (blockDim.x / 32);", "depends on the size"),
        (BLOCK, "if (t == 0) *out", "if (lane == 0) out[0]", "depends on the size"),
        (BLOCK, "if (t == 0) *out", "out[t]", "depends on the size"),
        (BLOCK, "__shared__ int", "__shared__ short", "type changes"),
        (BLOCK, "v = warpSum(v)", "v = warpMax(v)", "depends on the size"),
        (ROWS, "int v = 0", "int v = 1", "each lane counts"),
        (ROWS, "v += in[warp * n + c]", "v = v * 3 + in[c]", "from one turn"),
        (ROWS, "v += in[warp * n + c];", "{ v += in[c]; if (in[c]) break; }", "some lanes"),
        (ROWS, "v += in[warp * n + c];", "{ out[c] = v; v += in[c]; }", "depends on the size"),
        (ROWS, "v += in[warp * n + c];", "{ out[c + 32] = out[c]; v += in[c]; }", "another lane"),
        (ROWS, "in[warp * n + c]", "in[c] * 0.5f", "order of its terms"),
        (ROWS, "in[warp * n + c]", "in[c] * lane", "depends on the size"),
        (ROWS, "c += 32", "c += 64", "not one warp"),
        (ROWS, "c < n", "c < n - lane", "depends on the size"),
        (ROWS, "v = warpSum(v);", "v = warpSum(v + 1);", "depends on the size"),
        (ROWS, "v = warpSum(v);", "v = warpSum(v); atomicAdd(out, 1);", "64 lanes"),
        (ROWS, "out[warp]", "out[t]", "depends on the size"),
        (ROWS, "lane == 0", "lane == 5", "depends on the size"),
        (ROWS, "out[warp] = v;", "out[warp] = v; else out[0]++;", "64 lanes"),
        (ROWS, "v = warpSum(v);", "v = warpMax(v);", "no strided loop"),
    ],
)
def test_code_that_could_tell_the_warp_size_is_kept(body, old, new, cause):
    text = changed(body, old, new)
    assert_refused(
        program(text, helpers=SUM * ("warpSum" in text) + MAX * ("warpMax" in text)), cause
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0xffffffff", "0xffff"),
        ("d = 16", "d = 8"),
        ("v, d)", "v, d, 16)"),
        ("d > 0", "d > 1"),
        ("down", "up"),
    ],
)
def test_only_a_reduction_over_the_whole_warp_counts(old, new):
    assert_refused(program(ATOMIC, helpers=changed(SUM, old, new)), "keeps 32-thread warps")


@pytest.mark.parametrize(
    ("body", "block", "cause"),
    [
        (ATOMIC, "dim3(32, 4)", "more than one dimension"),
        (ROWS, "shape", "shape of the block"),
        (ATOMIC, "48", "not whole warps"),
        (ROWS, "1024", "more than 1024 threads"),
        (ROWS, "n", "only at run time"),
    ],
)
def test_blocks_must_be_known_well_enough(body, block, cause):
    assert_refused(program(body, block), cause)


@pytest.mark.parametrize("block", ["shape", "pick(n)", "pick(n * 2)", "shapes[n + 1].block"])
def test_a_block_of_unknown_shape_is_looked_at_when_the_kernel_runs(block):
    text = port(program(BLOCK, block), warp="native").text
    assert "lane = t % porter::block_lanes(), warp = t / porter::block_lanes();" in text
    assert "porter::wave_shfl_xor_or_zero(v, d, porter::block_lanes())" in text
    assert "t < porter::wave_count(porter::block_lanes())" in text


def test_a_kernel_with_no_launch_may_get_any_block_and_template_arguments():
    kernel = program(BLOCK).partition("void run")[0]
    assert "block_lanes" in port(kernel, warp="native").text
    counted = changed(kernel, "blockDim.x / 32", "N")
    assert_refused(changed(counted, "__global__", "template <int N = 4> __global__"), "s[lane]")


def test_a_kernel_that_needs_larger_blocks_shares_nothing_with_one_of_unknown_shape():
    other = changed(program(ATOMIC, helpers=""), " k(", " j(").partition("void run")[0]
    assert_refused(program(ROWS) + other, "need larger blocks")


def guarded_sum(test):
    step = "v += __shfl_down_sync(0xffffffff, v, d);"
    arms = f"\n#if {test}\n{step}\n#else\nv += __shfl_down(v, d);\n#endif\n"
    return program(ATOMIC, helpers=changed(SUM, step, arms))


def test_a_guard_that_porter_answers_is_no_obstacle():
    text = port(guarded_sum("CUDART_VERSION >= 9000"), warp="native").text
    assert "*/\nv += porter::wave_shfl_xor_or_zero(v, d);\n#else" in text


@pytest.mark.parametrize("test", ["NEW_SHUFFLES", "CUDART_VERSION >= 9000 && NEW_SHUFFLES"])
def test_the_projects_own_switch_is_one(test):
    assert_refused(guarded_sum(test), "preprocessor directives")


@pytest.mark.parametrize(
    ("definition", "is_widened"),
    [
        ("__shfl_down_sync(0xffffffff, (x), (n))", True),
        ("(__shfl_xor_sync(__activemask(), x, n, 32))", True),
        ("__shfl_down(x, n)", True),
        ("__shfl_down_sync(0xffff, x, n)", False),
        ("__shfl_down_sync(~0u, x, n, 16)", False),
        ("__shfl_down_sync(~0u, x, n / 2)", False),
        ("__shfl_down_sync(~0u, x, n) * f(x)", False),
    ],
)
def test_a_macro_may_stand_for_the_shuffle(definition, is_widened):
    helper = changed(SUM, "__shfl_down_sync(0xffffffff, v, d)", "DOWN(v, d)")
    text = f"#define DOWN(x, n) {definition}\n" + program(ATOMIC, helpers=helper)
    assert ("v += porter::wave_shfl" in port(text, warp="native").text) == is_widened


def test_the_index_in_the_grid_is_a_lane_only_in_whole_wavefronts():
    body = changed(ATOMIC, "lane == 0", "(blockIdx.x * blockDim.x + t) % 32 == 0")
    assert "% porter::wave_size == 0" in port(program(body, "128"), warp="native").text
    assert_refused(program(body, "96"), "atomicAdd(out, v)")


@pytest.mark.parametrize(
    ("step", "atomic"),
    [
        ("if (o > v) v = o;", "Max"),
        ("if (v >= o) { v = o; }", "Min"),
        ("v = (o < v) ? o : v;", "Min"),
        ("v = o < v ? v : o;", "Max"),
    ],
)
def test_a_comparison_of_integers_is_a_minimum_or_a_maximum(step, atomic):
    helper = changed(
        SUM,
        "v += __shfl_down_sync(0xffffffff, v, d);",
        f"{{ int o = __shfl_down_sync(~0u, v, d); {step} }}",
    )
    for name in ("Min", "Max"):
        text = program(changed(ATOMIC, "Add", name), helpers=helper)
        assert ("wave_size" in port(text, warp="native").text) == (name == atomic)


def test_a_constant_of_floating_type_is_not_divided_as_an_integer():
    body = changed(ROWS, "int v = 0", "float v = ONE / 2")
    assert_refused("const float ONE = 1;\n" + program(body), "each lane counts")


def test_a_total_of_deduced_type_may_be_an_integer():
    body = changed(changed(ROWS, "int v", "auto v"), "in[warp * n + c]", "in[c] * 0.5f")
    assert_refused(program(body), "order of its terms")


def test_a_class_with_its_own_shuffle_may_not_commute():
    own = "__device__ M __shfl_down_sync(unsigned m, M v, int d) { return v.moved(m, d); }\n"
    helpers = own + changed(SUM, "int warpSum(int", "M warpSum(M")
    body = changed(ATOMIC, "int v", "M v")
    assert (
        "wave"
        not in port(
            changed(program(body, helpers=helpers), "int* out", "M* out"), warp="native"
        ).text
    )


def test_tuning_a_kernel_is_no_obstacle():
    tuning = "void tune() { cudaFuncSetCacheConfig(k, cudaFuncCachePreferL1); }\n"
    assert "wave_size" in port(program(ATOMIC) + tuning, warp="native").text


def test_launch_bounds_stop_a_block_from_growing():
    assert_refused(program(ROWS, head="__launch_bounds__(128) "), "__launch_bounds__")


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (
            "__global__ void j(int* p) { p[threadIdx.x] = warpSum(1); }\nvoid go() { j<<<1, 64>>>(0); }",
            "shares code with `j`",
        ),
        ("__device__ int unused(int v) { return warpSum(v); }", "outside any kernel"),
        ("#define TOTAL(v) warpSum(v)", "outside any kernel"),
        ("void* address() { return (void*)k; }", "hides the size"),
    ],
)
def test_one_unproven_use_keeps_them_all(other, cause):
    assert_refused(program(ROWS) + other + "\n", cause)


def test_a_launch_that_is_switched_off_keeps_its_kernel():
    text = changed(program(ROWS), "void run", "// porter: off\nvoid run")
    assert_refused(text, "leaves that code alone")


def split_program():
    kernel, _, launch = program(ROWS, helpers="").partition("void run")
    return {
        "kernel.cu": f'#include "sum.cuh"\n#include "kernel.h"\n{kernel}',
        "sum.cuh": SUM,
        "kernel.h": "__global__ void k(const int* in, int* out, int n);\n",
        "main.cu": f'#include "kernel.h"\nvoid run{launch}',
    }


def test_a_header_a_kernel_and_a_launch_in_three_files_change_together():
    files = port(split_program(), warp="native").files
    assert "porter::wave_shfl_xor_or_zero(v, d)" in files["sum.cuh"]
    assert "c += porter::wave_size" in files["kernel.cu"]
    assert "k<<<1, porter::widened_block(128)>>>" in files["main.cu"]


def test_another_program_with_the_same_names_is_not_drawn_in():
    other = changed(program(ROWS), "out[warp]", "out[t]")
    files = port(split_program() | {"other/main.cu": other}, warp="native").files
    assert "widened_block" in files["main.cu"]
    assert "wave" not in files["other/main.cu"]


@pytest.mark.parametrize("name", ["kernel.cu", "sum.cuh", "main.cu"])
def test_a_file_ported_alone_is_not_widened_alone(name, tmp_path):
    write_tree(tmp_path, split_program())
    run = porter("port", name, "--warp", "native", cwd=tmp_path)
    assert run.returncode == 0
    assert "porter::wave" not in run.stdout
    assert "widened_block" not in run.stdout


def test_launch_calls_get_the_wider_block_too():
    text = port(program(ROWS), warp="native", launch="ggl").text
    assert "porter::widened_block(128)" in text.partition("hipLaunchKernelGGL")[2]


def test_a_widened_file_gets_no_warning_from_a_second_port():
    text = (Path(__file__).parent / "programs/reductions.cu").read_text()
    assert port(port(text, warp="native").files, warp="native").codes("warning") == []
