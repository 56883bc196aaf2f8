// The file list, and one file's side-by-side diff with its reasons and findings.

let fileFilter = "";

function fileList(current) {
  const list = el(".files");
  function entry(file) {
    const slash = file.path.lastIndexOf("/") + 1;
    const badges = SEVERITIES.slice(0, 2).map((severity) => {
      const count = countOf(file.findings, severity);
      return count > 0 && el(`span.badge.${severity}`, { title: plural(count, severity) }, count);
    });
    return el(
      file === current ? "a.file.current" : "a.file",
      { href: link("changes", { file: file.path }), title: file.path },
      el("div", el("strong", file.path.slice(slash)), slash > 0 && el("small", el("bdi", file.path.slice(0, slash - 1)))),
      badges,
    );
  }
  function show(wanted) {
    fileFilter = wanted;
    const found = filesToReview.filter((file) => holds(file.path, wanted));
    paged(list, found, entry, { atLeast: found.indexOf(current) + 1 });
  }
  show(fileFilter);
  return el("aside", searchBox("Filter by file", fileFilter, show), list);
}

// Flattens a file's hunks into rows that each know all that drawing them needs.
function diffRows(file) {
  const unplaced = new Map();
  for (const finding of file.findings) {
    if (!unplaced.has(finding.line)) unplaced.set(finding.line, []);
    unplaced.get(finding.line).push(finding);
  }
  const rows = [];
  let last = 0;
  for (const [startsInComment, hunk] of file.hunks) {
    const first = hunk.find((row) => row[0])?.[0] ?? 1;
    if (first > last + 1) rows.push({ skipped: first - last - 1 });
    const inComment = [startsInComment, startsInComment];
    hunk.forEach(([oldNumber, newNumber, before, after, reasons = []], index) => {
      const sides = [before, after ?? before].map((parts, side) => {
        const found = colours(parts.join(""), file.language, inComment[side]);
        inComment[side] = found.inComment;
        return { parts, classes: found.classes, number: side ? newNumber : oldNumber };
      });
      // A reason that runs over several rows is given once, after the last of them.
      const next = hunk[index + 1]?.[4] ?? [];
      const why = reasons.filter((reason) => !next.includes(reason));
      rows.push({ sides, changed: Boolean(after), why, findings: unplaced.get(oldNumber) ?? [] });
      unplaced.delete(oldNumber);
      last = oldNumber || last;
    });
  }
  return { rows, unplaced: [...unplaced.values()].flat() };
}

function diffRow({ skipped, sides, changed, why, findings }, isTarget) {
  if (skipped) return el(".skipped", `⋯ ${plural(skipped, "unchanged line")}`);
  const cells = sides.flatMap(({ parts, classes, number: line }, side) => {
    const state = !line ? ".absent" : changed ? [".old", ".new"][side] : "";
    return [el(`.number${state}`, line || ""), el(`.line${state}`, highlighted(parts, classes))];
  });
  return el(
    isTarget ? ".row.target" : ".row",
    cells,
    why.map((reason) => el(".why", prose(report.reasons[reason]))),
    findings.map((f) => el(`.inline.${f.severity}`, findingHead(f), el("span", prose(f.message)))),
  );
}

function changesView(query) {
  if (!filesToReview.length) return el("p.empty", "Nothing changes.");
  const file = filesByPath.get(query.get("file")) ?? filesToReview[0];
  const { rows, unplaced } = diffRows(file);
  const line = Number(query.get("line"));
  const target = line ? rows.findIndex((row) => row.sides?.[0].number >= line) : -1;
  const draw = (row) => diffRow(row, row === rows[target] && row.sides[0].number === line);
  const diff = paged(el(".diff"), rows, draw, { atLeast: target + 1 });
  const position = filesToReview.indexOf(file);
  const step = (offset, text, rel) => {
    const other = filesToReview[position + offset];
    return other && el("a.step", { href: link("changes", { file: other.path }), rel }, text);
  };
  const state = file.created ? "new file" : file.edits ? plural(file.edits, "edit") : file.changed ? "added to" : "no edits";
  const head = el(
    ".file-head",
    el("h2", file.path),
    el("span.dim", state),
    step(-1, "← Previous", "prev"),
    step(1, "Next →", "next"),
  );
  queueMicrotask(() => diff.children[target]?.scrollIntoView({ block: "center" }));
  return el(".changes", fileList(file), el("section", head, unplaced.map(findingItem), diff));
}
