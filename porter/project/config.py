"""Options from `porter.toml`, or from `[tool.porter]` in `pyproject.toml`."""

import re
from pathlib import Path
from typing import Any, get_args

from porter.encoding import read_text
from porter.errors import PorterError, suggestion
from porter.settings import LaunchStyle, Settings, WarpMode
from porter.tables.targets import parse_targets

KEYS = ("keep_cuda", "arch", "warp", "launch", "exclude", "map", "strict", "jobs")
FILE_NAMES = ("porter.toml", "pyproject.toml")
_CHOICES = {"warp": get_args(WarpMode), "launch": get_args(LaunchStyle)}


def load_settings(start: Path, explicit: Path | None = None, search_up: bool = True) -> Settings:
    """The settings of the nearest file at or above `start`, up to the repository's root."""
    if explicit:
        return _read(explicit) or Settings()
    for folder in (start, *(start.parents if search_up else ())):
        for name in FILE_NAMES:
            if _is_file(folder / name) and (settings := _read(folder / name)):
                return settings
        if _is_file(folder / ".git") or _is_file(folder / ".git/HEAD"):
            break
    return Settings()


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


def choice(option: str, value: str) -> Any:
    allowed = _CHOICES[option.removeprefix("--")]
    if value not in allowed:
        hint = suggestion(value.lower(), allowed)
        raise PorterError(f"{option} must be {' or '.join(allowed)}, not '{value}'.{hint}")
    return value


def _read(path: Path) -> Settings | None:
    is_shared = path.name == "pyproject.toml"
    # Other tools' settings are not porter's to judge, and most projects have no table of ours.
    text = read_text(path, may_be_binary=is_shared)
    if is_shared and "porter" not in text:
        return None
    import tomllib

    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        if is_shared and "tool.porter" not in text:
            return None
        raise PorterError(f"{path} is not valid TOML: {error}") from error
    tool = table.get("tool")
    if is_shared or (isinstance(tool, dict) and len(table) == 1 and "porter" in tool):
        table = tool.get("porter") if isinstance(tool, dict) else None  # type: ignore[assignment]
    if not isinstance(table, dict):
        return None
    settings = Settings()
    for key, value in table.items():
        try:
            settings = _apply(settings, key, value, path.parent)
        except PorterError as error:
            raise PorterError(f"{path}:{_line_of(text, key)}: {error}") from error
    return settings


def _apply(settings: Settings, key: str, value: object, folder: Path) -> Settings:
    if key not in KEYS:
        raise PorterError(
            f"unknown key '{key}'.{suggestion(key.lower(), KEYS)} Keys: {', '.join(KEYS)}."
        )
    if key in ("strict", "keep_cuda"):
        if not isinstance(value, bool):
            raise PorterError(f"{key} must be true or false, without quotes")
        if key == "strict":
            return settings._replace(strict=value)
        return settings._replace(keep_cuda=value)
    if key == "jobs":
        if type(value) is not int or value < 1:
            raise PorterError("jobs must be a whole number from 1, without quotes")
        return settings._replace(jobs=value)
    if key in _CHOICES:
        return settings._replace(**{key: choice(key, str(value).strip())})
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise PorterError(f"{key} must be a string or a list of strings")
    if key == "arch":
        return settings._replace(arch=",".join(t.name for t in parse_targets(",".join(items))))
    if key == "exclude":
        return settings._replace(exclude=tuple(items))
    return settings._replace(maps=tuple(folder / item.replace("\\", "/") for item in items))


def _line_of(text: str, key: str) -> int:
    section = max(text.find("[tool.porter"), 0)
    match = re.compile(rf"(?m)^[ \t\[]*[\"']?{re.escape(key)}\b").search(text, section)
    return text.count("\n", 0, match.start() if match else section) + 1
