"""Files as people save them."""

import pytest

from tests.helpers import porter


@pytest.mark.xfail(strict=True, reason="the codec is guessed")
def test_latin_1_letters_do_not_swallow_a_backslash():
    text = 'const char* s = "äöü\\"x"; void f() { cudaFree(0); }\n'.encode("latin-1")
    assert b"hipFree(0)" in porter("port", "-", stdin=text, text=False).stdout
