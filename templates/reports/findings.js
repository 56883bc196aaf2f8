// The list of findings, filtered by severity, code and file.

function findingHead(finding) {
  const { code, severity } = finding;
  return [
    el(`span.badge.${severity}`, severity),
    el("a.code", { href: link("findings", { code }), title: report.codes[code]?.summary ?? "" }, code),
  ];
}

function findingItem(finding) {
  // Columns count code points, as spreading a string does.
  const characters = [...finding.source_line];
  const start = finding.column - 1;
  const cuts = [[0, start], [start, start + finding.length], [start + finding.length]];
  const parts = cuts.map((cut) => characters.slice(...cut).join(""));
  parts[0] = parts[0].trimStart();
  const { classes } = colours(parts.join(""), filesByPath.get(finding.path).language, false);
  return el(
    `article.finding.${finding.severity}`,
    el(".head", findingHead(finding), placeLink(finding.path, finding.line)),
    el("p", prose(finding.message)),
    finding.source_line.trim() && el("pre", highlighted(parts, classes)),
  );
}

function codePage(code) {
  const page = report.codes[code];
  if (!page) return [];
  const paragraph = (label, text) => el("p", el("strong", `${label} `), prose(text));
  return [el(".card.page-of-code", el("h2", prose(page.summary)), paragraph("Why:", page.why), paragraph("Fix:", page.fix))];
}

function findingsView(query) {
  const filter = {
    severity: query.get("severity") ?? SEVERITIES.join(),
    code: query.get("code") ?? "",
    file: query.get("file") ?? "",
  };
  const [total, about, list] = [el("span.dim.total"), el("div"), el(".findings")];
  const rank = (finding) => SEVERITIES.indexOf(finding.severity);
  const sorted = [...report.findings].sort((a, b) => rank(a) - rank(b));

  function update(change) {
    Object.assign(filter, change);
    if (change) history.replaceState(null, "", link("findings", filter));
    const found = sorted.filter(
      (finding) =>
        filter.severity.includes(finding.severity) &&
        (!filter.code || finding.code === filter.code) &&
        holds(finding.path, filter.file),
    );
    total.textContent = `${number(found.length)} of ${plural(sorted.length, "finding")}`;
    about.replaceChildren(...codePage(filter.code));
    paged(list, found, findingItem);
    if (!found.length) list.append(el("p.empty", "No findings."));
  }

  const boxes = SEVERITIES.map((severity) =>
    el("input", {
      type: "checkbox",
      name: severity,
      checked: filter.severity.includes(severity),
      onchange: () => update({ severity: boxes.filter((b) => b.checked).map((b) => b.name).join() }),
    }),
  );
  const toggles = boxes.map((box) =>
    el(`label.toggle.${box.name}`, box, plural(countOf(sorted, box.name), box.name)),
  );
  const codes = [...new Set(report.causes.map(([code]) => code))].sort();
  const select = el(
    "select",
    { ariaLabel: "Code", onchange: () => update({ code: select.value }) },
    el("option", { value: "" }, "All codes"),
    codes.map((code) => el("option", { value: code, selected: code === filter.code }, code)),
  );
  const search = searchBox("Filter by file", filter.file, (file) => update({ file }));
  update();
  return el(".page", el(".filters", toggles, select, search, total), about, list);
}
