import pytest

from tests.helpers import port

CUB = "#include <cub/cub.cuh>\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("cub::WarpReduce<P<int, float>> r;", "hipcub::WarpReduce<P<int, float>, 32> r;"),
        ("cub::WarpReduce<int, 8> r;", "hipcub::WarpReduce<int, 8> r;"),
        ("cub::WarpLoad<T, 4> l;", "hipcub::WarpLoad<T, 4, hipcub::WARP_LOAD_DIRECT, 32> l;"),
        ("#define SCAN(T) cub::WarpScan<T>", "#define SCAN(T) hipcub::WarpScan<T, 32>"),
        ("namespace c = cub; c::WarpScan<int> s;", "c::WarpScan<int, 32> s;"),
        ("using cub::WarpScan; WarpScan<int> s;", "WarpScan<int, 32> s;"),
        ("using namespace cub; int f() { return LaneId(); }", "return porter::lane_id();"),
        (
            "cub::BlockStore<T, N, 4, cub::BLOCK_STORE_WARP_TRANSPOSE> s;",
            "::BLOCK_STORE_TRANSPOSE>",
        ),
        ("cub::BlockLoad<T, 128, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE> l;", "LOAD_WARP_TRANSPOSE>"),
        ("cub::BlockExchange<T, 96, 4> e;", "hipcub::BlockExchange<T, 96, 4> e;"),
    ],
)
def test_warps_stay_32_threads_wide(before, after):
    ported = port(f"{CUB}{before}\n")
    assert after in ported.text
    assert "cub-warp-size" not in ported.codes()


@pytest.mark.parametrize(
    "code",
    [
        "template <class T> struct WarpReduce {};\nWarpReduce<int> r;",
        "mine::WarpScan<int> s; int lane = LaneId();",
        "__device__ int WarpId() { return 0; }\nint f() { return WarpId() + warp.LaneId(); }",
    ],
)
def test_the_projects_own_primitives_stay(code):
    using = "" if "mine" in code else "using namespace cub;\n"
    assert code in port(f"{CUB}{using}{code}\n").text


@pytest.mark.parametrize(
    "code",
    [
        "#define REDUCE(...) cub::WarpReduce<__VA_ARGS__>",
        "constexpr auto algorithm = cub::BLOCK_LOAD_WARP_TRANSPOSE;",
    ],
)
def test_what_cannot_be_settled_is_a_warning(code):
    assert port(f"{CUB}{code}\n").lines("cub-warp-size") == [2]
