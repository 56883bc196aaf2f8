import re

from tests.helpers import port

USE = "void f(thrust::device_vector<int>& v) { thrust::sequence(v.begin(), v.end()); }\n"


def test_a_header_that_only_thrust_brought_in_is_added():
    text = port(f"#include <thrust/device_vector.h>\n{USE}").text
    assert sorted(re.findall("<thrust/(.*)>", text)) == ["device_vector.h", "sequence.h"]


def test_headers_that_are_there_are_not_added():
    header = "#include <thrust/device_vector.h>\n#include <thrust/sequence.h>\n"
    code = f'#include "all.h"\n{USE}thrust::device_ptr<int> p;\n'
    assert "<thrust/" not in port({"main.cu": code, "all.h": header}).text
