"""The HTML report in headless Chromium. A script added to the page uses it as a reader would."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from tests.reports.helpers import rendered

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --window-size=1300,900 --virtual-time-budget=20000"
).split()
DRIVER = """
<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const follow = (anchor) => new Promise((done) => {
  addEventListener("hashchange", done, { once: true });
  anchor.click();
});
const tab = (name) => follow(all("nav a").find((a) => a.textContent.startsWith(name)));
function enter(selector, value, event) {
  all(selector)[0].value = value;
  all(selector)[0].dispatchEvent(new Event(event));
}
(async () => { const seen = {}; STEPS; return seen; })()
  .catch((error) => ({ error: error.stack }))
  .then((seen) => document.body.replaceChildren(`RESULT${JSON.stringify(seen)}`));
</script>
"""


@pytest.fixture
def browse(tmp_path):
    names = ("chromium", "chromium-browser", "google-chrome")
    browser = next(filter(None, map(shutil.which, names)), None)
    if not browser:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")

    def run(page, steps):
        path = tmp_path / "report.html"
        path.write_text(
            page.replace("</body>", DRIVER.replace("STEPS", steps) + "</body>"), "utf-8"
        )
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        command = [
            browser,
            *FLAGS,
            *as_root,
            f"--user-data-dir={tmp_path / 'profile'}",
            "--dump-dom",
        ]
        done = subprocess.run(
            [*command, path.as_uri()], capture_output=True, timeout=180, check=True
        )
        result = re.search(r"<body>RESULT(.*)</body>", done.stdout.decode(), re.S)
        seen = json.loads(html.unescape(result[1]))
        assert "error" not in seen, seen["error"]
        return seen

    return run


MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!--"
FILES = {
    "<b>odd.cu": f"/* 😀 {MARKUP} */ cudnnHandle_t h;\nvoid g() {{ cudaFree(0); }}\n",
    "sum.cu": """\
#include <cuda_runtime.h>
/* A comment
   that
   runs
   on for long */
__global__ void sum(float* x) { *x = __shfl_xor_sync(~0u, *x, 1); }
void run(float* x) { sum<<<1, 96>>>(x); cudnnCreate(0); }
""",
}


def test_a_review(browse):
    page = rendered(FILES, ".html")
    assert not re.search(r"<link|<img|\bsrc=\"|url\(|@import", page)
    seen = browse(
        page,
        """
        seen.chart = [texts(".legend a"), all(".ring")[0].style.background.slice(0, 14)];
        await tab("Findings");
        seen.severities = [...new Set(texts(".finding .badge"))];
        all("input[name=warning]")[0].click();
        all("input[name=note]")[0].click();
        seen.errors = texts(".finding .place");
        enter("input[type=search]", "ODD", "input");
        seen.odd = [texts(".finding pre"), texts(".finding mark")];
        enter("input[type=search]", "", "input");
        all("input[name=note]")[0].click();
        enter("select", "partial-wavefront", "change");
        seen.byCode = [texts(".finding .place"), texts(".page-of-code h2")];
        await follow(all(".finding .place")[0]);
        seen.target = [texts(".target .number")[0], texts(".target .inline .code")];
        seen.marks = [texts(".old mark"), texts(".new mark")];
        seen.why = texts(".why");
        seen.colours = [texts(".line .gpu")[0], texts(".line .comment").includes("   runs")];
        await follow(all(".file")[0]);
        seen.oddFile = [texts(".file-head h2")[0], texts(".line").find(Boolean)];
        await tab("Kernels");
        seen.kernels = texts("tbody td");
        await tab("Launches");
        seen.launches = texts("tbody td");
        seen.injected = [all("img, b").length, document.title];
        """,
    )
    assert seen["chart"][0][2] == "2 to port by hand" and seen["chart"][1] == "conic-gradient"
    assert seen["severities"] == ["error", "warning", "note"]
    assert seen["errors"] == ["<b>odd.cu:1", "sum.cu:7"]
    assert seen["odd"] == [[f"/* 😀 {MARKUP} */ cudnnHandle_t h;"], ["cudnnHandle_t"]]
    assert seen["byCode"] == [
        ["sum.cu:7"],
        ["A launch's block size leaves part of a wavefront idle."],
    ]
    assert seen["target"] == ["7", ["partial-wavefront", "no-equivalent"]]
    assert "__shfl_xor_sync" in seen["marks"][0] and "porter::shfl_xor_sync" in seen["marks"][1]
    assert any("cuda_runtime.h" in why for why in seen["why"])
    assert seen["colours"] == ["__global__", True]
    assert seen["oddFile"][0] == "<b>odd.cu"
    assert seen["kernels"] == ["sum(x)", "kernel", "", "0 bytes", "sum.cu:6"]
    assert seen["launches"] == ["sum", "96", "2", "0 bytes", "sum.cu:7"]
    assert seen["injected"] == [0, "project: port to HIP"]


def test_2000_files_are_drawn_only_as_they_are_needed(browse):
    text = "__global__ void k() {}\nvoid f() { cudaFree(0); cudnnCreate(0); }\n"
    seen = browse(
        rendered({f"p{n:04}/main.cu": text for n in range(2000)}, ".html"),
        """
        seen.nodes = [all("*").length];
        for (const name of ["Kernels", "Findings", "Changes"]) {
          await tab(name);
          seen.nodes.push(all("*").length);
        }
        const before = all(".file").length;
        all(".files .more")[0].click();
        seen.grows = all(".file").length > before;
        enter("aside input", "p1999", "input");
        await follow(all(".file")[0]);
        seen.last = [texts(".file-head h2")[0], texts(".old mark")];
        """,
    )
    assert max(seen["nodes"]) < 4000 and seen["grows"]
    assert seen["last"] == ["p1999/main.cu", ["cudaFree"]]
