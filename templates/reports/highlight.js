// Syntax colours, worked out for a line when it is drawn.

const KEYWORDS = new Set(
  `alignas and as asm auto bool break case catch char class const constexpr continue def default
  define delete do double elif else endif enum extern false fi float for from if ifdef ifeq ifndef
  ifneq import in include inline int long namespace new not nullptr operator or pragma private
  public return short signed size_t sizeof static struct switch template then this true try
  typedef typename undef union unsigned using void volatile while with`.split(/\s+/),
);
const GPU_WORD = /^(__\w+__|threadIdx|blockIdx|blockDim|gridDim|warpSize|dim3)$/;
const LITERALS = String.raw`(?<string>"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'|(?<=include\s*)<[^>]*>)`;
const WORDS = String.raw`(?<number>\b\d[\w.]*)|(?<word>[A-Za-z_]\w*)|(?<gpu><<<|>>>)`;
const C_TOKEN = new RegExp(String.raw`(?<comment>//.*|/\*.*?(?:\*/|$))|${LITERALS}|${WORDS}`, "gs");
const SCRIPT_TOKEN = new RegExp(`(?<comment>#.*)|${LITERALS}|${WORDS}`, "gs");
const SCRIPT_LANGUAGES = ["make", "cmake", "shell", "python"];

// Gives a class for each character, and whether the line ends inside a block comment.
function colours(text, language, inComment) {
  const classes = new Array(text.length).fill("");
  const pattern = SCRIPT_LANGUAGES.includes(language) ? SCRIPT_TOKEN : C_TOKEN;
  pattern.lastIndex = 0;
  if (inComment) {
    const end = text.indexOf("*/");
    pattern.lastIndex = end < 0 ? text.length : end + 2;
    classes.fill("comment", 0, pattern.lastIndex);
    inComment = end < 0;
  }
  for (const match of text.matchAll(pattern)) {
    const token = match[0];
    let kind = Object.keys(match.groups).find((name) => match.groups[name]);
    if (kind === "word") kind = KEYWORDS.has(token) ? "keyword" : GPU_WORD.test(token) ? "gpu" : "";
    classes.fill(kind, match.index, match.index + token.length);
    inComment = token.startsWith("/*") && !token.endsWith("*/");
  }
  return { classes, inComment };
}

// `parts` alternate between kept and marked text.
function highlighted(parts, classes) {
  let offset = 0;
  return parts.flatMap((part, index) => {
    const nodes = [];
    for (let start = 0, end = 1; end <= part.length; end++) {
      const kind = classes[offset + start];
      if (end === part.length || classes[offset + end] !== kind) {
        nodes.push(kind ? el(`span.${kind}`, part.slice(start, end)) : part.slice(start, end));
        start = end;
      }
    }
    offset += part.length;
    return index % 2 && part ? el("mark", nodes) : nodes;
  });
}
