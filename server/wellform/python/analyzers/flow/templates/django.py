"""A parser for Django's template language. Django's own needs the project's tags imported."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence

from wellform.embedded.text import HOLE
from wellform.python.analyzers.flow.templates import nodes
from wellform.python.analyzers.flow.templates.nodes import Node, TemplateError, placed
from wellform.python.semantics.index.units import Location

_TAG = re.compile(
    r"\{%\s*(?P<verbatim>verbatim|comment)\b.*?%\}(?P<inside>(?s:.*?))\{%\s*end(?P=verbatim)\b.*?%\}"
    r"|\{%(?P<tag>.*?)%\}|\{\{(?P<output>.*?)\}\}|\{#.*?#\}"
)
_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_WORD = re.compile(rf"(?:{_STRING}|\S)+")
_OPERAND = rf"_\((?:{_STRING})\)|{_STRING}|[\w.+-]+"
_EXPRESSION = re.compile(rf"(?:^|\s*\|\s*(?P<filter>\w+):?)(?P<operand>{_OPERAND})?")
_KEYWORD = re.compile(r"(\w+)=(.+)")
_CONSTANTS = {"True": True, "False": False, "None": None}
_COMPARISONS = {"==": ast.Eq, "!=": ast.NotEq, "in": ast.In, "not in": ast.NotIn}
_PRINTING = ("firstof", "cycle", "trans", "translate")
_PATHS = ("url", "static")


def parse(source: str, locate: Callable[[int, int], Location]) -> list[Node]:
    return _Parser(source, locate).until()


class _Parser:
    def __init__(self, source: str, locate: Callable[[int, int], Location]) -> None:
        self._source, self._locate = source, locate
        self._tags, self._done = _TAG.finditer(source), 0
        self._words: list[str] = []
        """Those of the tag that was read last."""
        self._site = locate(0, 0)

    def until(self, *ends: str) -> list[Node]:
        body: list[Node] = []
        for tag in self._tags:
            body.append(nodes.Data(self._source[self._done : tag.start()]))
            self._done, self._site = tag.end(), self._locate(*tag.span())
            if tag["verbatim"] == "verbatim":
                body.append(nodes.Data(tag["inside"]))
            elif tag["output"]:
                body.append(nodes.Output(self._expression(tag["output"].strip())))
            elif words := _WORD.findall(tag["tag"] or ""):
                self._words = words
                if words[0] in ends:
                    return body
                body += self._statement(*words)
        if ends:
            raise TemplateError(f"`{ends[-1]}` is missing")
        return [*body, nodes.Data(self._source[self._done :])]

    def _statement(self, name: str, *words: str) -> Iterator[Node]:
        match name, words:
            case "if", _:
                yield self._if(words)
            case "for", _ if "in" in words[:-1]:
                at = words.index("in")
                names = [self._variable(each) for each in re.findall(r"\w+", " ".join(words[:at]))]
                target = names[0] if len(names) == 1 else self._placed(ast.Tuple([*names]))
                over, body = self._expression(words[at + 1]), self.until("empty", "endfor")
                orelse = self.until("endfor") if self._words[0] == "empty" else []
                yield nodes.loop(target, over, body, orelse)
            case (("with" | "blocktrans" | "blocktranslate"), _):
                yield nodes.Scope(self._bindings(words), self.until(f"end{name}"))
            case "block", [block, *_]:
                yield nodes.Block(block, self.until("endblock"))
            case "extends", [template, *_]:
                yield nodes.Extends(self._expression(template))
            case "include", [template, *rest]:
                included = nodes.Include(self._expression(template))
                yield nodes.Scope(self._bindings(rest), [included], "only" in rest)
            case "autoescape", [setting]:
                yield nodes.Autoescape(setting == "on", self.until("endautoescape"))
            case "filter", _:
                body = self.until("endfilter")
                for each in _EXPRESSION.finditer(f"x|{' '.join(words)}"):
                    body = nodes.with_filter(each["filter"], body) if each["filter"] else body
                yield from body
            case _, [*arguments, "as", target]:
                value = nodes.unknown(self._site) if name in _PATHS else self._tag(name, arguments)
                yield nodes.Assign(self._variable(target), value)
            case _ if name in _PATHS:
                yield nodes.Data(f"/{HOLE}")
            case _ if name != "load" and not name.startswith("end"):
                yield nodes.Output(self._tag(name, words))

    def _if(self, words: Sequence[str]) -> nodes.If:
        test, body = self._test(words), self.until("elif", "else", "endif")
        name, *rest = self._words
        if name == "elif":
            return nodes.If(test, body, [self._if(rest)])
        return nodes.If(test, body, self.until("endif") if name == "else" else [])

    def _tag(self, name: str, words: Sequence[str]) -> ast.expr:
        """A tag that is not known is like a filter, whose name starts with `%`."""
        pairs = [(_KEYWORD.fullmatch(each), each) for each in words]
        given = [self._expression(each) for keyword, each in pairs if not keyword]
        if name in _PRINTING and given:
            choices = given[:1] if name.startswith("trans") else given
            return self._placed(ast.BoolOp(ast.Or(), choices))
        named = [ast.keyword(each[1], self._expression(each[2])) for each, _ in pairs if each]
        return nodes.filtered(f"%{name}", given, self._site, named)

    def _bindings(self, words: Sequence[str]) -> list[nodes.Assign]:
        pairs = [each.groups() for each in map(_KEYWORD.fullmatch, words) if each]
        inner = range(1, len(words) - 1)
        pairs += ((words[at + 1], words[at - 1]) for at in inner if words[at] == "as")
        return [nodes.Assign(self._variable(name), self._expression(v)) for name, v in pairs]

    def _test(self, words: Sequence[str]) -> ast.expr:
        for word, operator in (("or", ast.Or), ("and", ast.And)):
            if word in words:
                at = words.index(word)
                sides = [self._test(words[:at]), self._test(words[at + 1 :])]
                return self._placed(ast.BoolOp(operator(), sides))
        match words:
            case ["not", *rest]:
                return self._placed(ast.UnaryOp(ast.Not(), self._test(rest)))
            case [only]:
                return self._expression(only)
            case [left, *middle, right] if comparison := _COMPARISONS.get(" ".join(middle)):
                sides = [self._expression(left), self._expression(right)]
                return self._placed(ast.Compare(sides[0], [comparison()], sides[1:]))
        return nodes.unknown(self._site)

    def _expression(self, text: str) -> ast.expr:
        value: ast.expr = nodes.unknown(self._site)
        for part in _EXPRESSION.finditer(text):
            operands = [self._operand(part["operand"])] if part["operand"] else []
            if part["filter"]:
                value = nodes.filtered(part["filter"], [value, *operands], self._site)
            elif operands:
                [value] = operands
        return value

    def _operand(self, text: str) -> ast.expr:
        if text[-1] in "\"')":
            return self._placed(ast.Constant(text.removeprefix("_(").removesuffix(")")[1:-1]))
        if text in _CONSTANTS or re.fullmatch(r"[-+]?\d{1,9}", text):
            return self._placed(ast.Constant(_CONSTANTS[text] if text.isalpha() else int(text)))
        if text == "block.super":
            return self._placed(ast.Call(self._variable(nodes.INHERITED), [], []))
        first, *steps = text.split(".")
        value: ast.expr = self._variable(first)
        for step in steps:
            index = self._operand(step) if step.isdecimal() else None
            value = ast.Subscript(value, index) if index else ast.Attribute(value, step)
            self._placed(value)
        return value

    def _variable(self, name: str) -> ast.expr:
        return nodes.variable(name, self._site)

    def _placed(self, node: ast.expr) -> ast.expr:
        return placed(node, self._site)
