"""A user's table is read on every call, from any thread."""

import gc
import os
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import porter
from porter.errors import PorterError
from porter.tables import load_tables
from porter.tables.names import Rows, built_in_names, name_tables
from tests.helpers import write_tree

CODE = "__global__ void k() { ourCall(); }\n"
THREADS = 8


@pytest.fixture(params=["port_text", "port_paths"])
def ported(request, tmp_path):
    folder = write_tree(tmp_path / "project", {"a.cu": CODE})
    if request.param == "port_text":
        return lambda table: porter.port_text(CODE, maps=[table]).text
    return lambda table: porter.port_paths(folder, maps=[table]).files["a.cu"].decode()


def table(path, hip):
    return write_tree(path.parent, {path.name: f"ourCall\t{hip}\n"}) / path.name


def at_once(work):
    """The result of `work(number)` on each thread. They start together and switch often."""
    barrier, interval = Barrier(THREADS), sys.getswitchinterval()

    def run(number):
        barrier.wait()
        return work(number)

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(run, range(THREADS)))
    finally:
        sys.setswitchinterval(interval)


def test_an_edit_counts_even_with_the_same_size_and_time(ported, tmp_path):
    path = table(tmp_path / "map.tsv", "before")
    status = path.stat()
    assert "before();" in ported(path)
    table(path, "later_")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert "later_();" in ported(path)


def test_a_deleted_table_is_an_error(ported, tmp_path):
    path = table(tmp_path / "map.tsv", "before")
    assert "before();" in ported(path)
    path.unlink()
    with pytest.raises(PorterError, match=r"cannot read .*map\.tsv"):
        ported(path)


def test_a_table_that_is_broken_and_then_mended(ported, tmp_path):
    path = table(tmp_path / "map.tsv", "before")
    assert "before();" in ported(path)
    with pytest.raises(PorterError, match=r"map\.tsv:1: 'a b' is not a name"):
        ported(table(path, "a b"))
    assert "mended();" in ported(table(path, "mended"))


def test_a_relative_path_follows_the_current_folder(ported, tmp_path, monkeypatch):
    for name in ("first", "second"):
        monkeypatch.chdir(table(tmp_path / name / "map.tsv", name).parent)
        assert f"{name}();" in ported("map.tsv")


def test_threads_with_tables_of_their_own(ported, tmp_path):
    def work(number):
        names = [f"call{number}_{edit}" for edit in range(5)]
        path = tmp_path / f"{number}.tsv"
        return [name for name in names if f"{name}();" not in ported(table(path, name))]

    assert at_once(work) == [[]] * THREADS


def test_threads_share_one_object_for_one_table(tmp_path):
    rows = "".join(f"ours{number}\ttheirs{number}\n" for number in range(2000))
    path = write_tree(tmp_path, {"map.tsv": rows}) / "map.tsv"
    assert len(set(at_once(lambda _: load_tables((path,))))) == 1


def test_threads_may_parse_and_list_the_same_rows():
    rows, expected = Rows(name_tables()), dict(built_in_names())
    assert at_once(lambda _: dict(rows.items()) == expected) == [True] * THREADS


def test_equal_rows_give_the_same_object(tmp_path):
    first, second = table(tmp_path / "a.tsv", "same"), table(tmp_path / "b.tsv", "same")
    assert load_tables((first,)) is load_tables((second,))


def test_old_contents_are_let_go(tmp_path):
    loaded = [
        weakref.ref(load_tables((table(tmp_path / f"{edit}.tsv", f"call{edit}"),)))
        for edit in range(50)
    ]
    gc.collect()
    assert sum(tables() is not None for tables in loaded) <= 8


def test_a_users_rows_do_not_reach_other_calls(tmp_path):
    path = write_tree(tmp_path, {"map.tsv": "cudaFree\tourFree\n"}) / "map.tsv"
    code = "void f() { cudaFree(0); }\n"
    assert "ourFree(0)" in porter.port_text(code, maps=[path]).text
    assert "hipFree(0)" in porter.port_text(code).text


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/fd")
def test_a_pipe_serves_every_load_of_a_run():
    """`porter verify --map <(command)` loads the tables several times."""
    for name in ("first", "second"):
        reader, writer = os.pipe()
        os.write(writer, f"ourCall\t{name}\n".encode())
        os.close(writer)
        texts = [porter.port_text(CODE, maps=[f"/dev/fd/{reader}"]).text for _ in range(2)]
        os.close(reader)
        assert all(f"{name}();" in text for text in texts)
