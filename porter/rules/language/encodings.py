"""Strings in Shift-JIS, GBK or Big5 whose last byte reads as a backslash."""

from collections.abc import Iterator

from porter.model import Claim, FindingKind, Outcome, Span
from porter.rules import Stage, rule
from porter.syntax.masking import doubtful_strings
from porter.unit import Unit

AMBIGUOUS_ENCODING = FindingKind(
    "ambiguous-encoding",
    "error",
    "A string is not UTF-8, and ends in a byte that reads as a backslash.",
    "In Shift-JIS, GBK and Big5 that byte can be half of a character. hipcc and porter read UTF-8,"
    " so for both the string runs on past its quote, and the rest of the line was not ported.",
    "Convert the file, as with `iconv -f shift-jis -t utf-8`, and port it again.",
)


@rule(languages=("cuda", "cpp"), stage=Stage.BRANCHES)
def ambiguous_strings(unit: Unit) -> Iterator[Outcome]:
    for at in doubtful_strings(unit.source.text):
        yield AMBIGUOUS_ENCODING.at(
            Span(at, at + 2),
            "this string is not UTF-8 and seems never to end, so the rest of the line was not"
            " ported; convert the file to UTF-8 and port it again",
        )
        # What seems to be code there may be the inside of the next string.
        yield Claim(Span(at + 1, unit.source.line_at(at).end), frozen=True)
