"""A function with some of its arguments, as `functools.partial` makes it."""

from dataclasses import replace

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.values import Value, constant, join_all

_ARGS, _KEYWORDS = "<args>", "<keywords>"


def made(function: Value, given: Call) -> Value:
    given = completed(function, given)
    args = containers.sequence(given.args, given.spread, given.fresh())
    keywords = containers.mapping((constant(k), value) for k, value in given.keywords.items())
    function = containers.with_attribute(function._replace(identity=()), _ARGS, args)
    return containers.with_attribute(function, _KEYWORDS, keywords)


def completed(function: Value, call: Call) -> Call:
    """The call with the arguments that the function already has, if it has any."""
    args, named = (containers.attribute(function, each) for each in (_ARGS, _KEYWORDS))
    if not (args and named):
        return call
    own = {str(key): value for key, value in named.parts.known} if named.parts else {}
    call = replace(call, keywords=own | dict(call.keywords))
    if (known := containers.exact(args)) is not None:
        return replace(call, args=[*known, *call.args])
    spread = join_all([containers.element(args), *call.args, call.spread])
    return replace(call, args=(), spread=spread)


def made_at(function: Value) -> tuple[object, ...]:
    """The calls of `partial` that may have made it."""
    args = containers.attribute(function, _ARGS)
    return args.identity if args else ()
