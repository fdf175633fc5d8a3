"""Running a function's body, for its summary."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.state import State, join_states
from wellform.python.analyzers.flow.domain.values import (
    HARMLESS,
    NONE,
    UNKNOWN,
    Value,
    join,
    join_all,
    mixed,
)
from wellform.python.analyzers.flow.interpreter import (
    annotations,
    attributes,
    control,
    expressions,
    functions,
)
from wellform.python.analyzers.flow.interpreter.frame import Frame
from wellform.python.analyzers.flow.signature import Parameter, Signature
from wellform.python.analyzers.flow.summaries import IN_PROGRESS, Invocation, Summary, Variables
from wellform.python.semantics.calls import decorators, defaults, last_name
from wellform.python.semantics.index.symbols import (
    ClassSymbol,
    FunctionKind,
    FunctionSymbol,
    Instance,
    role_of,
)
from wellform.python.semantics.registrations import Route
from wellform.python.semantics.scopes import Function


def summarize(frame: Frame, invocation: Invocation) -> Summary:
    definition = frame.tree.function(invocation.function.position)
    if frame.unit.owner and not isinstance(definition, ast.Lambda) and _is_abstract(definition):
        return IN_PROGRESS
    frame.allow_for(definition)
    frame.in_function, frame.depth = True, invocation.depth
    start, respond = _first_state(frame, definition, invocation)
    frame.state = State(start.copy(), {})
    if isinstance(definition, ast.Lambda):
        last = frame.evaluate(definition.body)
    else:
        control.run(frame, definition.body)
        last = NONE
    exits = frame.returns
    if not frame.state.is_dead:
        exits.append((definition, last, frame.state))
    if respond:
        for node, value, state in exits:
            frame.state = state
            respond(Call(frame, node, None, [value]))
    result = join_all(_with_checks(value, state) for _, value, state in exits)
    if frame.yielded:
        result = _generated(frame, definition)
    frame.state = end = join_states(state for _, _, state in exits)
    return Summary(
        containers.trimmed(result),
        returns=bool(exits or frame.yielded),
        variables=tuple((n, containers.trimmed(v)) for n, v in _outliving(frame, start, end)),
        checks=() if frame.yielded else end.checks,
        raised=mixed(frame.raised) if frame.raised else None,
        hits=tuple(frame.hits.values()),
        proofs=tuple(frame.proofs.items()) if invocation.is_generic else (),
        closures=closures(frame) if invocation.is_generic else (),
        cost=frame.steps + frame.steps_of_calls,
    )


def closures(frame: Frame) -> tuple[Invocation, ...]:
    for function in [*frame.closures]:
        expressions.recaptured(frame, function)
    return tuple(Invocation(each, _captured(value)) for each, value in frame.closures.items())


def inject(frame: Frame, callee: Value, node: ast.AST) -> Value:
    site, results = frame.site(node), []
    for origin in () if frame.is_shallow else callee.origins:
        if isinstance(origin, FunctionSymbol):
            function = replace(origin, role=FunctionKind.FUNCTION)
            captured = _captured(callee) if function.position else ()
            routes = (Route(function, binds="typed"),)
            summary = frame.ask(Invocation(function, captured, routes=routes))
            for hit in functions.new_hits(frame, function, summary):
                frame.hit(hit._replace(calls=(site, *hit.calls)))
            results.append(summary.result)
    return containers.as_setting(join_all(results))


def _captured(closure: Value) -> Variables:
    """Others may call a nested function at any time, so no constant that it captured is sure."""
    known = closure.parts.known if closure.parts else ()
    return tuple((str(key)[1:], _unsure(value)) for key, value in known)


def _unsure(value: Value) -> Value:
    return containers.escaped(value) if value.parts else join(value, Value(origins=value.origins))


def _first_state(
    frame: Frame, definition: Function | ast.Lambda, invocation: Invocation
) -> tuple[dict[str, Value], Callable[[Call], None] | None]:
    variables = dict(invocation.variables)
    frame.state.variables = variables.copy()  # annotations see what was captured
    parameters = list(_parameters(frame, definition.args))
    for parameter in parameters:
        value = UNKNOWN if invocation.is_generic else variables.get(parameter.name, UNKNOWN)
        annotation = None if parameter.is_variadic else parameter.annotation
        variables[parameter.name] = annotations.typed(frame, value, annotation)
    own = ClassSymbol(frame.path, frame.unit.owner)
    role = (
        role_of(frame.unit)
        if own.name and not invocation.function.position
        else FunctionKind.FUNCTION
    )
    if role is not FunctionKind.FUNCTION and parameters:
        first = parameters[0]
        if variables[first.name].origins == UNKNOWN.origins:
            origin = own if role is FunctionKind.CLASS_METHOD else Instance(own)
            variables[first.name] = variables[first.name]._replace(origins=(origin,))
        frame.self_name = first.name
    for parameter in parameters:
        value = variables[parameter.name]
        if not value.identity and value.constants is None:
            variables[parameter.name] = value._replace(identity=(parameter.site,))
    if not invocation.is_generic:
        return variables, None
    signature = Signature(
        frame,
        parameters if role is FunctionKind.FUNCTION else parameters[1:],
        variables,
        invocation.routes,
        () if isinstance(definition, ast.Lambda) else decorators(definition),
        frame.codebase.imports(frame.path),
        partial(attributes.is_plain, frame),
        frame.library.value,
    )
    frame.library.prepare(signature)
    return variables, signature.respond


def _parameters(frame: Frame, signature: ast.arguments) -> Iterator[Parameter]:
    fallbacks = dict(defaults(signature))
    variadic = [each for each in (signature.vararg, signature.kwarg) if each]
    for each in (*signature.posonlyargs, *signature.args, *signature.kwonlyargs, *variadic):
        site = frame.site(each)
        yield Parameter(each.arg, site, each.annotation, fallbacks.get(each), each in variadic)


def _is_abstract(definition: Function) -> bool:
    """A subclass says what it does."""
    match definition.body[-1]:
        case ast.Raise(ast.Call(error) | error) if (
            last_name(error or definition) == "NotImplementedError"
        ):
            return len(definition.body) <= 2
        case ast.Pass() | ast.Expr(ast.Constant()):
            return all(
                isinstance(getattr(n, "value", None), ast.Constant) for n in definition.body[:-1]
            )
    return False


def _with_checks(value: Value, state: State) -> Value:
    if not state.cleared:
        return value
    true, false = state.copy(), state.copy()
    true.variables = false.variables = {}
    true.clear(value.if_true)
    false.clear(value.if_false)
    return value._replace(if_true=true.checks, if_false=false.checks)


def _generated(frame: Frame, definition: Function | ast.Lambda) -> Value:
    yielded = join_all(frame.yielded)
    decorators = map(last_name, getattr(definition, "decorator_list", ()))
    if any(name.endswith("contextmanager") for name in decorators):
        return yielded
    return containers.sequence([], yielded if yielded.constants != () else HARMLESS)


def _outliving(frame: Frame, start: dict[str, Value], end: State) -> Iterator[tuple[str, Value]]:
    for name, value in end.variables.items():
        before = start.get(name)
        is_global = name in frame.shared or (before is None and value.is_setting and value.parts)
        is_argument = before and value.parts and not set(before.identity).isdisjoint(value.identity)
        if is_global or (is_argument and value != before):
            yield name, value
