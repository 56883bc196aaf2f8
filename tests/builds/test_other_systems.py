import pytest

from tests.helpers import port


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        ("SConstruct", "# cuda\nenv.Tool('cuda')\nx = 'nvcc'\n", [(2, "warning")]),
        ("src/BUILD.bazel", 'cuda_library(name = "k")\n', [(1, "warning")]),
        ("CMakePresets.json", '{"CMAKE_CUDA_ARCHITECTURES": "80"}', [(1, "warning")]),
        ("Dockerfile", "FROM nvidia/cuda:12.4.0-devel\n", [(1, "note")]),
        ("meson.build", "# no cuda here\nproject('barracuda', 'cpp')\n", []),
    ],
)
def test_they_are_reported_once_and_left_alone(path, text, found):
    ported = port({path: text})
    assert ported.text == text
    assert [(finding.line, finding.severity) for finding in ported.findings] == found
