from porter.project.index import Project
from porter.tables import load_tables


def counting_project(texts, **options):
    reads = []

    def read(path):
        reads.append(path)
        return texts[path]

    return Project(texts, read, load_tables(), **options), reads


def test_a_header_in_constant_use_is_read_once_however_large():
    units = {f"{number}.cu": b"x" * 20 for number in range(20)}
    project, reads = counting_project({**units, "huge.h": b"x" * 500}, cached_characters=90)
    for path in units:
        project.source(path)
        project.source("huge.h")
    assert reads.count("huge.h") == 1
    project.source("0.cu")
    assert reads.count("0.cu") == 2


def test_includers_are_found_without_lexing_those_of_a_namesake():
    texts = {
        "a/k.h": b"",
        "b/k.h": b"",
        "a/main.cu": b'#include "k.h"\n',
        "a/old.cu": b'// #include "k.h"\n',
        "b/main.cu": b'#include "k.h"\n',
        "c/one.cu": b'#include "..\\a\\k.h"\n',
        "c/two.cu": b"#include <b/k.h>\n",
    }
    project, reads = counting_project(texts)
    assert project.includers("a/k.h") == ["a/main.cu", "c/one.cu"]
    assert reads.count("b/main.cu") == reads.count("c/two.cu") == 1
    assert project.includers("b/k.h") == ["b/main.cu", "c/two.cu"]


def test_a_ported_file_that_nothing_includes_makes_room_before_a_header():
    units = {f"{number}.cu": b'#include "a.h"\n' + b" " * 15 for number in range(5)}
    project, reads = counting_project({**units, "a.h": b"x" * 30}, cached_characters=90)
    for path in ("a.h", *units):
        project.done_with(project.source(path))
    reads.clear()
    project.source("a.h")
    assert reads == []
