"""A page: a template put together with all that it uses, and cut down to what can do harm.

An escaped output between tags or in a plain attribute is harmless whatever it is given, and most
are such. So a page is worked out once, without values, and little is left to interpret.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from wellform.embedded import html
from wellform.embedded.context import Slot
from wellform.embedded.text import HOLE
from wellform.python.analyzers.flow.templates import filters, loading, nodes
from wellform.python.analyzers.flow.templates.engines import Engine
from wellform.python.analyzers.flow.templates.extensions import Extension, extensions
from wellform.python.analyzers.flow.templates.loading import Template
from wellform.python.analyzers.flow.templates.nodes import Filter, Node, TemplateError
from wellform.python.semantics.calls import dotted, string
from wellform.python.semantics.index.codebase import Codebase

_MOST_NODES = 50_000
_DEEPEST = 24
_MOST_VERSIONS = 4
_LONGEST_AFTER = 40
_MARKUP = re.compile(r"</\w+>|<(?:br|hr|img|input|meta)\b")
_PAGES = (".html", ".htm", ".xhtml", ".svg")
_PATHS = ("url_for", "url", "static")
"""Functions that give a path on the application's own host."""
_OF_A_TRANSLATION = ("_", "gettext", "ngettext")


class Page(NamedTuple):
    body: Sequence[Node]
    """Only `Sink`, `Assign`, `If` and `Scope`."""
    names: frozenset[str]
    """The variables that those use."""
    is_html: bool
    is_whole: bool
    """Every template that it names was found and read."""
    broken: tuple[tuple[Path, str], ...]
    """The templates that cannot be parsed, each with the reason."""


def page(
    codebase: Codebase,
    home: Path,
    template: Template,
    engine: Engine,
    named: tuple[tuple[str, str], ...],
) -> Page:
    """`home` is the view's file. `named` has the variables that hold the name of a template."""

    def build() -> Page:
        is_html = template.unit.path.suffix in _PAGES or bool(_MARKUP.search(template.unit.text))
        builder, names = _Builder(codebase, home, engine, dict(named), is_html), set[str]()
        place = _Place(template, engine.escaping.holds_for(template.name), {})
        body = _sliced(builder.template(place), names)
        return Page(body, frozenset(names), is_html, builder.is_whole, (*builder.broken.items(),))

    return codebase.remembered(home, (Page, home, template, engine, named), build)


class _Place(NamedTuple):
    """What decides the meaning of a statement."""

    template: Template
    escapes: bool
    macros: dict[str, "_Body"]
    blocks: Mapping[str, Sequence["_Body"]] = {}
    """The versions of each, from the last child up."""
    inherited: Sequence["_Body"] = ()
    """The versions of the block in hand that it replaces."""
    caller: "_Body | None" = None


class _Body(NamedTuple):
    nodes: Sequence[Node]
    place: _Place
    parameters: Sequence[tuple[str, ast.expr]] = ()


class _Builder:
    def __init__(
        self, codebase: Codebase, home: Path, engine: Engine, named: dict[str, str], is_html: bool
    ) -> None:
        self._codebase, self._home, self._engine = codebase, home, engine
        self._named, self._is_html = named, is_html
        self.is_whole, self.broken = True, dict[Path, str]()
        self._befores: tuple[str, ...] = ("",)
        """What the page so far may have left open, on each path through it."""
        self._marked = set[str]()
        """The variables that may hold data which is marked as safe."""
        self._imported: dict[Template, dict[str, _Body]] = {}
        self._active: list[Sequence[Node]] = []
        self._count = 0

    def template(self, place: _Place) -> list[Node]:
        """Outside its blocks, a child only defines things."""
        start, blocks, chain = list[Node](), dict[str, list[_Body]](), list[Path]()
        while True:
            body = self._parsed(place.template)
            chain.append(place.template.unit.path)
            for each in _within(body):
                if isinstance(each, nodes.Block):
                    blocks.setdefault(each.name, []).append(_Body(each.body, place))
            place = place._replace(blocks=blocks)
            extends = next((n for n in _within(body) if isinstance(n, nodes.Extends)), None)
            if extends is None:
                return start + self._call(body, place)
            defining = (nodes.Assign, nodes.Macro, nodes.Import)
            start += self._block([each for each in body if isinstance(each, defining)], place)
            if (parent := self._other(extends.template, place, chain)) is None:
                return start + self._without_parent(place)
            place = parent

    def _without_parent(self, place: _Place) -> list[Node]:
        """Each block that is in no other is taken to stand between tags."""
        bodies = (each.nodes for versions in place.blocks.values() for each in versions)
        inner = {n.name for body in bodies for n in _within(body) if isinstance(n, nodes.Block)}
        outer = (nodes.Block(name, ()) for name in place.blocks if name not in inner)
        return self._block([nodes.Capture([each]) for each in outer], place)

    def _parsed(self, template: Template) -> Sequence[Node]:
        try:
            return loading.parsed(self._codebase, template, self._engine)
        except TemplateError as error:
            self.is_whole, self.broken[template.unit.path] = False, str(error)
            return ()

    def _other(self, name: ast.expr, place: _Place, besides: Sequence[Path] = ()) -> _Place | None:
        """The place at the top of the template that an expression names. Of several, the first."""
        names = (string(each) or self._named.get(dotted(each)) for each in ast.walk(name))
        near = place.template.unit.path
        found = (loading.find(self._codebase, near, each, besides) for each in names if each)
        if (template := next(filter(None, found), None)) is None:
            self.is_whole = False
            return None
        escapes = self._engine.escaping.holds_for(template.name)
        return self._from(place, _Place(template, escapes, place.macros))

    def _from(self, outer: _Place, inner: _Place) -> _Place:
        """Django's `autoescape` also holds for the blocks and the templates that it encloses."""
        is_django = loading.is_django(inner.template, self._engine)
        return inner._replace(escapes=outer.escapes) if is_django else inner

    def _call(self, body: Sequence[Node], place: _Place) -> list[Node]:
        """A macro or a template that uses itself is read twice."""
        if sum(each is body for each in self._active) > 1:
            return []
        if len(self._active) > _DEEPEST or self._count > _MOST_NODES:
            self.is_whole, self.broken[place.template.unit.path] = False, "it uses too many others"
            return []
        self._active.append(body)
        result = self._block(body, place)
        self._active.pop()
        return result

    def _block(self, body: Sequence[Node], place: _Place) -> list[Node]:
        self._count += len(body)
        result: list[Node] = []
        for at, node in enumerate(body):
            if type(node) is nodes.Data:
                self._write(node.text)
            elif type(node) is nodes.Output:
                following = body[at + 1] if at + 1 < len(body) else None
                after = following.text if isinstance(following, nodes.Data) else ""
                result += self._output(node, after[:_LONGEST_AFTER], place)
            else:
                result += self._statement(node, place)
        return result

    def _statement(self, node: Node, place: _Place) -> Sequence[Node]:
        match node:
            case nodes.If(test, body, orelse):
                start, body = self._befores, self._block(body, place)
                first, self._befores = self._befores, start
                orelse = self._block(orelse, place)
                self._befores = _distinct(first + self._befores)
                return [nodes.If(test, body, orelse)] if body or orelse else []
            case nodes.Scope(bindings, body):
                self._bind(bindings)
                body = self._block(body, place)
                return [node._replace(body=body)] if body else []
            case nodes.Assign():
                self._bind([node])
                return [node]
            case nodes.Capture(body):
                start, self._befores = self._befores, ("",)
                body, self._befores = self._block(body, place), start
                return body
            case nodes.Autoescape(is_on, body):
                return self._block(body, place._replace(escapes=is_on))
            case nodes.Block(name, body):
                return self._version(place.blocks.get(name) or [_Body(body, place)], place)
            case nodes.Include(name) if included := self._other(name, place):
                return self.template(included._replace(macros=dict(place.macros)))
            case nodes.Macro(name, parameters, body):
                place.macros[name] = _Body(body, place, parameters)
            case nodes.Import(name, names) if module := self._other(name, place):
                for own, macro in self._macros(module).items():
                    aliases = (
                        new if old else f"{new}.{own}" for old, new in names if old in (own, "")
                    )
                    place.macros.update(dict.fromkeys(aliases, macro))
        return []

    def _version(self, versions: Sequence[_Body], place: _Place) -> list[Node]:
        own = self._from(place, versions[0].place)
        own = own._replace(blocks=place.blocks, inherited=versions[1:])
        return [nodes.Scope([], self._call(versions[0].nodes, own))]

    def _macros(self, module: _Place) -> dict[str, _Body]:
        if module.template not in self._imported:
            place = module._replace(macros=self._imported.setdefault(module.template, {}))
            body = self._parsed(module.template)
            self._block([n for n in body if isinstance(n, nodes.Macro | nodes.Import)], place)
        return dict(self._imported[module.template])

    def _output(self, node: nodes.Output, after: str, place: _Place) -> list[Node]:
        value, parts = node.value, _parts(node.value)
        inlined = (self._inlined(each, node.caller, place) for each in parts.calls)
        if bodies := [each for each in inlined if each is not None]:
            return [each for body in bodies for each in body]
        result: list[Node] = []
        if isinstance(value, Filter) and (tag := self._extension(value)) and tag.template:
            included = nodes.Include(ast.Constant(tag.template))
            self._marked.update(re.findall(r"\w+", tag.function.unit.text) if parts.marks else ())
            return self._block([nodes.Scope([], [included], True, value)], place)
        if type(value) is ast.Call and dotted(value.func).rpartition(".")[2] in _PATHS:
            self._write("/")
        elif parts.names:
            slots = tuple(Slot(each, after) for each in self._befores)
            is_guarded = self._is_html and place.escapes and all(map(_is_escapable, slots))
            if not is_guarded or self._may_be_marked(value):
                result.append(nodes.Sink(value, slots, place.escapes))
        self._write(HOLE)
        return result + self._block(node.caller, place)

    def _inlined(self, call: ast.Call, caller: Sequence[Node], place: _Place) -> list[Node] | None:
        """What a call of a macro or a block gives. None if it is no such call."""
        name = dotted(call.func)
        if name == nodes.INHERITED:
            return self._version(place.inherited, place) if place.inherited else []
        if name.startswith("self."):
            return self._block([nodes.Block(name.removeprefix("self."), ())], place)
        if (macro := place.caller if name == "caller" else place.macros.get(name)) is None:
            return None
        given = dict(zip((name for name, _ in macro.parameters), call.args, strict=False))
        given |= {each.arg: each.value for each in call.keywords if each.arg}
        site = nodes.site_of(call)
        self._bind(
            bindings := [
                nodes.Assign(nodes.variable(name, site), given.get(name, default))
                for name, default in macro.parameters
            ]
        )
        inner = macro.place._replace(caller=_Body(caller, place)) if caller else macro.place
        body = self._call(macro.nodes, inner)
        return [nodes.Scope(bindings, body)] if body else []

    def _write(self, text: str) -> None:
        if self._is_html:
            self._befores = tuple(_continued(each, text) for each in self._befores)

    def _bind(self, bindings: Iterable[nodes.Assign]) -> None:
        for target, value in bindings:
            self._marked.update(_parts(target).names if self._may_be_marked(value) else ())

    def _may_be_marked(self, value: ast.expr) -> bool:
        """The project's own filters and functions may mark it, or do worse."""
        parts = _parts(value)
        is_marked = parts.marks or not self._marked.isdisjoint(parts.names)
        return is_marked or any(map(self._extension, parts.foreign))

    def _extension(self, call: ast.Call) -> Extension | None:
        return self._extensions.get(extension_name(call)) if call in _parts(call).foreign else None

    @cached_property
    def _extensions(self) -> dict[str, Extension]:
        return extensions(self._codebase, self._home)


def extension_name(call: ast.Call) -> str:
    return call.func.id if isinstance(call, Filter) else f"%{dotted(call.func)}"


class _Parts(NamedTuple):
    names: frozenset[str]
    """The variables in an expression."""
    calls: tuple[ast.Call, ...]
    foreign: tuple[ast.Call, ...]
    """Its filters and calls that are not built in."""
    marks: bool


def _parts(value: ast.expr) -> _Parts:
    if (known := vars(value).get("parts")) is None:
        every = list(ast.walk(value))
        used = [each for each in every if isinstance(each, Filter)]
        calls = tuple(each for each in every if type(each) is ast.Call)
        names = {each for each in every if type(each) is ast.Name} - {each.func for each in used}
        foreign = [each for each in used if each.func.id not in filters.behaviours()]
        known = vars(value)["parts"] = _Parts(
            frozenset(each.id for each in names).difference(_OF_A_TRANSLATION)
            | {each.func.id for each in foreign},
            calls,
            (*foreign, *(each for each in calls if type(each.func) is ast.Name)),
            any(filters.may_mark(each.func.id) for each in used),
        )
    assert isinstance(known, _Parts)
    return known


def _within(body: Sequence[Node]) -> Iterator[Node]:
    for node in body:
        if type(node) is not nodes.Data and type(node) is not nodes.Output:
            yield node
            yield from _within([*getattr(node, "body", ()), *getattr(node, "orelse", ())])


@lru_cache(maxsize=8192)
def _continued(before: str, text: str) -> str:
    return html.left_open(before + text)


@lru_cache(maxsize=4096)
def _is_escapable(slot: Slot) -> bool:
    attack = html.context(slot).attack(html.escaped())
    return not (attack and attack.is_known)


@lru_cache(maxsize=4096)
def _distinct(befores: tuple[str, ...]) -> tuple[str, ...]:
    """The first for each context."""
    kept = {html.context(Slot(each)): each for each in reversed(befores)}
    return tuple(dict.fromkeys(e for e in befores if e in kept.values()))[:_MOST_VERSIONS]


def _sliced(body: Sequence[Node], needed: set[str]) -> list[Node]:
    """The sinks, and what they depend on. Their variables are added to `needed`."""
    kept: list[Node] = []
    for node in reversed(body):
        used: list[ast.expr | None]
        match node:
            case nodes.Sink(value):
                used = [value]
            case nodes.Assign(target, value) if needed & _parts(target).names:
                used = [value]
            case nodes.If(test, first, second):
                node = nodes.If(test, _sliced(first, needed), _sliced(second, needed))
                used = [test] if node.body or node.orelse else []
            case nodes.Scope(bindings, inner, is_isolated, context):
                own = set[str]()
                if not (inner := _sliced(inner, own)):
                    continue
                bindings = [each for each in bindings if own & _parts(each.target).names]
                own.difference_update(*(_parts(each.target).names for each in bindings))
                needed.update(() if is_isolated else own)
                node = node._replace(bindings=bindings, body=inner)
                used = [context, *(each.value for each in bindings)]
            case _:
                continue
        needed.update(*(_parts(each).names for each in used if each))
        kept += [node] if used else []
    return kept[::-1]
