import pytest

from porter.errors import PorterError
from porter.tables import Row, load_tables
from porter.tables.user_table import read_user_table
from tests.helpers import port

CLEAN = "myAlloc\tmyHipAlloc\nmy/gpu.h\tmy/hip.h\n"
EXPECTED = [
    Row("myAlloc", "myHipAlloc", "user", "same"),
    Row("my/gpu.h", "my/hip.h", "user", "same"),
]


def saved(tmp_path, content):
    path = tmp_path / "map.tsv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n\t\t\n"),
        CLEAN.replace("\t", " \t "),
        CLEAN.replace("\t", "    "),
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", "; "),
        CLEAN.replace("\n", "\t\t\t\t\t\t\n"),
        "# ours, for the port\n" + CLEAN,
        "cuda\thip\n" + CLEAN,
        "Our names\n\nCUDA name\tHIP name\n" + CLEAN,
        'sep=;\n"myAlloc";"myHipAlloc"\n"<my/gpu.h>";"<my/hip.h>"\n',
        "HIP,Owner,CUDA\nmyHipAlloc,Zoë,myAlloc\nmy/hip.h,,my/gpu.h\n".encode("cp1252"),
    ],
)
def test_tables_open_as_people_save_them(tmp_path, content):
    assert read_user_table(saved(tmp_path, content)) == EXPECTED


def test_every_column(tmp_path):
    content = 'f,g,ours,Differs,"Slower, and\nnot exact.",<g.h> <h.h>\nold,,,none,Drop it.\n'
    assert read_user_table(saved(tmp_path, content)) == [
        Row("f", "g", "ours", "differs", "Slower, and not exact.", ("<g.h>", "<h.h>")),
        Row("old", "", "user", "none", "Drop it."),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tb\n\nc\n", ":3: 'c' has no HIP form"),
        ("a\tb\t\tdifers\n", ":1: unknown status 'difers'. Did you mean 'differs'?"),
        ("a\tb\na\tc\n", ":2: 'a' has another mapping on line 1"),
        ("a()\tb\n", ":1: 'a()' is neither a name nor a header"),
        ("a\tb c\n", ":1: 'b c' is not a name"),
        ("cuda\thip\tstatsu\n", ":1: unknown column 'statsu'. Did you mean 'status'?"),
        ("cuda,hip,advice\na,b,slow, so avoid\n", ":2: the row has more than 3 cells"),
        ("a\tb\t\t\t\tg.h\n", ":1: cannot include 'g.h'"),
        ('a,b,,same,"open\nc,d\n', ":1: "),
        (b"PK\x03\x04\0\0", ": it is binary"),
    ],
)
def test_errors_name_the_line_and_the_cause(tmp_path, content, message):
    path = saved(tmp_path, content)
    with pytest.raises(PorterError) as raised:
        read_user_table(path)
    assert f"{path}{message}" in str(raised.value)


def test_a_table_may_have_no_rows_yet(tmp_path):
    assert read_user_table(saved(tmp_path, "# to do\ncuda\thip\n")) == []


def test_missing_table(tmp_path):
    with pytest.raises(PorterError, match=r"cannot read .*absent\.tsv: No such"):
        load_tables((tmp_path / "absent.tsv",))


def test_rows_override_names_headers_and_call_forms(tmp_path):
    path = saved(tmp_path, "cudaEventCreate\tourEvent\ncudnn.h\tours/dnn.h\ncudnnCreate\tourDnn\n")
    code = "#include <cudnn.h>\nvoid f() { cudaEventCreate(&e, 1); cudnnCreate(&h); }\n"
    ported = port(code, maps=(path,))
    assert "#include <ours/dnn.h>\nvoid f() { ourEvent(&e, 1); ourDnn(&h); }\n" in ported.text
    assert ported.findings == []
