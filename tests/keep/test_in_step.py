"""Later ports of a tree that keeps CUDA."""

from tests.keep.helpers import keep

RUNTIME = "porter_support/include/cuda_runtime.h"
FIELD = """\
__device__ unsigned field(unsigned x) {
#if __CUDA_ARCH__ >= 600
  asm("bfe.u32 %0, %0, 8, 4;" : "+r"(x));
#endif
  return x;
}
void f(void* p) { cudaFree(p); }
"""


def edited(ported, old, new, path="main.cu"):
    before, found, after = ported.files[path].rpartition(old)
    assert found
    return ported.files | {path: before + new + after}


def test_new_code_gives_what_a_first_port_would():
    more = "#include <curand.h>\n__global__ void k(float* p) { *p = __fmul_rn(*p, warpSize); }\n"
    more += "void g() { cudaDeviceReset(); cudaMemset(0, 0, 0); }\n"
    first = keep(FIELD)
    later = keep(first.files | {"more.cu": more})
    assert later.files == keep({"main.cu": FIELD, "more.cu": more}).files
    assert later.text == first.text


def test_the_lines_for_amd_follow_an_edit_of_cudas():
    later = keep(edited(keep(FIELD), "8, 4;", "16, 2;"))
    assert later.text == keep(FIELD.replace("8, 4;", "16, 2;")).text


def test_they_go_when_the_need_does():
    statement = 'asm("bfe.u32 %0, %0, 8, 4;" : "+r"(x));'
    later = keep(edited(keep(FIELD), statement, "x >>= 8;"))
    assert later.text == keep(FIELD.replace(statement, "x >>= 8;")).text
    assert "#else" not in later.text


def test_a_condition_follows_too():
    later = keep(edited(keep(FIELD), ">= 600", ">= 2000"))
    assert later.text == keep(FIELD.replace(">= 600", ">= 2000")).text != keep(FIELD).text


def test_lines_that_a_person_edited_are_theirs():
    files = edited(keep(FIELD), "porter::ptx_bfe", "my_own_bfe")
    files = edited(keep(files), "8, 4;", "16, 2;")
    assert keep(files).files == files
    assert keep(files).lines("edited-by-hand") == [3]


def test_so_is_a_condition():
    files = edited(keep(FIELD), "__HIP_DEVICE_COMPILE__", "__gfx942__")
    assert keep(files).files == files
    assert keep(files).lines("edited-by-hand") == [2]


def test_space_in_a_string_counts():
    text = 'void f(cudaDeviceProp p) {\n  printf("%d%d", p.warpSize, 1);\n}\n'
    assert (
        keep(edited(keep(text), "%d%d", "%d %d")).text == keep(text.replace("%d%d", "%d %d")).text
    )


def test_comments_stay_and_do_not_freeze_the_lines():
    files = edited(keep(FIELD), "#else\n", "#else  // NVIDIA\n")
    files = edited(keep(files), "// bfe.u32", "// bfe.u32\n  //")
    assert keep(files).files == files
    assert "16u, 2u" in keep(edited(keep(files), '8, 4;"', '16, 2;"')).text


def test_a_formatter_may_move_them():
    first = keep(FIELD)
    files = edited(first, "  x = porter::", "      x =\n        porter::")
    assert keep(files).files == files
    assert keep(files).findings[-1].code == first.findings[-1].code == "ptx-translated"


def test_a_persons_edits_of_a_header_stay():
    files = edited(
        keep(FIELD), "#define cudaFree hipFree\n", "#define cudaFree my_free\n// mine\n", RUNTIME
    )
    later = keep(files | {"more.cu": "void g() { cudaDeviceReset(); cudaFree(0); }\n"})
    assert (
        later.files[RUNTIME].replace("#define cudaDeviceReset hipDeviceReset\n", "")
        == files[RUNTIME]
    )
    assert later.files[RUNTIME] != files[RUNTIME]


def test_another_version_of_porter_rewrites_nothing():
    files = {
        name: text.replace("by porter 0.", "by porter 99.")
        for name, text in keep(FIELD).files.items()
    }
    assert "by porter 99." in files[RUNTIME]
    assert keep(files).files == files
