"""`mappings/` against its README, and `porter/tables/` as its only reader."""

import ast
import re
import subprocess
import sys
from collections import Counter
from pkgutil import resolve_name

from porter.tables.names import GENERATED_NAMES, name_tables
from porter.tables.tsv import MAPPINGS, Table
from tests.helpers import ROOT

README = (MAPPINGS / "README.md").read_text("utf-8")
# Each table's path, the cells between, and its reader.
LISTED = re.findall(r"(?m)^\| `(\S+\.tsv)` \|(.*)\| `([\w.]+)` \|$", README)
FILES = sorted(MAPPINGS.rglob("*.tsv"))


def test_readme_names_every_table_once():
    assert sorted(file for path, _, _ in LISTED for file in MAPPINGS.glob(path)) == FILES


def test_readme_gives_each_tables_columns_and_a_reader_that_parses_it():
    for path, cells, reader in LISTED:
        found = resolve_name(f"porter.tables.{reader}")
        tables = [found] if isinstance(found, Table) else found()
        tables = [table for table in tables if table.path.match(path)]
        assert tables, path
        for table in tables:
            columns = f"`{' '.join(table.row_type._fields)}`"
            assert columns in (README if reader.startswith("names.") else cells), path
            assert list(table), path


def test_tables_have_names_of_their_own_in_one_style():
    assert [file for file in FILES if not re.fullmatch(r"[a-z0-9_]+", file.stem)] == []
    assert [file for file in FILES if file.parent == MAPPINGS] == []
    assert [name for name, count in Counter(f.name for f in FILES).items() if count > 1] == []


def test_generated_tables_and_no_others_are_in_their_folder():
    marked = [file for file in FILES if file.read_text("utf-8").startswith("# Written by")]
    assert marked == sorted(MAPPINGS.glob("generated/**/*.tsv"))


def test_no_name_has_two_written_rows():
    written = [table for table in name_tables() if table.path.parent != GENERATED_NAMES]
    counts = Counter(row.cuda for table in written for row in table)
    assert [name for name, count in counts.items() if count > 1] == []


def ways_to_the_files(path):
    """What a module says, outside its docstrings, that could lead it to a table's file."""
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    said = []
    for node in nodes:
        if isinstance(node, ast.Constant) and node not in docstrings:
            said.append(str(node.value))
        elif isinstance(node, ast.ImportFrom):
            said += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            said += [alias.name for alias in node.names]
    ways = r"\.tsv\b|^mappings\b|porter\.mappings|MAPPINGS|GENERATED_NAMES|resources\.DATA"
    return [text for text in said if re.search(ways, text)]


def test_only_the_tables_package_reads_the_files():
    modules = (ROOT / "porter").rglob("*.py")
    readers = {path.parent for path in modules if ways_to_the_files(path)}
    # The emulator has one table of its own, which is no mapping.
    assert readers == {ROOT / "porter/tables", ROOT / "porter/emulate/amd"}


def test_a_plain_port_reads_no_table_that_it_does_not_need():
    script = """if True:
        import sys
        sys.addaudithook(lambda event, arguments: event == "open" and print(arguments[0]))
        import porter
        porter.port_text("void f() { cudaFree(0); }")
    """
    opened = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    read = Counter(re.findall(r"mappings/(\S+)\.tsv", opened))
    assert read["generated/names/runtime"] == max(read.values()) == 1
    assert [name for name in read if name.startswith(("ptx/", "builds/", "python/"))] == []
