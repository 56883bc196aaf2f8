"""nvcc's options in Python lists, translated in place or behind a test for ROCm."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from porter.analysis.builds import codes, flags
from porter.analysis.python.flow import Flow
from porter.analysis.python.literals import HOLE, STRINGS, Text, quoted_inside
from porter.analysis.python.module import PythonModule
from porter.model import Change, Edit, Outcome, Span, insertion, replace

ON_ROCM = "torch.version.hip"

# An argument is not among them, since a later edit may add to its end.
_TAKE_ANY_EXPRESSION = (cst.Assign, cst.AugAssign, cst.Return)
_ONLY_A_COMMA = re.compile(" *, *")
_OLD_STANDARD = re.compile(r"(?<=-std=)(c|gnu)\+\+(?:98|03|0x|11|1y|14)\b")
_STANDARD_REASON = "The headers of PyTorch and ROCm need C++17."
_REASON = "hipcc's options in place of nvcc's."


class _Item(NamedTuple):
    """An element of a list of options. `words` is what it says, and `new` what it should."""

    node: cst.BaseExpression
    words: list[str]
    new: list[str]


def _raised(text: str) -> str:
    return _OLD_STANDARD.sub(r"\1++17", text)


class OptionLists:
    """With a `test` for ROCm, the old options stay for CUDA. `tested` is where it was written."""

    def __init__(self, module: PythonModule, test: str = "", arch: str = "") -> None:
        self.module, self.test, self.arch = module, test, arch
        self.tested: list[cst.CSTNode] = []
        self._flow = Flow(module, of_options=True)

    def port(
        self, roots: list[cst.BaseExpression], for_nvcc: bool, prefix: str = ""
    ) -> Iterator[Outcome]:
        """`prefix` is `-l` for a list of libraries."""
        runs: dict[object, list[_Item]] = {}
        for node in sorted(self._flow.into(roots), key=self.module.span):
            if self.module.is_for_one_platform(node):
                yield from self._raised_standard(node)
            elif isinstance(node, cst.ListComp | cst.GeneratorExp):
                yield from self._comprehension(node)
            elif (owner := self._owner(node)) is not None:
                words = [prefix + word for word in self._words(node)]
                runs.setdefault(owner, []).append(_Item(node, words, list(words)))
        for run in runs.values():
            yield from self._translate(run, for_nvcc)
            yield from self._write([item for item in run if item.new != item.words], prefix)
            yield from self._keep_tuple(run)

    def _raised_standard(self, node: cst.BaseExpression) -> Iterator[Change]:
        """Options that were written for ROCm stay, but for a standard that has become too old."""
        if isinstance(node, cst.SimpleString) and not self.module.is_for_nvidia(node):
            old = self.module.code(node)
            if (new := _raised(old)) != old and "b" not in node.prefix:
                test = f" if {self.test} else {old}" if self._may_run_on_nvidia(node) else ""
                written = f"({new}{test})" if test else new
                self.tested += [node] if test else []
                yield replace(self.module.span(node), written, _STANDARD_REASON)

    def _may_run_on_nvidia(self, node: cst.BaseExpression) -> bool:
        return bool(self.test) and not self.module.survey.is_for_amd(self.module.span(node))

    def _owner(self, node: cst.BaseExpression) -> object:
        """What the neighbours of an option share: their list, or the variable that they join."""
        parent = self.module.parents[node]
        above = self.module.parents.get(parent)
        if isinstance(parent, cst.Element) and isinstance(above, cst.List | cst.Tuple):
            return above
        method = above.func if isinstance(above, cst.Call) and isinstance(parent, cst.Arg) else None
        if isinstance(method, cst.Attribute) and method.attr.value == "append":
            return self.module.key(method.value)
        is_split = isinstance(parent, cst.Attribute) and parent.attr.value == "split"
        return node if is_split and isinstance(node, STRINGS) else None

    def _words(self, node: cst.BaseExpression) -> list[str]:
        values = self.module.values.get(self.module.key(node), [])
        literal = values[0] if len(values) == 1 and isinstance(values[0], STRINGS) else node
        while isinstance(literal, cst.Call) and isinstance(literal.func, cst.Attribute):
            if literal.func.attr.value not in ("format", "encode"):
                break
            literal = literal.func.value
        if isinstance(literal, cst.BinaryOperation) and isinstance(literal.operator, cst.Modulo):
            literal = literal.left
        read = Text(self.module, literal, "")
        text = read.text
        if "-std=" in text:  # as in f"-std={standard}"
            text = HOLE.sub(lambda hole: self._constant(read.holes[hole[0]]) or hole[0], text)
        if literal is not node:
            text = re.sub(r"\{\w*\}|%[sd]", "porter_hole_0_", text)
        is_split = isinstance(self.module.parents[node], cst.Attribute)
        splits = is_split or re.match(r"-X|--?gen|--?arch|--threads|--ptxas", text)
        return [HOLE.sub(r"$\1", word) for word in (text.split() if splits else [text])]

    def _constant(self, node: cst.CSTNode | None) -> str:
        """What a variable with one literal value says."""
        if isinstance(node, cst.FormattedStringExpression):
            node = node.expression
        match self.module.values.get(self.module.key(node), []) if node else []:
            case [cst.SimpleString() as text]:
                return text.raw_value
            case [cst.Integer() as number]:
                return number.value
        return ""

    def _translate(self, run: list[_Item], for_nvcc: bool) -> Iterator[Outcome]:
        owners = [(item, index) for item in run for index in range(len(item.words))]
        words = [item.words[index] for item, index in owners]
        for item in run:
            item.new[:] = map(_raised, item.new)
        for rewrite in reversed(list(flags.rewrites(words, for_nvcc))):
            item, index = owners[rewrite.first]
            at = self.module.span(item.node)
            new = [word for word in rewrite.words if word != flags.ARCH]
            if self.arch and flags.ARCH in rewrite.words:
                new.append(f"--offload-arch={self.arch}")
            if new == [
                re.sub("^--std=", "-std=", word) for word in words[rewrite.first : rewrite.stop]
            ]:
                new = words[rewrite.first : rewrite.stop]
            if new == words[rewrite.first : rewrite.stop]:
                pass  # there is only advice
            elif new == words[rewrite.first + 1 : rewrite.stop] and len(item.words) == 1:
                item.new.clear()  # as in `"-Xcompiler", option`: the second stays as it is
            elif HOLE.search("".join(new)):
                message = "this option is put together at run time; write hipcc's form of it"
                yield codes.FLAG.at(at, message)
                continue
            else:
                for other, position in reversed(owners[rewrite.first : rewrite.stop]):
                    del other.new[position]
                item.new[index:index] = new
            if rewrite.advice:
                advice = rewrite.advice
                yield advice._replace(
                    message=re.sub(r"\$porter_hole_\d+_", "...", advice.message)
                ).at(at)

    def _write(self, changed: list[_Item], prefix: str) -> Iterator[Outcome]:
        groups: list[list[_Item]] = []
        for item in changed:
            if HOLE.search("".join(item.new)):
                message = "these options are put together at run time; write hipcc's form of them"
                yield codes.FLAG.at(self.module.span(item.node), message)
            elif groups and self._follows(groups[-1][-1].node, item.node):
                groups[-1].append(item)
            else:
                groups.append([item])
        for group in groups:
            words = [word.removeprefix(prefix) for item in group for word in item.new]
            span = Span(
                self.module.outer_span(group[0].node).start,
                self.module.outer_span(group[-1].node).end,
            )
            self.tested.append(group[0].node)
            yield Change(span, _REASON, self._edits(group[-1].node, span, words))

    def _keep_tuple(self, run: list[_Item]) -> Iterator[Change]:
        """`("-a", "-b")` must become `("-b",)`."""
        last = run[-1]
        element = self.module.parents[last.node]
        is_open = isinstance(element, cst.Element) and not isinstance(element.comma, cst.Comma)
        if not self.test and is_open and isinstance(self.module.parents[element], cst.Tuple):
            left = sum(len(item.new) for item in run)
            if left == len(last.new) == 1:
                end = self.module.outer_span(last.node).end
                yield Change(Span(end, end), _REASON, [insertion(end, ",")])

    def _follows(self, first: cst.BaseExpression, second: cst.BaseExpression) -> bool:
        between = self.module.outer_span(first).end, self.module.outer_span(second).start
        return bool(_ONLY_A_COMMA.fullmatch(self.module.text, *between))

    def _edits(self, node: cst.BaseExpression, span: Span, words: list[str]) -> list[Edit]:
        module, parent = self.module, self.module.parents[node]
        opening = re.match(r"[rRfF]*([bB]?)[rR]?([\"'])", module.code(node))
        kind, quote = opening.groups() if opening else ("", '"')
        kind = "b" if module.code(node).endswith(".encode()") else kind

        def literal(word: str) -> str:
            return f"{kind}{quote}{quoted_inside(word, '', quote)}{quote}"

        listed = ", ".join(map(literal, words))
        test = f" if {self.test} else "
        if isinstance(parent, cst.Attribute):  # "-a -b".split()
            new = literal(" ".join(words))
            return [Edit(span, [f"({new}{test}", span, ")"] if self.test else new)]
        if isinstance(parent, cst.Arg):
            call = module.parents[parent]
            assert isinstance(call, cst.Call) and isinstance(call.func, cst.Attribute)
            text: list[str | Span] = [f"[{listed}]"]
            if self.test:
                text += [f"{test}[", span, "]"]
            return [Edit(module.span(call.func.attr), "extend"), Edit(span, text)]
        is_one = len(words) == 1 and span == module.span(node) and isinstance(node, STRINGS)
        if self.test and is_one:
            return [Edit(span, [f"{listed}{test}", span])]
        if self.test and (whole := self._whole_list(node, span)):
            old = module.span(whole)
            stands_alone = isinstance(module.parents[whole], _TAKE_ANY_EXPRESSION)
            before, after = ("", "") if stands_alone else ("(", ")")
            return [Edit(old, [f"{before}[{listed}]{test}", old, after])]
        if self.test:
            return [Edit(span, [f"*([{listed}]{test}[", span, "])"])]
        return [Edit(span, listed) if words else Edit(self._with_comma(span), "")]

    def _whole_list(self, last: cst.BaseExpression, span: Span) -> cst.List | None:
        """The list that holds the options in `span` and nothing else."""
        whole = self.module.parents[self.module.parents[last]]
        if not isinstance(whole, cst.List) or whole.elements[-1].value is not last:
            return None
        first = self.module.outer_span(whole.elements[0].value)
        return whole if first.start == span.start else None

    def _with_comma(self, span: Span) -> Span:
        text = self.module.text
        after = re.compile(r"\s*,(\s*)").match(text, span.end)
        if after and text[after.end() : after.end() + 1] not in ")]#":
            return Span(span.start, after.end())
        start = span.start
        while text.endswith((" ", "\t"), 0, start):
            start -= 1
        return Span(start, after.start(1) if after else span.end)

    def _comprehension(self, node: cst.ListComp | cst.GeneratorExp) -> Iterator[Outcome]:
        """One that makes an option for each of NVIDIA's architectures."""
        if not re.search(r"gencode|arch=(?:sm|compute)_", self.module.code(node)):
            return
        span = self.module.span(node)
        if self.test and isinstance(node, cst.ListComp):
            edits = [Edit(span, [f"([] if {self.test} else ", span, ")"])]
            self.tested.append(node)
            yield Change(span, "PyTorch chooses the AMD targets.", edits)
        else:
            yield codes.ARCHITECTURE.at(
                span, "these options name NVIDIA GPUs; leave them out on AMD"
            )
