// The report's data, and helpers that build elements. Users' text only ever becomes text nodes.

const report = JSON.parse(document.getElementById("data").textContent);
const SEVERITIES = ["error", "warning", "note"];
const PAGE_SIZE = 200;

const filesByPath = new Map(report.files.map((file) => [file.path, { ...file, findings: [] }]));
for (const finding of report.findings) {
  if (!filesByPath.has(finding.path)) {
    filesByPath.set(finding.path, { path: finding.path, edits: 0, hunks: [], findings: [] });
  }
  filesByPath.get(finding.path).findings.push(finding);
}
const filesToReview = [...filesByPath.values()].filter((f) => f.changed || f.findings.length);

// el("a.file.current", {href}, ...children)
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  if (classes.length) node.className = classes.join(" ");
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

const number = (count) => count.toLocaleString("en-US");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const link = (view, query = {}) => `#${new URLSearchParams({ view, ...query })}`;
const countOf = (findings, severity) => findings.filter((f) => f.severity === severity).length;
const holds = (text, wanted) => text.toLowerCase().includes(wanted.trim().toLowerCase());

// A message, with its `code` set as code.
function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", part) : part));
}

function placeLink(path, line) {
  const file = filesByPath.get(path);
  const text = `${path}:${line}`;
  if (!file?.changed && !file?.findings.length) return el("span.place", text);
  return el("a.place", { href: link("changes", { file: path, line }) }, text);
}

function searchBox(label, value, onchange) {
  const oninput = (event) => onchange(event.target.value);
  return el("input", { type: "search", placeholder: label, ariaLabel: label, value, oninput });
}

// Fills `parent` a page at a time, as its end scrolls into view. `wrap` fits the button into it.
function paged(parent, items, draw, { atLeast = 0, wrap = (button) => button } = {}) {
  let shown = 0;
  const button = el("button.more", { onclick: () => showMore(PAGE_SIZE) });
  const end = wrap(button);
  function showMore(count) {
    end.remove();
    const next = items.slice(shown, shown + count);
    for (const item of next) parent.append(draw(item));
    shown += next.length;
    button.textContent = `Show more (${number(items.length - shown)} left)`;
    if (shown < items.length) parent.append(end);
  }
  parent.replaceChildren();
  showMore(atLeast + PAGE_SIZE);
  if (shown < items.length) {
    const onVisible = (entries) => entries.at(-1).isIntersecting && showMore(PAGE_SIZE);
    new IntersectionObserver(onVisible, { rootMargin: "400px" }).observe(button);
  }
  return parent;
}

function table(headings, rows, cellsOf) {
  const wrap = (button) => el("tr", el("td", { colSpan: headings.length }, button));
  const draw = (row) => el("tr", cellsOf(row).map((cell) => el("td", cell)));
  const head = el("thead", el("tr", headings.map((heading) => el("th", heading))));
  return el("table.list", head, paged(el("tbody"), rows, draw, { wrap }));
}
