"""Golden cases: folders that hold `input/`, `expected/` and `findings.txt`.

`expected/` holds the files that the port changes or adds. A `porter.toml` in the case's folder
gives its options.
"""

from pathlib import Path

from porter.engine.patch import file_patch
from porter.engine.tree import Port, Wanted, port_tree
from porter.errors import PorterError
from porter.output.writing import write_product
from porter.project.config import load_settings
from porter.project.discover import discover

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
    settings = load_settings(case if has_options else case / INPUT, search_up=False)
    return port_tree(discover([case / INPUT], settings.exclude), settings, Wanted(patch=True))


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
        if stored.get(name) != fresh.get(name):
            path = (case / name).as_posix().lstrip("/")
            missing = f"Only {'fresh' if name in fresh else 'stored'}: {path}, which is empty\n"
            parts.append(
                file_patch(path, stored.get(name), fresh.get(name, b"")) or missing.encode()
            )
    return b"".join(parts)


def update(case: Path, fresh: dict[str, bytes]) -> None:
    for name in stored_files(case).keys() - fresh.keys():
        (case / name).unlink()
    for name, content in fresh.items():
        write_product(case / name, content)
