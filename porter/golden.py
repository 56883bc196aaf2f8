"""Golden cases: folders that hold `input/`, `expected/` and `findings.txt`.

`expected/` holds the files that the port changes or adds. A `porter.toml` in the case's folder
gives its options.
"""

from pathlib import Path

from porter.encoding import text_of
from porter.engine.patch import file_patch
from porter.engine.tree import Port, Wanted, port_tree
from porter.errors import PorterError
from porter.languages import is_support_header
from porter.output.locking import sole_writer
from porter.output.writing import make_real_folders, real_path, write_atomically
from porter.project.config import Options, nearest_options
from porter.project.discover import discover
from porter.project.mode import keeps_cuda
from porter.project.resolve import check_mode, resolve_settings
from porter.settings import Settings
from porter.support.stamp import is_in_step

INPUT, EXPECTED, FINDINGS = "input", "expected", "findings.txt"


def find_cases(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise PorterError(f"cannot read {folder}: it is not a folder")
    cases = _cases_under(folder)
    if not cases:
        raise PorterError(
            f"{folder} holds no golden case: a case is a folder with an {INPUT}/ folder"
        )
    return cases


def _cases_under(folder: Path) -> list[Path]:
    if (folder / INPUT).is_dir():
        return [folder]
    inner = (path for path in sorted(folder.iterdir()) if path.is_dir() and not path.is_symlink())
    return [case for path in inner for case in _cases_under(path)]


def port_case(case: Path) -> Port:
    has_options = (case / "porter.toml").is_file()
    options = nearest_options(case if has_options else case / INPUT, search_up=False)
    settings = options.over(Settings())
    if keeps_cuda(case / INPUT):
        settings = resolve_settings(real_path(case / INPUT), Options(), options.file)
    check_mode(settings, [options])
    # A case stands alone, even inside a tree that keeps CUDA.
    tree = discover([case / INPUT], settings.exclude, root=real_path(case / INPUT))
    return port_tree(tree, settings, Wanted(patch=True))


def fresh_files(port: Port) -> dict[str, bytes]:
    """What the case's folder should hold beside its input."""
    files = {f"{EXPECTED}/{file.path}": file.content or b"" for file in port.changed}
    findings = "".join(f"{finding}\n" for finding in port.findings)
    return {**files, FINDINGS: findings.encode("utf-8", "surrogateescape")}


def stored_files(case: Path) -> dict[str, bytes]:
    paths = [*(case / EXPECTED).rglob("*"), case / FINDINGS]
    try:
        return {p.relative_to(case).as_posix(): p.read_bytes() for p in paths if p.is_file()}
    except OSError as error:
        raise PorterError(f"cannot read {error.filename}: {error.strerror}") from error


def differences(case: Path, fresh: dict[str, bytes]) -> bytes:
    """A diff from the stored files to the fresh ones; empty if they agree."""
    stored = stored_files(case)
    parts = []
    for name in sorted(stored.keys() | fresh.keys()):
        if not _is_same(name, stored.get(name), fresh.get(name)):
            path = (case / name).as_posix().lstrip("/")
            missing = f"Only {'fresh' if name in fresh else 'stored'}: {path}, which is empty\n"
            parts.append(
                file_patch(path, stored.get(name), fresh.get(name, b"")) or missing.encode()
            )
    return b"".join(parts)


def _is_same(name: str, stored: bytes | None, fresh: bytes | None) -> bool:
    """A new release of porter does not by its number alone make a case stale."""
    if stored == fresh or stored is None or fresh is None or not is_support_header(name):
        return stored == fresh
    has_same_ends = stored.count(b"\r") == fresh.count(b"\r")
    return has_same_ends and is_in_step(text_of(stored), text_of(fresh))


def check_update(case: Path, fresh: dict[str, bytes]) -> None:
    """Refuses an update that would destroy more than golden files."""
    top, given = real_path(case), case / INPUT
    for path in (given, *given.rglob("*")):
        if any(real_path(path).is_relative_to(top / name) for name in (EXPECTED, FINDINGS)):
            raise PorterError(f"{path} is a link to what --update rewrites; put a copy there")
    if not (case / FINDINGS).exists() and (others := _stale_files(case, fresh)):
        raise PorterError(
            f"{case} has no {FINDINGS}, so {others[0]} may be no golden file, and --update would"
            f" delete it; move it away, or create an empty {FINDINGS}"
        )


def update(case: Path, fresh: dict[str, bytes]) -> None:
    """Links among the golden files are replaced, and what they led to stays as it is."""
    with sole_writer(real_path(case)):
        for path in _stale_files(case, fresh):
            path.unlink()
        for name, content in fresh.items():
            try:
                make_real_folders(case, Path(name).parent)
                write_atomically(case / name, content)
            except OSError as error:
                raise PorterError(f"cannot write {case / name}: {error.strerror}") from error


def _stale_files(case: Path, fresh: dict[str, bytes]) -> list[Path]:
    if (case / EXPECTED).is_symlink():
        return [case / EXPECTED]
    return [case / name for name in sorted(stored_files(case).keys() - fresh.keys())]
