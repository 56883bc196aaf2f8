"""Choosing the architecture and toolkit that a program's guards are answered as.

Guards depend on each other in ways that no reading shows (one lays out a tile, another reads it),
so all the files that are compiled together get one answer. Each file is weighed once, whatever
the number of programs that hold it, and a program adds up the weights of its files.
"""

from porter.analysis.guards.chains import chains_in
from porter.analysis.guards.profiles import AXES, Axis, Profile, guards, preferred
from porter.caches import per_project, per_source
from porter.project.file_sets import FileSet
from porter.project.index import Project
from porter.project.reach import Reach
from porter.project.visible import VisibleFiles, nearest_includers, own_files
from porter.syntax.source import Source


def program_of(files: VisibleFiles) -> FileSet:
    """The files that are compiled with this one, or with a guard that it sees."""
    project, source = files.project, files.source
    roots = source.names.intersection(guards())
    roots = roots.union(*(chain.roots for chain in chains_in(source, project)))
    # Other files matter only to guards that have a value.
    if not any(guards()[root].value for root in roots):
        return files.itself
    return whole_program(files)


def whole_program(files: VisibleFiles) -> FileSet:
    """As `program_of`, also for a file with no guard of its own."""
    project, source, bits = files.project, files.source, 0
    for path in (source.path, *nearest_includers(project, source.path)):
        bits |= _influences(project).of(path)
    return own_files(project, bits) | files.itself


@per_project
def _influences(project: Project) -> Reach:
    """A file leads to what it includes, and one that makes a choice to its includers too."""

    def step(path: str) -> list[str]:
        source = project.source(path)
        chooses = source and _has_choices(source)
        return project.included(path) + (nearest_includers(project, path) if chooses else [])

    return Reach(project.bit, step)


@per_source
def _has_choices(source: Source) -> bool:
    """Whether the file does more with a guard macro than ask if it is defined."""
    return any(
        source.word_before(at.start - source.follows(at.start, "("))
        not in ("defined", "ifdef", "ifndef")
        for name in source.names.intersection(guards())
        for at in source.occurrences(name)
    )


def base_of(program: FileSet) -> Profile:
    """The newest profile that leaves the fewest obstacles, and then the fewest gaps."""
    project, base = program.project, preferred()
    voters = program.where(chains_in, project)
    for axis in AXES:
        if not voters.where(_has_obstacle, project, base):
            break
        totals = [[0, 0] for _ in base.along(axis)]
        for weights, alike in voters.by_answer(_weights, project, base, axis):
            count = len(alike)
            for total, (obstacles, gaps) in zip(totals, weights, strict=True):
                total[0] += obstacles * count
                total[1] += gaps * count
        base = base.along(axis)[totals.index(min(totals))]
    return base


def _has_obstacle(source: Source, project: Project, profile: Profile) -> bool:
    return any(chain.obstacle(profile) for chain in chains_in(source, project))


def _weights(
    source: Source, project: Project, base: Profile, axis: Axis
) -> tuple[tuple[int, int], ...]:
    """The file's obstacles and gaps for each profile. A chain that none suits has no say."""
    profiles = base.along(axis)
    chains = [
        chain
        for chain in chains_in(source, project)
        if any(chain.cost(p) == 0 or not chain.is_reached(p) for p in profiles)
    ]
    costs = ([chain.cost(p) for chain in chains if chain.is_reached(p)] for p in profiles)
    return tuple((each.count(1), each.count(2)) for each in costs)
