import pytest

from tests.helpers import port

INCLUDE = "#include <cooperative_groups.h>\n"
ALIAS = INCLUDE + "namespace cg = cooperative_groups;\n"
HEADER = "porter_support/groups.h"


def kernel(body):
    return f"__global__ void k(int* p) {{ {body} }}\n"


def test_blocks_alone_keep_hips_own_groups():
    own_names = "__global__ void reduce(int num_threads) { std::this_thread::yield(); }\n"
    ported = port(ALIAS + own_names + kernel("auto b = cg::this_thread_block(); cg::sync(b);"))
    assert "<hip/hip_cooperative_groups.h>\nnamespace cg = cooperative_groups;" in ported.text
    assert list(ported.files) == ["main.cu"]


@pytest.mark.parametrize(
    "text",
    [
        ALIAS + kernel("cg::tiled_partition<8>(cg::this_thread_block());"),
        ALIAS + kernel("*p = cg::this_thread_block().num_threads();"),
        INCLUDE + "using namespace cooperative_groups;\n" + kernel("coalesced_threads().sync();"),
        INCLUDE + "#define CG cooperative_groups\n#define GRID CG::this_grid()\n",
        INCLUDE + "namespace g = ::cooperative_groups;\n" + kernel("g::this_grid().sync();"),
        INCLUDE + kernel("cooperative_groups :: this_grid().sync();"),
    ],
)
def test_anything_more_moves_to_the_support_header(text):
    ported = port(text)
    assert ported.text.count("porter::cooperative_groups") == 1
    assert f'"{HEADER}"' in ported.text and "hip_cooperative_groups" not in ported.text


def test_the_header_holds_only_what_is_used():
    header = port(ALIAS + kernel("cg::this_grid().sync();")).files[HEADER]
    assert "class grid_group" in header and "class coalesced_group" not in header


def test_files_that_share_group_types_choose_together_and_others_do_not():
    ported = port(
        {
            "shared.cuh": ALIAS + "__device__ void wait_for(cg::thread_block block);\n",
            "tiles.cu": '#include "shared.cuh"\n#include "util.h"\n' + kernel("cg::this_grid();"),
            "blocks.cu": INCLUDE + '#include "shared.cuh"\n',
            "apart.cu": ALIAS + '#include "util.h"\n',
            "util.h": "int twice(int);\n",
        }
    )
    assert "porter::cooperative_groups" in ported.files["shared.cuh"]
    assert HEADER in ported.files["blocks.cu"]
    assert "<hip/hip_cooperative_groups.h>" in ported.files["apart.cu"]


def test_other_things_of_that_name_stay():
    rest = "int cooperative_groups;\nbool b = cooperative_groups;\nmine::cooperative_groups::X x;\n"
    assert rest in port(ALIAS + rest + kernel("cg::this_grid();")).text


def test_clusters_are_errors_with_advice():
    ported = port(ALIAS + kernel("cg::cluster_group c = cg::this_cluster(); mine::details::f();"))
    errors = [finding for finding in ported.findings if finding.severity == "error"]
    assert [finding.code for finding in errors] == ["no-equivalent"] * 2
    assert "global memory" in errors[0].message


def test_a_variable_called_cluster_group_is_no_error():
    assert port(ALIAS + kernel("int cluster_group = 1; *p = cluster_group;")).codes("error") == []
