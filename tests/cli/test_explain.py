import pytest

from porter.cli.explain import explain
from porter.codes import all_codes
from porter.errors import PorterError
from porter.tables import load_tables
from tests.helpers import porter


@pytest.mark.parametrize(
    ("topic", "first_line"),
    [
        ("cudaMalloc", "cudaMalloc -> hipMalloc"),
        ("cudaMalloc()", "cudaMalloc -> hipMalloc"),
        ("#include <cufft.h>", "cufft.h -> hipfft/hipfft.h"),
        ("device_launch_parameters.h", "device_launch_parameters.h -> not needed"),
        ("cudnnCreate", "cudnnCreate -> no equivalent"),
        ("thrust::cuda::par", "thrust::cuda -> thrust::hip"),
        ("cub", "cub:: -> hipcub"),
        ("hipModuleLaunchKernel", "cuLaunchKernel -> hipModuleLaunchKernel"),
        ("[merged-case]", "merged-case (warning)"),
    ],
)
def test_topics(topic, first_line):
    assert explain(topic, load_tables()).splitlines()[0] == first_line


def test_every_code_has_a_page():
    for name, code in all_codes().items():
        assert " ".join(code.fix.split()) in " ".join(explain(name, load_tables()).split())


@pytest.mark.parametrize(
    ("topic", "nearest"),
    [("cudaMaloc", "cudaMalloc"), ("CUDAMALLOC", "cudaMalloc"), ("merge-case", "merged-case")],
)
def test_unknown_topics_suggest_the_nearest(topic, nearest):
    with pytest.raises(PorterError, match=f"Did you mean '{nearest}'"):
        explain(topic, load_tables())


def test_command_with_a_users_table(tmp_path):
    (tmp_path / "ours.csv").write_text("cudnnCreate,ourCreate,,differs,It is slower.\n")
    done = porter("explain", "cudnnCreate", "--map", "ours.csv", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("cudnnCreate -> ourCreate\n")
    assert "advice:  It is slower.\n" in done.stdout


def test_command_refuses_an_unknown_topic():
    done = porter("explain", "")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("porter: error: ")
