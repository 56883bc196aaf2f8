"""Cutting the branches for nvcc out of support code that only the AMD build will see."""

from porter.syntax.conditions import Assumptions
from porter.syntax.directives import Conditional
from porter.syntax.lexed import Lexed


class _NotNvcc(Assumptions):
    def is_defined(self, name: str) -> bool | None:
        return False if name == "__CUDACC__" else None


def for_amd(text: str) -> str:
    while True:
        source = Lexed("", text)
        tests_nvcc = (c for c in source.conditionals if any("__CUDACC__" in b.condition for b in c))
        if not (chain := next(tests_nvcc, None)):
            return text
        start = source.line_at(chain[0].directive.span.start).start
        end = source.line_at(chain[-1].body.end).end
        cut = _without_nvcc(source, chain)
        assert cut != text[start:end], "a support header tests __CUDACC__ in a form that stays"
        text = text[:start] + cut + text[end:]


def _without_nvcc(source: Lexed, chain: Conditional) -> str:
    assumed, parts = _NotNvcc(), list[str]()
    for branch in filter(None, assumed.possible(chain)):
        body = source.text[branch.body.start : source.line_at(branch.body.end).start]
        if not assumed.value(branch.condition):
            terms = [term.strip() for term in branch.condition.split("||")]
            condition = " || ".join(term for term in terms if assumed.value(term) != 0)
            parts.append(f"#{'elif' if parts else 'if'} {condition}\n{body}")
        elif parts:
            parts.append(f"#else\n{body}")
        else:
            return body
    return "".join(parts) + "#endif\n" * bool(parts)
