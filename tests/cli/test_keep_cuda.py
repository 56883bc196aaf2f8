"""A tree that keeps CUDA remembers it, and `port --check` says whether it is in step."""

import json
import subprocess

import pytest
from markdown_it import MarkdownIt

import porter as api
from porter.cli.explain import explain
from porter.engine.tree import digest
from porter.output import journal
from porter.project.mode import MARKER
from porter.settings import Settings
from porter.support.readme import README, render_notes
from porter.tables import load_tables
from tests.helpers import porter, read_tree, write_tree

MAIN = "#include <cuda_runtime.h>\nvoid f(void** p) { cudaMalloc(p, 4); }\n"
NEW = "#include <cuda_runtime.h>\nvoid g(void* p) { cudaMemset(p, 0, 4); }\n"
RECORD = "porter_support/options.toml"


def kept(folder, files=None, **options):
    write_tree(folder, files or {"src/main.cu": MAIN})
    return write_tree(folder, api.port_paths(folder, keep_cuda=True, **options).files)


@pytest.fixture
def tree(tmp_path):
    return kept(tmp_path / "tree")


def test_check_names_what_is_out_of_step_and_a_bare_port_mends_it(tree):
    write_tree(tree, {"src/new.cu": NEW, ".gitignore": "porter_support/\n", "doc/a": ""})
    before = read_tree(tree)
    stale = porter("port", "--check", cwd=tree / "doc")
    assert (stale.returncode, stale.stdout, read_tree(tree)) == (1, f"{MARKER}\n", before)
    assert porter("port", tree, "--in-place", "--exclude", "porter_support").returncode == 0
    after = read_tree(tree)
    assert [path for path in after if after[path] != before.get(path)] == [MARKER]
    assert porter("port", tree, "--check").returncode == 0


def test_check_counts_findings_only_if_strict_and_knows_the_plain_mode(tmp_path):
    write_tree(tmp_path, {"main.cu": f"{MAIN}cudnnHandle_t handle;\n"})
    assert porter("port", tmp_path, "--check").stdout == "main.cu\n"
    write_tree(tmp_path, api.port_paths(tmp_path).files)
    assert porter("port", tmp_path, "--check").returncode == 0
    strict = porter("port", tmp_path, "--check", "--strict")
    assert (strict.returncode, strict.stdout) == (1, "") and "cudnnHandle_t" in strict.stderr
    assert porter("port", tmp_path, "--check", "--in-place").returncode == 2


@pytest.mark.parametrize("named", ["src", "src/new.cu"])
def test_a_part_is_ported_from_the_top(tree, named):
    write_tree(tree, {"src/new.cu": NEW, "other/late.cu": "void h() { cudaDeviceReset(); }\n"})
    result = api.port_paths(tree / named)
    assert (result.root, list(result.files)) == (tree, [MARKER])
    assert b"cudaMemset" in result.files[MARKER] and b"cudaDeviceReset" not in result.files[MARKER]
    subprocess.run(["git", "apply"], input=result.patch, cwd=tree, check=True)


def test_a_copy_of_a_part_keeps_cuda_too(tree, tmp_path):
    write_tree(tree, {"src/new.cu": NEW})
    assert porter("port", tree / "src/new.cu", "-o", tmp_path / "out").returncode == 0
    copy = read_tree(tmp_path / "out")
    assert copy["src/new.cu"].decode() == NEW and "src/main.cu" not in copy
    assert b"cudaMemset" in copy[MARKER] and README in copy


def test_a_folder_above_never_ports_it(tree, tmp_path):
    write_tree(tmp_path, {"plain.cu": MAIN})
    for paths in ([tmp_path], [tmp_path / "plain.cu", tree / "src/main.cu"]):
        with pytest.raises(api.PorterError, match="--exclude /tree/"):
            api.port_paths(paths)
    assert list(api.port_paths(tmp_path, exclude="/tree/").files) == ["plain.cu"]


def test_no_plain_port_is_written_over_it(tree, tmp_path):
    original, before = write_tree(tmp_path / "original", {"src/main.cu": MAIN}), read_tree(tree)
    result = porter("port", original, "-o", tree, "--overwrite")
    assert (result.returncode, read_tree(tree)) == (2, before)


def test_finishing_an_interrupted_port_does_not_lead_to_a_plain_one(tmp_path):
    write_tree(tmp_path, {"main.cu": MAIN})
    files = api.port_paths(tmp_path, keep_cuda=True).files
    swaps = [journal.Swap(tmp_path / path, None, digest(data)) for path, data in files.items()]
    write_tree(
        tmp_path, {swap.scratch: data for swap, data in zip(swaps, files.values(), strict=True)}
    )
    journal.record(tmp_path, swaps)
    assert "run this again" in porter("port", tmp_path, "--in-place").stderr
    assert read_tree(tmp_path) == {"main.cu": MAIN.encode(), **files}


def test_a_port_in_the_home_folder_claims_no_project_below(tree, monkeypatch):
    monkeypatch.setenv("HOME", str(tree))
    assert list(api.port_paths(tree / "src").files) == ["main.cu"]


@pytest.mark.parametrize(
    ("config", "options", "said"),
    [
        ("keep_cuda = false", {}, "porter.toml sets keep_cuda = false, but"),
        ("", {"keep_cuda": False}, "keeps CUDA, since it holds"),
        ("", {"warp": "native"}, "--warp native does not go with"),
        ('launch = "ggl"', {}, 'launch = "ggl" in .*porter.toml does not go with'),
    ],
)
def test_settings_against_the_mode_are_refused(tree, config, options, said):
    write_tree(tree, {"porter.toml": config})
    with pytest.raises(api.PorterError, match=said):
        api.port_paths(tree, **options)


def test_rewrites_are_refused_with_no_tree_too():
    result = porter("port", "-", "--keep-cuda", "--launch", "ggl", stdin=MAIN)
    assert (result.returncode, result.stdout) == (2, "") and "nvcc has no" in result.stderr
    with pytest.raises(api.PorterError, match="--warp native"):
        api.port_text(MAIN, keep_cuda=True, warp="native")


def test_a_plain_port_has_no_nvidia_build_to_keep(tmp_path):
    write_tree(tmp_path, {"main.cu": api.port_text(MAIN).text})
    with pytest.raises(api.PorterError, match=r"main\.cu is ported to HIP already"):
        api.port_paths(tmp_path, keep_cuda=True)
    write_tree(tmp_path, {"new.cu": NEW})
    mixed = porter("port", tmp_path, "--keep-cuda")
    assert mixed.returncode == 0 and "HIP already: 1 file, such as main.cu" in mixed.stderr


def test_options_are_remembered_even_in_a_clone(tmp_path):
    files = {"main.cu": f"{MAIN}int n = ourCudaCall();\n", 'odd "dir"/x.cu': NEW}
    outside = write_tree(tmp_path, {"our.csv": "ourCudaCall,ourHipCall\n"}) / "our.csv"
    tree = kept(tmp_path / "tree", files, arch="gfx1100", exclude='odd "dir"/', maps=outside)
    outside.unlink()
    clone = tree.rename(tmp_path / "clone")
    assert api.port_paths(clone).files == {}
    assert b"cudaMemset" not in read_tree(clone)[MARKER]
    assert "-> ourHipCall" in porter("explain", "ourCudaCall", cwd=clone).stdout
    porter("scan", clone, "--report", tmp_path / "r.json")
    report = json.loads((tmp_path / "r.json").read_text())
    assert (report["keep_cuda"], report["targets"][0]["name"]) == (True, "gfx1100")
    changed = api.port_paths(clone, arch="gfx942").files[RECORD].decode()
    assert "gfx" not in changed and "odd" in changed and "names.csv" in changed


def test_what_porter_toml_says_is_not_recorded(tmp_path):
    files = {"main.cu": MAIN, "porter.toml": 'arch = "gfx90a"\nmap = "a.tsv"', "a.tsv": "a\tb\n"}
    assert RECORD not in read_tree(kept(tmp_path, files, arch="gfx90a", maps=tmp_path / "a.tsv"))


def test_the_readme_only_grows_and_is_the_users_once_edited():
    def readme(old, *needs):
        existing = {README: old, MARKER: "//"}.get
        return render_notes(set(needs), Settings(keep_cuda=True), existing).get(README)

    assert "hipcc -I porter_support/include -include cuda_runtime.h" in readme(None)
    make = readme(None, "build:make")
    assert "make USE_HIP=1" in make and "hipcc" not in make and "SPDX" in make
    assert readme(make) == make
    both = readme(make, "build:cmake")
    assert "make USE_HIP=1" in both and "-DUSE_HIP=ON" in both
    assert readme(f"{make}Ask Ana.\n", "build:cmake") is None
    assert render_notes({"build:make"}, Settings(), {}.get) == {}


def test_another_version_alone_is_in_step(tree, tmp_path):
    case = write_tree(tmp_path / "case", {"input/a.cu": MAIN, "porter.toml": "keep_cuda = true"})
    porter("check", case, "--update")
    for file in (tree / README, case / "expected" / README):
        text = file.read_text()
        assert "Written by porter " in text
        file.write_text(text.replace("Written by porter ", "Written by porter 9"))
    assert api.port_paths(tree).files == {}
    assert porter("check", case).returncode == 0


@pytest.mark.parametrize(
    ("topic", "said"),
    [
        ("cudaMalloc", "a header in `porter_support/include/` makes it `hipMalloc`"),
        ("warpSize", "gains a guarded line"),
        ("cublas_v2.h", "`porter_support/include/cublas_v2.h` stands in for it"),
        ("cudnnCreate", "No header can supply it"),
        ("merged-overload", "delete neither"),
    ],
)
def test_explain_knows_the_mode(topic, said):
    kept_page, plain = (" ".join(explain(topic, load_tables(), on).split()) for on in (True, False))
    assert said in kept_page and said not in plain


def test_the_markdown_report_describes_a_pull_request(tmp_path):
    files = {
        "a.cu": MAIN,
        "b|<i>.cu": "__global__ void k(int* p) { *p = warpSize; }\ncudnnHandle_t h;",
    }
    tree, report = write_tree(tmp_path / "tree", files), tmp_path / "tree/pr.md"
    assert porter("port", tree, "--keep-cuda", "--in-place", "--report", report).returncode == 1
    page = MarkdownIt("commonmark").enable("table").render(report.read_text())
    for said in (
        "1 of 2 CUDA files",
        "<td><code>b|&lt;i&gt;.cu</code></td>",
        "hipcc -I porter_support/include",
        "Nothing was compiled",
        "Nothing has run on an AMD GPU",
        "<code>cudnnHandle_t</code> has no HIP equivalent",
    ):
        assert said in page
    # It is known for porter's own, and the tree's support files are not counted as sources.
    scan = porter("scan", tree, "--report", report)
    assert report.read_text().startswith("## Update the AMD build")
    assert "Files\n  2  CUDA\n  They hold" in scan.stdout
