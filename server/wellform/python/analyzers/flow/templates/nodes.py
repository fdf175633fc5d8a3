"""The statements that both template languages are parsed into. Expressions are Python's."""

import ast
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from wellform.embedded.context import Slot
from wellform.python.semantics.index.units import Location

_Expression = TypeVar("_Expression", bound=ast.expr)

ELEMENT = "<element>"
"""The filter that gives what a loop is at."""
INHERITED = "super"
"""The function that gives the block which this one replaces."""


class Filter(ast.Call):
    """`value|name(arguments)`, with the value as the first argument. Also a Django tag."""

    func: ast.Name


class Data(NamedTuple):
    text: str


class Output(NamedTuple):
    value: ast.expr
    caller: Sequence["Node"] = ()
    """The body that a `call` block hands to its macro."""


class Assign(NamedTuple):
    target: ast.expr
    value: ast.expr


class If(NamedTuple):
    test: ast.expr | None
    """None where either branch may run, as with a loop's body and its `else`."""
    body: Sequence["Node"]
    orelse: Sequence["Node"] = ()


class Scope(NamedTuple):
    bindings: Sequence[Assign]
    body: Sequence["Node"]
    is_isolated: bool = False
    """It sees no other variables."""
    context: ast.expr | None = None
    """A dict of further variables, as an inclusion tag returns."""


class Capture(NamedTuple):
    """Its output goes into a variable, and not into the page."""

    body: Sequence["Node"]


class Autoescape(NamedTuple):
    is_on: bool
    body: Sequence["Node"]


class Block(NamedTuple):
    name: str
    body: Sequence["Node"]


class Extends(NamedTuple):
    template: ast.expr


class Include(NamedTuple):
    template: ast.expr


class Macro(NamedTuple):
    name: str
    parameters: Sequence[tuple[str, ast.expr]]
    """Each with its default."""
    body: Sequence["Node"]


class Import(NamedTuple):
    template: ast.expr
    names: Sequence[tuple[str, str]]
    """Each macro with the name that it gets. An empty one stands for the whole template."""


class Sink(NamedTuple):
    """An output at its place in a page."""

    value: ast.expr
    slots: tuple[Slot, ...]
    escapes: bool


_Composition = Block | Extends | Include | Macro | Import
Node = Data | Output | Assign | If | Scope | Capture | Autoescape | Sink | _Composition


class TemplateError(Exception):
    """The template cannot be parsed."""


def placed(node: _Expression, site: Location) -> _Expression:
    """An expression has the place of the tag that it is in."""
    vars(node)["site"] = site
    return node


def site_of(node: ast.AST) -> Location:
    site: Location = vars(node)["site"]
    return site


def variable(name: str, site: Location) -> ast.Name:
    return placed(ast.Name(name, ast.Load()), site)


def unknown(site: Location) -> ast.Name:
    return variable("<unknown>", site)


def filtered(
    name: str, arguments: Sequence[ast.expr], site: Location, keywords: Sequence[ast.keyword] = ()
) -> Filter:
    return placed(Filter(variable(name, site), [*arguments], [*keywords]), site)


def loop(target: ast.expr, over: ast.expr, body: Sequence[Node], orelse: Sequence[Node]) -> If:
    element = filtered(ELEMENT, [over], site_of(over))
    return If(None, [Scope([Assign(target, element)], body)], orelse)


def with_filter(name: str, body: Sequence[Node]) -> list[Node]:
    """The statements, with a filter on each output."""

    def changed(node: Node) -> Node:
        match node:
            case Output(value):
                return node._replace(value=filtered(name, [value], site_of(value)))
            case If(test, body, orelse):
                return If(test, with_filter(name, body), with_filter(name, orelse))
            case Scope(body=body):
                return node._replace(body=with_filter(name, body))
        return node

    return list(map(changed, body))
