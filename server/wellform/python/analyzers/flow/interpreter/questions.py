"""Answering each kind of question about the code."""

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.state import State
from wellform.python.analyzers.flow.domain.values import (
    NOTHING,
    UNKNOWN,
    Origin,
    Value,
    join,
    join_all,
)
from wellform.python.analyzers.flow.interpreter import (
    attributes,
    calls,
    control,
    invocations,
    names,
)
from wellform.python.analyzers.flow.interpreter.expressions import EXPRESSIONS, other
from wellform.python.analyzers.flow.interpreter.frame import Frame
from wellform.python.analyzers.flow.summaries import (
    Body,
    Global,
    Invocation,
    Lineage,
    Member,
    Question,
    Solver,
    Summary,
    Written,
)
from wellform.python.analyzers.flow.table import Library
from wellform.python.semantics.index.symbols import ClassSymbol, FunctionSymbol
from wellform.python.semantics.index.units import BODY, Unit, qualified


class Interpreter(Frame):
    def evaluate(self, node: ast.expr) -> Value:
        value = (EXPRESSIONS.get(type(node)) or other)(self, node)
        # Data that is read again is as safe as a guard has shown it to be.
        return self.state.guarded(value) if value.taints and not value.parts else value

    def invoke(self, callee: Value, call: Call) -> Value:
        return calls.invoke(self, callee, call)

    def attribute(self, owner: Value, name: str, node: ast.AST) -> Value:
        return attributes.read(self, owner, name, node)

    def fields(self, owner: Value) -> dict[str, Value]:
        return attributes.fields(self, owner)

    def dispatch(self, callee: Value, decorator: Call) -> Value:
        return invocations.dispatch(self, callee, decorator)


def answer(solver: Solver, library: Library, question: Question) -> Summary:
    if isinstance(question, Invocation):
        frame = Interpreter(solver, library, question.function.unit, is_shallow=question.is_shallow)
        return invocations.summarize(frame, question)
    nothing = Unit.of(question.path, "", "pass")
    frame = Interpreter(solver, library, nothing, is_shallow=not isinstance(question, Body))
    match question:
        case Body(path, owner):
            for unit in solver.codebase.units(path, qualified(owner, BODY)):
                _run(frame, unit)
            hits = tuple(frame.hits.values())
            return Summary(hits=hits, proofs=frame.proofs, closures=invocations.closures(frame))
        case Global(_, name):
            return Summary(_global(frame, name))
        case Member():
            return Summary(_member(frame, question))
        case Written():
            return Summary(containers.as_setting(join_all(_written(frame, question))))
        case Lineage(of):
            return Summary(Value(origins=_lineage(frame, of)))


def _run(frame: Frame, unit: Unit) -> None:
    """What follows a call of `exit` at the top level still counts, as it may be imported."""
    frame.enter(unit)
    before = frame.state.variables
    control.run(frame, [frame.tree.node])
    if frame.state.is_dead:
        frame.state = State(before, {})


def _bound(frame: Frame, units: Sequence[Unit], name: str) -> Value:
    """Anything that the name is bound to at some time, since functions may run in between."""
    frame.wanted, frame.state, values = name, State({}, {}), []
    for unit in units:
        if unit.is_class:
            values.append(
                Value(origins=(ClassSymbol(unit.path, qualified(unit.owner, unit.name)),))
            )
        elif not unit.name:
            _run(frame, unit)
            values.append(frame.state.variables.get(name, NOTHING))
            continue
        elif role := invocations.role_of(unit):
            values.append(Value(origins=(FunctionSymbol(unit, None, role),)))
        frame.state.variables.update({name: values[-1]} if values else {})
    value = join_all(values)
    # Only by convention does a list or a dict keep what it was made with.
    is_fixed = name.isupper() and value.parts and value.parts.known
    return value if is_fixed else containers.escaped(value)


def _global(frame: Frame, name: str) -> Value:
    units = frame.codebase.units
    if name.startswith("*"):
        return _bound(frame, units(frame.path, "*"), name)
    value = _bound(frame, units(frame.path, name), name)
    writers = units(frame.path, f"{name}=")
    if value is NOTHING or any(value.parts or "global" in each.text for each in writers):
        value = join(containers.escaped(value), UNKNOWN)
    return containers.as_setting(value)


def _member(frame: Frame, question: Member) -> Value:
    units, name, found = frame.codebase.units, question.name, NOTHING
    classes = _classes(frame, question.path, question.owner)[question.is_inherited_only :]
    for each in classes:
        if own := units(each.path, qualified(each.name, name)):
            found = _bound(frame, own, name)
            break
    is_stored = any(units(each.path, qualified(each.name, f"{name}=")) for each in classes)
    if found is NOTHING and not is_stored:
        return NOTHING
    if is_stored or (not name.isupper() and not found.origins):  # other code may set it too
        found = join(containers.escaped(found), UNKNOWN)
    return containers.as_setting(found)


def _written(frame: Frame, question: Written) -> Iterator[Value]:
    path, name = question.path, question.name
    for of in _classes(frame, path, question.owner) if question.owner else [ClassSymbol(path, "")]:
        for writer in frame.codebase.units(of.path, qualified(of.name, f"{name}:=")):
            variables = frame.ask(Invocation(FunctionSymbol(writer), is_shallow=True)).variables
            if question.owner:
                value = containers.attribute(variables[0][1], name) if variables else None
            else:
                value = dict(variables).get(name)
            yield containers.escaped(value or UNKNOWN)


def _classes(frame: Frame, path: Path, name: str) -> list[ClassSymbol]:
    return [
        each
        for each in names.lineage(frame, ClassSymbol(path, name))
        if isinstance(each, ClassSymbol)
    ]


def _lineage(frame: Frame, of: ClassSymbol) -> tuple[Origin, ...]:
    """A base that several share comes after them all, as in Python's own order."""
    order: list[Origin] = [of]
    for unit in (each for each in frame.codebase.units(of.path, of.name) if each.is_class):
        frame.enter(unit)
        header = frame.tree.node
        assert isinstance(header, ast.ClassDef)
        for base in header.bases:
            base = base.value if isinstance(base, ast.Subscript) else base
            for origin in frame.evaluate(base).origins:
                if isinstance(origin, str):
                    order.append(origin)
                elif isinstance(origin, ClassSymbol) and origin != of:
                    order += names.lineage(frame, origin)
    return tuple(reversed(dict.fromkeys(reversed(order))))
