"""Damaged PTX never raises. PORTER_FUZZ_ROUNDS makes a longer run."""

import os
import random
import re
from pathlib import Path

import pytest

from porter.analysis.ptx.concerns import totals
from porter.analysis.ptx.listing import read_listing
from porter.reports import ptx_text
from tests.helpers import port

PROGRAMS = Path(__file__).parent / "programs"
ROUNDS = int(os.environ.get("PORTER_FUZZ_ROUNDS", "300"))
ODD = [
    *"{}[]()|!@%:;,.-+_<>é²\0",
    "%99999",
    "1e999",
    "0f7fc00000",
    "9" * 5000,
    "/*",
    "//",
    ".b7",
    "\\\\",
]


def damaged(text, words, chance):
    tokens = re.findall(r"[\w%]+|\W", text)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(tokens))
        new = chance.choice([[], [chance.choice(ODD)], [chance.choice(words)]])
        tokens[at : at + chance.randrange(2)] = new
    return "".join(tokens)


def test_damaged_statements_are_translated_or_reported():
    text = (PROGRAMS / "statements.cu").read_text()
    statements = re.findall(r"(?s)\n  (asm[ (].*?\);)\n", text)
    statements.append('asm("vadd4.u32.s32.u32.sat %0.b10, %1.b0123, %1, %0;" : "+r"(a) : "r"(b));')
    statements.append('asm("vshr.u32.u32.u32.wrap %0.h1, %1.b2, %1.h0, %0;" : "+r"(a) : "r"(b));')
    words, chance, codes = re.findall(r"[\w%]+", text), random.Random(1), set()
    for _ in range(ROUNDS):
        body = " ".join(damaged(chance.choice(statements), words, chance) for _ in range(2))
        body = body.replace("\0", "")
        wrapped = chance.choice(["__global__ void k() {\n%s\n}\n", "#define M(a, x) %s\n"])
        codes.update(port(wrapped % body).codes())
    assert {"ptx-translated", "ptx-untranslated"} <= codes


def show(text):
    items = read_listing(text)
    shown = ptx_text.Shown(True, True, False)
    return [*ptx_text.summary(items), *ptx_text.listing(items, shown), totals(items)]


def test_damaged_listings_are_shown():
    text = (PROGRAMS / "listing.ptx").read_text()
    words, chance = re.findall(r"[\w%]+", text), random.Random(2)
    assert all(show(damaged(text, words, chance)) for _ in range(ROUNDS))


@pytest.mark.parametrize(
    "unit", ["{", "}", "(", "/*", "a:", "x{", ".ca", "@p ", ".func(", ".loc 1 ", " "]
)
def test_long_repeats_end(unit):
    repeats = unit * 10_000
    assert show(f".entry k() {{ ld{repeats}")
    assert "ptx-untranslated" in port(f'__device__ void f() {{ asm("ld.u32{repeats};"); }}').codes()
