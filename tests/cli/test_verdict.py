"""What `porter port` says at the terminal of all that is left."""

import json

from tests.helpers import porter, write_tree

WARP = "__device__ int f(int v) { return __shfl_down_sync(~0u, v, 16); }\n"
CUDNN = "void f() {\n  cudnnCreate(0);\n  cudnnDestroy(0);\n  cudnnSetStream(0, 0);\n}\n"


def said(folder, files, *options):
    return porter("port", write_tree(folder, files), *options).stderr


def test_repeats_of_a_cause_are_one_entry_but_reports_keep_each(tmp_path):
    report = tmp_path / "r.json"
    text = said(tmp_path / "t", {"src/a.cu": CUDNN}, "--report", report)
    assert text.count(": error: ") == 1
    assert "and 2 more in src/a.cu: `cudnnDestroy`, `cudnnSetStream`" in text
    assert "known to be wrong:\n      3  error    no-equivalent  in src/a.cu" in text
    assert len(json.loads(report.read_text())["findings"]) == 3
    assert said(tmp_path / "t", {}, "-v").count(": error: ") == 3


def test_assumptions_that_hold_are_one_line_and_still_fail_strict(tmp_path):
    text = said(tmp_path, {"a.cu": WARP})
    assert ": warning: " not in text and "made 1 assumption of 32-thread warps hold" in text
    assert "[warp-size-assumed]" in said(tmp_path, {}, "-v")
    assert porter("port", tmp_path, "--strict").returncode == 1


def test_what_may_not_be_built_comes_last_and_is_marked(tmp_path):
    files = {
        "Makefile": "DNN = 0\nifeq ($(DNN),1)\nCFLAGS += -DDNN\nendif\nifdef GPU\nCFLAGS += -DGPU\nendif\n",
        "a.cu": f"#ifdef DNN\n{CUDNN}#endif\n",
        "b.h": CUDNN,
        "third_party/x y/c.cu": CUDNN,
        "z.cu": f"#ifdef GPU\n{CUDNN}#endif\n",
    }
    text = said(tmp_path, files)
    assert [line.partition(" `")[0] for line in text.splitlines() if ": error: " in line] == [
        "z.cu:3:3: error:",
        "a.cu:3:3: error: (off unless the build turns it on)",
        "b.h:2:3: error: (no source includes it)",
        "third_party/x y/c.cu:2:3: error: (vendored)",
    ]
    assert r"--exclude '/third_party/x\ y/'" in text
    assert "vendored" not in said(tmp_path, {}, "--exclude", r"/third_party/x\ y/")


def test_a_header_that_is_included_through_a_link_is_in_the_build(tmp_path):
    (tmp_path / "alias.cuh").symlink_to("real.h")
    files = {"a.cu": '#include "alias.cuh"\n', "real.h": CUDNN, "unused.h": CUDNN}
    lines = [line for line in said(tmp_path, files).splitlines() if ": error: " in line]
    assert [line.partition(" `")[0] for line in lines] == [
        "real.h:2:3: error:",
        "unused.h:2:3: error: (no source includes it)",
    ]


def test_a_build_that_was_not_followed_is_never_called_done(tmp_path):
    files = {"a.cu": "cudaError_t e;\n", "Makefile": "a:\n\tnvcc a.cu\nb:\n\thipcc a.cu\n"}
    text = said(tmp_path, files)
    assert "could not follow" in text and "supports HIP by itself" in text
    assert (
        "by hand (errors), besides 1 place that porter could not follow"
        in porter("scan", tmp_path).stdout
    )


def test_a_guard_that_takes_its_newest_branch_is_one_line(tmp_path):
    guard = (
        "__global__ void k(int* p) {\n#if __CUDA_ARCH__ >= 800\n%s;\n#else\n*p = 0;\n#endif\n}\n"
    )
    write_tree(
        tmp_path, {"new.cu": guard % "*p = 1", "old.cu": guard % 'asm("wgmma.fence.sync.aligned;")'}
    )
    said = porter("port", tmp_path).stderr
    assert "old.cu:2:1: warning" in said and "new.cu" not in said and "In 1 place the port" in said
    assert porter("port", tmp_path / "new.cu", "--strict").returncode == 1
