import random

import pytest

from porter.project.index import Project
from porter.project.reach import Reach
from porter.project.visible import VisibleFiles
from porter.tables import load_tables


@pytest.mark.parametrize("seed", range(20))
def test_reach_is_what_a_plain_search_finds(seed):
    chance = random.Random(seed)
    names = [str(number) for number in range(30)]
    steps = {name: chance.sample(names, chance.randrange(3)) for name in names}
    reach = Reach(lambda name: 1 << int(name), steps.__getitem__)
    for start in chance.sample(names, len(names)):
        found = [start]
        for name in found:
            found += [other for other in steps[name] if other not in found]
        assert reach.of(start) == sum(1 << int(name) for name in found)


def chain(length):
    texts = {f"h{i}.h": f'#include "h{i + 1}.h"\nint all, n{i};\n' for i in range(length)}
    project = Project.of_texts(texts, load_tables())
    return [VisibleFiles(project.source(path), project) for path in texts]


@pytest.mark.parametrize("length", [5, 3000])
def test_small_and_large_sets_answer_alike_with_includers_first(length):
    second = chain(length)[1]
    assert second.visible.holding("n0", "n2", "n1").paths == ["h1.h", "h2.h"]
    assert second.context.paths == ["h0.h"]
    assert second.gather(lambda source, name: [source.path], "n0") == ["h0.h"]
    assert len(second.visible.holding("all")) == length - 1


def test_each_file_is_asked_once_however_many_see_it():
    asked = []

    def is_last(source):
        asked.append(source.path)
        return "n199" in source.names

    assert all(files.visible.where(is_last).paths == ["h199.h"] for files in chain(200))
    assert len(asked) == 200
