"""A kernel, struct or layout that is written in Python."""

from typing import Literal, NamedTuple

from porter.model import Span

Kind = Literal[
    "cute-kernel", "cute-jit", "cute-struct", "cute-layout", "numba-kernel", "numba-device"
]


class PythonItem(NamedTuple):
    """A struct's `parameters` are its fields. `shape` and `stride` are a layout's, as written.

    A layout is named after the variable that it is assigned to, or else after the call.
    """

    kind: Kind
    name: str
    span: Span
    name_span: Span
    decorator: Span | None = None
    parameters: tuple[str, ...] = ()
    shape: str | None = None
    stride: str | None = None
