"""Files as people save them."""

import json

import pytest

from porter.encoding import decode
from tests.helpers import porter, read_tree, write_tree

# Each has text that is not UTF-8 in a comment and in a string, and CUDA after it.
FILES = {
    "a.cu": '// größe\nconst char* s = "äöü\\"x"; int f() { return cudaFree(0); }\n',
    "Makefile": '# größe\nall:\n\t@echo "größe"\n\tnvcc -c a.cu\n',
    "b/CMakeLists.txt": '# größe\nmessage("größe")\nproject(b LANGUAGES CUDA)\n',
    "build.sh": '# größe\necho "größe"; nvcc -c a.cu\n',
    "k.py": "# coding: latin-1\nimport cupy\nname = 'größe'\n"
    "k = cupy.RawKernel('/* größe */ __global__ void k() { __syncwarp(); }', 'k')\n",
    "k.ptx": '// größe\n.version 8.0\n.file 1 "größe.cu"\n.visible .entry k() {\n.loc 1 1 1\n'
    "shfl.sync.idx.b32 %r2, %r1, 0, 31, -1;\n}\n",
}


@pytest.mark.parametrize("codec", ["latin-1", "utf-8-sig", "utf-16", "utf-32"])
def test_every_kind_of_file_is_ported_as_its_utf_8_twin_is(codec, tmp_path):
    ports = {}
    for each in ("utf-8", codec):
        tree = write_tree(tmp_path / each, {name: t.encode(each) for name, t in FILES.items()})
        reports = [f"--report={tmp_path}/{each}.{kind}" for kind in ("json", "html", "md", "sarif")]
        done = porter("port", tree, "--in-place", "-v", *reports)
        assert done.returncode == 0, done.stderr
        findings = json.loads((tmp_path / f"{each}.json").read_bytes())["findings"]
        ports[each] = (
            {name: read_tree(tree)[name].decode(each) for name in FILES},
            [(f["path"], f["line"], f["column"], f["code"]) for f in findings],
        )
    assert "hipFree(0)" in ports[codec][0]["a.cu"]
    assert ports[codec] == ports["utf-8"]


def test_reports_show_a_byte_that_is_not_utf_8_as_a_replacement_character(tmp_path):
    tree = write_tree(tmp_path / "in", {"a.cu": "cudnnHandle_t h; // größe\n".encode("latin-1")})
    porter("port", tree, "--report", tmp_path / "r.json", text=False)
    (finding,) = json.loads((tmp_path / "r.json").read_bytes())["findings"]
    assert finding["source_line"] == "cudnnHandle_t h; // gr\ufffd\ufffde"


@pytest.mark.parametrize("name", ["a.cu", "a.h", "Makefile"])
def test_utf_16_with_no_mark_is_left_alone_with_its_cause(name, tmp_path):
    done = porter("port", write_tree(tmp_path, {name: "cudaFree(0);\n".encode("utf-16-le")}))
    assert done.stdout == ""
    assert f"{name}:1:1: warning: not ported: it is binary, or UTF-16 with no" in done.stderr


@pytest.mark.parametrize("data", [b"a\xff\xc3(\r\n", b"\xff\xfea\0\0\xd8b\0", b"a\rb\r", b""])
def test_any_text_is_written_back_as_it_was_read(data):
    text, encoding = decode(data)
    assert encoding.encode(text) == data


def test_another_tools_pyproject_may_be_in_any_encoding(tmp_path):
    write_tree(
        tmp_path, {"a.cu": "int a;\n", "pyproject.toml": "[tool.black]\n".encode("utf-16-le")}
    )
    assert porter("scan", tmp_path).returncode == 0


def ported_from_shift_jis(tmp_path, text):
    tree = write_tree(tmp_path, {"a.cu": text.encode("shift-jis")})
    done = porter("port", tree, "--in-place")
    return read_tree(tree)["a.cu"].decode("shift-jis"), done.stderr


def test_a_string_may_end_in_a_backslash_byte_after_bytes_that_are_utf_8(tmp_path):
    text, _ = ported_from_shift_jis(tmp_path, 'void f() { puts("可能"); cudaFree(0); }\n')
    assert text.endswith('void f() { puts("可能"); hipFree(0); }\n')


def test_a_line_whose_strings_are_in_doubt_is_not_edited(tmp_path):
    line = 'void f() { puts("表"); cudaFree(0); puts("ソース表"); }\n'
    text, said = ported_from_shift_jis(tmp_path, line)
    assert text.endswith(line) and "[ambiguous-encoding]" in said
