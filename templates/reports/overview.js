// The overview with its charts, and the tables of kernels and launches.

const SITE_KINDS = [
  ["automatic", "ok", "port by themselves", link("changes")],
  ["review", "warning", "to review", link("findings", { severity: "warning" })],
  ["manual", "error", "to port by hand", link("findings", { severity: "error" })],
];

function card(title, ...content) {
  return el("section.card", el("h2", title), ...content);
}

function siteChart() {
  const { sites } = report;
  const total = sites.automatic + sites.review + sites.manual;
  if (!total) return el("p.empty", "Nothing to port.");
  let done = 0;
  const stops = SITE_KINDS.map(([key, colour]) => {
    done += sites[key];
    return `var(--${colour}) 0 ${(done / total) * 100}%`;
  });
  const label = `${sites.percent}% of ${plural(total, "site")} port by themselves`;
  const centre = el("div", el("strong", `${sites.percent}%`), `of ${plural(total, "site")}`);
  const ring = el(".ring", { role: "img", ariaLabel: label }, centre);
  ring.style.background = `conic-gradient(${stops})`;
  const legend = SITE_KINDS.map(([key, colour, text, href]) =>
    el("a", { href }, el(`i.dot.${colour}`), el("strong", number(sites[key])), ` ${text}`),
  );
  return el(".sites", ring, el(".legend", legend));
}

// `rows` are [label, count, colour, text after the bar].
function barChart(rows) {
  const largest = Math.max(1, ...rows.map((row) => row[1]));
  const cells = rows.flatMap(([label, count, colour, after]) => {
    const bar = el(`.bar.${colour}`);
    bar.style.width = `${(count / largest) * 100}%`;
    return [el("div", label), el("div", bar), el(".count", number(count)), el(".dim", after)];
  });
  return el(".bars", cells);
}

function overviewView() {
  const changed = report.files.filter((file) => file.changed);
  const kernels = report.functions.filter((row) => row[3].endsWith("kernel"));
  const figures = [
    [changed.length, "files changed", link("changes")],
    [changed.reduce((sum, file) => sum + file.edits, 0), "edits", link("changes")],
    [kernels.length, "kernels", link("kernels")],
    ...SEVERITIES.map((severity) => [
      countOf(report.findings, severity),
      `${severity}s`,
      link("findings", { severity }),
    ]),
  ].map(([count, text, href]) => el("a.figure", { href }, el("strong", number(count)), text));
  const causes = report.causes.map(([code, severity, count, files]) => [
    el("a", { href: link("findings", { code, severity }), title: report.codes[code]?.summary ?? "" }, code),
    count,
    severity,
    `${severity}${count === 1 ? "" : "s"} in ${plural(files, "file")}`,
  ]);
  const libraries = report.libraries.map((use) => [
    use.title,
    use.uses,
    use.by_hand ? "error" : "plain",
    `→ ${use.counterpart ?? "nothing on AMD"}${use.by_hand ? ", by hand" : ""}`,
  ]);
  const chartOr = (rows, text) => (rows.length ? barChart(rows) : el("p.empty", text));
  return el(
    ".overview",
    el(".figures", figures),
    el(
      ".column",
      card("How much ports by itself", siteChart()),
      card("Library uses", chartOr(libraries, "None.")),
    ),
    el(
      ".column",
      card("Findings by cause", chartOr(causes, "No findings.")),
      card("Files", chartOr(report.languages.map((row) => [...row, "plain"]), "None.")),
    ),
  );
}

const known = (value) => ((value ?? "unknown") === "unknown" ? el("span.dim", "unknown") : value);

function inventoryView(rows, headings, cellsOf) {
  const holder = el(".card.flush");
  function show(wanted) {
    const found = rows.filter((row) => holds(`${row[0]} ${row[2]}`, wanted));
    holder.replaceChildren(found.length ? table(headings, found, cellsOf) : el("p.empty", "None."));
  }
  show("");
  return el(".page", el(".filters", searchBox("Filter by name or file", "", show)), holder);
}

function kernelsView() {
  const headings = ["Name", "Kind", "Launch bounds", "Shared memory", "Where"];
  return inventoryView(report.functions, headings, ([path, line, signature, kind, ...sizes]) => [
    el("code", el("strong", signature.split("(")[0]), signature.replace(/^[^(]*/, "")),
    el("span.tag", kind),
    ...sizes.map(known),
    placeLink(path, line),
  ]);
}

function launchesView() {
  const headings = ["Kernel", "Threads a block", `Wavefronts on ${report.target}`, "Shared memory", "Where"];
  return inventoryView(report.launches, headings, ([path, line, kernel, ...sizes]) => [
    el("code", el("strong", known(kernel))),
    ...sizes.map(known),
    placeLink(path, line),
  ]);
}
