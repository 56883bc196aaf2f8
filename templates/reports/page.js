// The tabs. The address holds the view and its filters, so a link to any of them can be shared.

const VIEWS = new Map([
  ["overview", ["Overview", null, overviewView]],
  ["findings", ["Findings", report.findings.length, findingsView]],
  ["changes", ["Changes", filesToReview.length, changesView]],
  ["kernels", ["Kernels and functions", report.functions.length, kernelsView]],
  ["launches", ["Launches", report.launches.length, launchesView]],
]);

function showView() {
  const query = new URLSearchParams(location.hash.slice(1));
  const current = VIEWS.has(query.get("view")) ? query.get("view") : "overview";
  const tabs = [...VIEWS].map(([name, [title, count]]) =>
    el(
      name === current ? "a.current" : "a",
      { href: link(name) },
      title,
      count !== null && el("span.tag", number(count)),
    ),
  );
  const scrolled = document.querySelector(".files")?.scrollTop ?? 0;
  const view = document.getElementById("view");
  document.getElementById("tabs").replaceChildren(...tabs);
  view.replaceChildren(VIEWS.get(current)[2](query));
  view.scrollTop = 0;
  document.querySelector(".files")?.scrollTo(0, scrolled);
  document.querySelector(".file.current")?.scrollIntoView({ block: "nearest" });
}

addEventListener("hashchange", showView);
addEventListener("keydown", (event) => {
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey) return;
  const rel = { j: "next", k: "prev" }[event.key];
  if (rel) document.querySelector(`a[rel=${rel}]`)?.click();
});
showView();
