"""Writes `docs/findings.md` from the codes that the source declares."""

from porter.codes import all_codes
from porter.resources import PACKAGE, templates

PAGE = PACKAGE.parent / "docs/findings.md"


def render() -> str:
    return templates().get_template("docs/findings.md.j2").render(codes=all_codes().values())


if __name__ == "__main__":
    PAGE.write_text(render(), "utf-8")
