"""Views that do not render their template themselves: Django's classes, and decorated functions."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.values import LOST, UNKNOWN, Records, Value, constant
from wellform.python.analyzers.flow.interpreter import names
from wellform.python.analyzers.flow.interpreter.frame import Frame
from wellform.python.analyzers.flow.interpreter.questions import Interpreter
from wellform.python.analyzers.flow.library import Library
from wellform.python.analyzers.flow.summaries import (
    Invocation,
    Question,
    Solver,
    Summary,
    TemplateQuestion,
)
from wellform.python.analyzers.flow.templates import engines, loading
from wellform.python.analyzers.flow.templates.rendering import render
from wellform.python.files.conventions import is_template_name
from wellform.python.semantics.calls import last_name, string
from wellform.python.semantics.index.codebase import Codebase
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.index.symbols import ClassSymbol, Instance
from wellform.python.semantics.index.units import Unit, qualified

_SETTINGS = ("template_name", "get_context_data", "model", "queryset")
"""A class-based view is reported at the first of these that it has."""
_SUFFIXES = {"Detail": "detail", "List": "list", "Update": "form", "Delete": "confirm_delete"}
_DECORATED = re.compile(r"""^\s*@[\w.]+\([^)]*\.(?:html?|jinja2?|j2)["']""", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class ClassView(TemplateQuestion):
    """What Django does with a class's `template_name` and its context."""

    unit: Unit

    def answer(self, solver: Solver, library: Library, *, is_coarse: bool) -> Summary:
        frame = Interpreter(solver, library, self.unit, is_shallow=False, is_coarse=is_coarse)
        view, statement = ClassSymbol(self.path, self.unit.owner), frame.tree.node
        parameters = statement.args.args if isinstance(statement, ast.FunctionDef) else []
        node = parameters[0] if parameters else statement
        name = template_name(frame, view)
        if template := loading.find(frame.codebase, self.path, name):
            own = Value(origins=(Instance(view),), identity=frame.new_identity(node))
            render(frame, node, template, engines.DJANGO, _context(frame, own, view, node))
        return Summary(hits=tuple(frame.hits.values()))


@dataclass(frozen=True, slots=True)
class DecoratedView(TemplateQuestion):
    """What a decorator that names a template does with the dict that its function returns."""

    function: Invocation

    def answer(self, solver: Solver, library: Library, *, is_coarse: bool) -> Summary:
        symbol = self.function.function
        frame = Interpreter(solver, library, symbol.unit, is_shallow=False, is_coarse=is_coarse)
        imports = frame.codebase.imports(self.path)
        known = (engines.AIOHTTP, engines.DJANGO, engines.FLASK)
        engine = next((each for each in known if each.framework in imports), engines.JINJA)
        for decorator in getattr(frame.tree.function(symbol.position), "decorator_list", ()):
            written = filter(None, map(string, _arguments(decorator)))
            for name in (each for each in written if is_template_name(each) and each[0] != "/"):
                context = frame.ask(self.function).result
                if context.parts and (template := loading.find(frame.codebase, self.path, name)):
                    render(frame, decorator, template, engine, context)
        return Summary(hits=tuple(frame.hits.values()))


def class_views(codebase: Codebase) -> Iterator[ClassView]:
    index = codebase.index(path := codebase.path)
    for header in (each for each in index.lines if each.is_class):
        view = ClassSymbol(path, qualified(header.owner, header.name))
        own = (unit for name in _SETTINGS for unit in index.units.get(f"{view.name}.{name}", ()))
        if (unit := next(own, None)) and _library_views(codebase, view):
            yield ClassView(path, unit)


def decorated_view(entry: Question) -> Iterator[DecoratedView]:
    if isinstance(entry, Invocation) and _DECORATED.search(entry.function.unit.text):
        yield DecoratedView(entry.path, entry)


def template_name(frame: Frame, view: ClassSymbol) -> str:
    """A view of a model that names no template has one by convention."""
    if name := setting(frame, view, "template_name"):
        return name
    kinds = (each.removesuffix("View") for each in _library_views(frame.codebase, view))
    suffix = next(filter(None, map(_SUFFIXES.get, kinds)), None)
    model = _model(frame, view) if suffix else None
    return f"{model.name.lower()}_{suffix}.html" if model else ""


def setting(frame: Frame, view: ClassSymbol, name: str) -> str:
    """The string that a class or a base assigns. The interpreter allows for any other too."""
    for each in Index(frame.codebase).classes(view):
        for unit in frame.codebase.units(each.path, qualified(each.name, name)):
            return (
                string(getattr(frame.codebase.tree(unit).node, "value", None) or ast.Pass()) or ""
            )
    return ""


def _library_views(codebase: Codebase, view: ClassSymbol) -> list[str]:
    bases = (each for each in Index(codebase).lineage(view) if isinstance(each, str))
    return [each.rpartition(".")[2] for each in bases if re.match(r"django\..*View$", each)]


def _model(frame: Frame, view: ClassSymbol) -> ClassSymbol | None:
    for name in ("model", "queryset"):
        for origin in (names.member(frame, view, name) or UNKNOWN).origins:
            if isinstance(model := getattr(origin, "of", origin), ClassSymbol):
                return model
    return None


def _context(frame: Frame, own: Value, view: ClassSymbol, node: ast.AST) -> Value:
    given: dict[str, Value] = {"view": own}
    if model := _model(frame, view):
        one, many = Value(origins=(Instance(model),)), Value(origins=(Records(model), LOST))
        name, is_list = model.name.lower(), "ListView" in _library_views(frame.codebase, view)
        listed = ("object_list", "page_obj", f"{name}_list") if is_list else ("object", name)
        own_name = setting(frame, view, "context_object_name")
        given |= dict.fromkeys((*listed, own_name), many if is_list else one)
    context = containers.mapping((constant(name), value) for name, value in given.items())
    extra = names.member(frame, view, "extra_context")
    method = names.member(frame, view, "get_context_data")
    for more in filter(None, [extra, method and frame.invoke(method, Call(frame, node, own))]):
        known = more.parts.known if more.parts else ()
        context = containers.with_entries(context, [(constant(key), each) for key, each in known])
    return context


def _arguments(decorator: ast.expr) -> list[ast.expr]:
    if not isinstance(decorator, ast.Call) or last_name(decorator.func) == "route":
        return []
    return [*decorator.args, *(each.value for each in decorator.keywords)]
