"""Porting the paths that a command names, and saying how their mode was settled."""

from pathlib import Path

from porter.engine.tree import Port, Wanted, port_tree
from porter.errors import PorterError
from porter.output import terminal
from porter.project.discover import Tree
from porter.project.mode import keeps_cuda, plain_port_remark
from porter.settings import Settings


def port_named(
    paths: list[Path], tree: Tree, settings: Settings, wanted: Wanted, verb: str
) -> Port:
    if keeps_cuda(tree.root) and not settings.keep_cuda:
        # Another run has finished since the settings were read, or an interrupted one.
        raise PorterError(f"a port of {tree.root} with --keep-cuda has just ended; run this again")
    port = port_tree(tree, settings, wanted, terminal.ProgressLine(verb))
    if not settings.keep_cuda:
        return port
    if keeps_cuda(tree.root) and tree.root not in (path.resolve() for path in paths):
        terminal.say(terminal.printable(f"Paths start at {tree.root}, a tree that keeps CUDA."))
    if remark := plain_port_remark(tree.root, {file.path: file.language for file in port.files}):
        terminal.say(terminal.printable(remark))
    return port
