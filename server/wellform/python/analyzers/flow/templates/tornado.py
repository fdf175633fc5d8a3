"""A parser for Tornado's template language, whose expressions are Python's."""

import ast
import re
from collections.abc import Callable, Iterator

from wellform.python.analyzers.flow.templates import nodes
from wellform.python.analyzers.flow.templates.nodes import Node, TemplateError
from wellform.python.semantics.index.units import Location

_TAG = re.compile(
    r"(?s)\{%(?!!)\s*(?P<name>\w+)(?P<rest>.*?)%\}|\{\{(?![!{])(?P<output>.*?)\}\}|\{#(?!!).*?#\}"
)
_BRANCHES = ("elif", "else", "except", "finally")
_FILTERS = {"escape": "e", "xhtml_escape": "e", "url_escape": "urlencode", "json_encode": "tojson"}
_SIMPLE = ast.Name | ast.Constant | ast.Attribute | ast.Subscript | ast.Call | ast.Tuple | ast.List
_COMBINED = ast.BinOp | ast.BoolOp | ast.IfExp | ast.Compare | ast.UnaryOp


def parse(source: str, locate: Callable[[int, int], Location]) -> list[Node]:
    """`autoescape` holds for the whole of its file, and for no other."""
    return _Parser(source, locate).block(is_closed=False)


class _Parser(ast.NodeTransformer):
    def __init__(self, source: str, locate: Callable[[int, int], Location]) -> None:
        self._source, self._locate = source, locate
        self._tags, self._done, self._site = _TAG.finditer(source), 0, locate(0, 0)
        self._escapes = not re.search(r"\{%\s*autoescape\s+None\b", source)
        self._last = "end"

    def block(self, *, is_closed: bool = True) -> list[Node]:
        body: list[Node] = []
        for tag in self._tags:
            body.append(nodes.Data(self._source[self._done : tag.start()]))
            self._done, self._site = tag.end(), self._locate(*tag.span())
            if tag["name"] in ("end", *_BRANCHES):
                self._last = tag["name"]
                return body
            if tag["output"]:
                body.append(self._output(tag["output"], escapes=self._escapes))
            elif tag["name"]:
                body += self._statement(tag["name"], tag["rest"].strip())
        if is_closed:
            raise TemplateError("`end` is missing")
        return [*body, nodes.Data(self._source[self._done :])]

    def visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, ast.expr):
            return self.generic_visit(node)
        if not isinstance(node, _SIMPLE | _COMBINED | ast.JoinedStr | ast.FormattedValue):
            return nodes.unknown(self._site)
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name(name), given) if name in _FILTERS:
                return nodes.filtered(_FILTERS[name], given, self._site)
        return nodes.placed(node, self._site)

    def _statement(self, name: str, rest: str) -> Iterator[Node]:
        match name:
            case "raw":
                yield self._output(rest, escapes=False)
            case "if":
                yield nodes.If(self._expression(rest), self.block(), self._branches())
            case "for":
                target, over = map(self._expression, rest.partition(" in ")[::2])
                yield nodes.loop(target, over, self.block(), self._branches())
            case "while" | "try":
                yield nodes.If(None, self.block(), self._branches())
            case "apply":
                yield from nodes.with_filter(_FILTERS.get(rest, rest), self.block())
            case "block":
                yield nodes.Block(rest, self.block())
            case "set":
                yield nodes.Assign(*map(self._expression, rest.partition("=")[::2]))
            case "extends" | "include":
                template = nodes.placed(ast.Constant(rest.strip("\"'")), self._site)
                yield nodes.Extends(template) if name == "extends" else nodes.Include(template)

    def _branches(self) -> list[Node]:
        return [] if self._last == "end" else [nodes.If(None, self.block(), self._branches())]

    def _output(self, code: str, *, escapes: bool) -> Node:
        value = self._expression(code)
        return nodes.Output(value if escapes else nodes.filtered("safe", [value], self._site))

    def _expression(self, code: str) -> ast.expr:
        try:
            parsed = self.visit(ast.parse(f"({code.strip()})", mode="eval").body)
        except SyntaxError:
            return nodes.unknown(self._site)
        assert isinstance(parsed, ast.expr)
        return parsed
