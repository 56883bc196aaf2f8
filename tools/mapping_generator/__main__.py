"""python -m tools.mapping_generator {tables,page,compare}"""

import argparse
import os
import sys
from pathlib import Path

from porter.resources import DATA
from porter.tables import generated, load_tables
from tools.mapping_generator.api_page import render_api_page
from tools.mapping_generator.enums import Enums
from tools.mapping_generator.headers import Rocm, merge_releases, read_toolkit
from tools.mapping_generator.members import reordered_structs
from tools.mapping_generator.output import write_names, write_table
from tools.mapping_generator.peer import compare
from tools.mapping_generator.rows import derive_rows
from tools.mapping_generator.signatures import missing_members, typedefs_for_tags
from tools.mapping_generator.thrust import thrust_headers

API_PAGE = DATA / "docs/supported-apis.md"


def write_tables(toolkits: list[list[Path]], rocm: Rocm) -> None:
    cuda = merge_releases([read_toolkit(folders) for folders in toolkits])
    rows = derive_rows(cuda, rocm)
    write_names(rows.values())
    enums = Enums(cuda, rows, rocm)
    write_table(generated.ENUM_ALIASES, enums.aliases())
    write_table(generated.MERGED_ENUMS, enums.merged())
    write_table(generated.RENUMBERED_ENUMS, enums.renumbered())
    write_table(generated.THRUST_HEADERS, thrust_headers(rocm))
    write_table(generated.TYPE_TAGS, typedefs_for_tags(cuda, rows, rocm))
    write_table(generated.MISSING_MEMBERS, missing_members(cuda, rows, rocm))
    write_table(generated.REORDERED_STRUCTS, reordered_structs(cuda, rows, rocm))
    print(f"{len(rows)} rows")


def show_comparison(rocm: Rocm) -> int:
    mapped, declined, unexplained = compare(load_tables(), rocm)
    print(f"hipify-perl maps {len(mapped + declined + unexplained)} names to something real.")
    print(f"porter maps {len(mapped)}, and declines {len(declined)} for a stated reason.")
    for name in unexplained:
        print(f"unexplained: {name}")
    return 1 if unexplained else 0


def _release(text: str) -> list[Path]:
    folders = [Path(part) for part in text.split(os.pathsep)]
    if not any((folder / "cuda_runtime.h").is_file() for folder in folders):
        raise argparse.ArgumentTypeError(f"no cuda_runtime.h in {text}")
    return folders


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.mapping_generator")
    sdk = os.environ.get("HIP_SDK", Path.home() / ".cache/hip-sdk")
    parser.add_argument("--hip-sdk", type=Path, default=sdk, help="what install-hip-sdk filled")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("tables", help="derive the tables, then write the page").add_argument(
        "toolkits",
        nargs="+",
        type=_release,
        metavar="FOLDER[:FOLDER...]",
        help="the include folders of one CUDA release; newest release first",
    )
    commands.add_parser("page", help="write docs/supported-apis.md")
    commands.add_parser("compare", help="compare the tables with hipify-perl")
    options = parser.parse_args()
    rocm = Rocm(options.hip_sdk.resolve())
    if options.command != "page" and not (rocm.prefix / "include/hip").is_dir():
        parser.error(f"no HIP SDK in {rocm.prefix}: run tools/install-hip-sdk")
    if options.command == "compare":
        return show_comparison(rocm)
    if options.command == "tables":
        write_tables(options.toolkits, rocm)
    API_PAGE.write_text(render_api_page(), "utf-8", newline="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
