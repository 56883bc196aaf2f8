from markdown_it import MarkdownIt

from porter.reports.markup import prose
from tests.reports.helpers import rendered


def as_html(markdown):
    return MarkdownIt("commonmark").enable("table").render(markdown)


def test_it_says_what_is_left():
    text = rendered("#include <cuda.h>\n__global__ void k() {}\ncudnnHandle_t h;\n", ".md")
    page = as_html(text)
    assert "1 to port by hand" in page
    assert "<td><code>main.cu:3</code></td>" in page
    assert "<code>cudnnHandle_t</code> has no HIP equivalent" in page
    assert "<td><code>k</code></td>" in page


def test_users_text_stays_text():
    page = as_html(rendered({"a|b`<img src=x>\n# [c](d).cu": "cudnnHandle_t h;\n"}, ".md"))
    assert "<td><code>a|b`&lt;img src=x&gt;\\n# [c](d).cu:1</code></td>" in page
    assert "<img" not in page and "<a " not in page
    assert (
        as_html(prose("*a* <b> [c](d) `e*f*`")) == "<p>*a* &lt;b&gt; [c](d) <code>e*f*</code></p>\n"
    )


def test_it_fits_in_a_comment():
    files = {
        f"{'folder/' * 150}{n}.cu": "cudnnHandle_t h;\nvoid f() { cudaFree(0); }\n"
        for n in range(80)
    }
    text = rendered(files, ".md")
    assert len(text) < 65_536 and "more, in the JSON and HTML reports" in text
