"""The call that runs a query, and where it takes parameters. It may be the project's own."""

import ast
import re
from dataclasses import dataclass, replace

from wellform.python.semantics.assembly import is_only_shown
from wellform.python.semantics.calls import argument, decorators, last_name, passed_to, unpacks
from wellform.python.semantics.libraries import drivers
from wellform.python.semantics.libraries.drivers import ASYNCPG, SQLALCHEMY, Driver
from wellform.python.semantics.origins import imported_modules, origin, origins
from wellform.python.semantics.own_functions import OwnCall, handed_on, parameters
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import uses
from wellform.python.semantics.source import UnsureError

_KEYWORDS = ("params", "parameters", "vars", "args")
_TEXT = re.compile(
    r"(?:sqlalchemy\.(?:sql\.(?:expression\.)?)?|sqlmodel\.|flask_sqlalchemy\..*\(\)\.)text"
)
_FETCHES = ("fetch", "fetchrow", "fetchval")
_MOST_WRAPPERS = 3


@dataclass(frozen=True)
class Runner:
    source: ProjectFile
    call: ast.Call
    driver: Driver
    given: ast.expr | None = None
    """The parameters that are passed now."""
    index: int | None = 1
    keyword: str = "params"
    is_formatted: bool | None = False
    """Whether the driver already reads `%` in the query as a placeholder's start, if known."""
    is_guess: bool = False
    """Only other files suggest the driver."""
    may_send_types: bool = False
    is_text: bool = False
    """The call is SQLAlchemy's `text`, which is given parameters by `bindparams`."""
    bare: ast.expr | None = None
    """A string that SQLAlchemy needs to have in `text` before it can bind values."""
    is_spread: bool = False
    """Each value is an argument of its own."""
    shows_query: bool = False
    is_clause: bool = False
    """The query is only a part, such as a condition."""
    wrapper: OwnCall | None = None
    """A function of the project that takes no parameters yet."""
    inner: tuple["Runner", ...] = ()
    """The calls in `wrapper` that must be given them."""

    @property
    def has_values(self) -> bool:
        match self.given:
            case None | ast.Constant(None) | ast.Tuple([]) | ast.List([]) | ast.Dict([]):
                return False
        return True


def runner(source: ProjectFile, query: ast.expr, depth: int = 0) -> Runner:
    """That of the call which is given `query`. Raises `UnsureError` if it cannot bind values."""
    listed = source.parent(query)
    call = passed_to(source, listed if isinstance(listed, ast.List) else query)
    if call is None or unpacks(call):
        raise UnsureError
    if depth < _MOST_WRAPPERS and (handed := handed_on(source, query)):
        return _wrapper(*handed, depth)
    given = next(filter(None, (argument(call, name, 1) for name in _KEYWORDS)), None)
    name, is_django = last_name(call.func), "django" in source.once(imported_modules)
    if name == "extra" and is_django and argument(call, "where", 1) is listed:
        given = argument(call, "params", 2)
        django = Runner(source, call, drivers.for_django(source), given, None, is_formatted=True)
        return replace(django, is_clause=True)
    if call.args[:1] != [query]:
        raise UnsureError
    if all(map(_TEXT.fullmatch, origins(source, call.func))):
        return _text(source, call, is_wrapped=bool(depth))
    if name == "RawSQL" or (name == "raw" and _is_queryset(source, call.func)):
        django = Runner(source, call, drivers.for_django(source), given, is_formatted=True)
        return replace(django, is_clause=name == "RawSQL")
    if origin(source, call.func) in ("pandas.read_sql", "pandas.read_sql_query"):
        connection, given, index = argument(call, "con", 1), argument(call, "params", 4), None
    elif name in ("execute", "executescript", *_FETCHES) and isinstance(call.func, ast.Attribute):
        connection, index = call.func.value, 1
    else:
        raise UnsureError
    if connection is None:
        raise UnsureError
    own, is_guess = drivers.connection_driver(source, connection)
    if name in _FETCHES and own is not ASYNCPG:
        raise UnsureError
    found = Runner(source, call, own, given, index, is_formatted=bool(given), is_guess=is_guess)
    if own is SQLALCHEMY:
        return replace(found, bare=query, may_send_types=drivers.may_send_types(source, call))
    return replace(found, is_spread=own is ASYNCPG)


def _is_queryset(source: ProjectFile, method: ast.expr) -> bool:
    owners = (last_name(node) for node in ast.walk(method))
    return "objects" in owners or origin(source, method).startswith("django.")


def _text(source: ProjectFile, call: ast.Call, *, is_wrapped: bool) -> Runner:
    """The values go to `execute` if that is near, and else into the statement."""
    places = (uses(source, call) or []) if is_wrapped else [call]
    outer = passed_to(source, places[0]) if len(places) == 1 else None
    is_typed = drivers.may_send_types(source, outer or call)
    if outer and last_name(outer.func) == "execute" and outer.args[:1] == places:
        given = argument(outer, "params", 1)
        if not outer.keywords and (is_wrapped or given is None or isinstance(given, ast.Dict)):
            return Runner(source, outer, SQLALCHEMY, given, may_send_types=is_typed)
    return Runner(source, call, SQLALCHEMY, may_send_types=is_typed, is_text=True, is_clause=True)


def _wrapper(called: OwnCall, reads: list[ast.Name], depth: int) -> Runner:
    home, signature = called.home, called.function.args
    if not decorators(called.function) <= {"staticmethod", "classmethod"}:
        raise UnsureError  # what stands around it may not pass the values on
    running = (each for each in reads if not _only_looks(home, each))
    inner = tuple(runner(home, each, depth + 1) for each in running)
    slots = {_parameter_for(called, each.given) for each in inner if each.given}
    if len({each.driver for each in inner}) != 1 or len(slots) > 1:
        raise UnsureError
    if any(each.is_text or each.is_spread for each in inner):
        raise UnsureError
    shows = any(is_only_shown(home, read) for read in reads)
    found = Runner(
        called.source,
        called.call,
        inner[0].driver,
        is_guess=any(each.is_guess for each in inner),
        may_send_types=any(each.may_send_types for each in inner),
        shows_query=shows or any(each.shows_query for each in inner),
    )
    if slots:
        if any(each.bare for each in inner):
            raise UnsureError
        [slot] = slots
        if slot is signature.vararg:
            if len(called.call.args) != len(signature.args) - called.is_bound:
                raise UnsureError
            return replace(found, is_spread=True, is_formatted=None, index=len(called.call.args))
        given, index = called.argument(slot), called.index(slot)
        is_formatted = None if given is None else True
        return replace(found, given=given, index=index, keyword=slot.arg, is_formatted=is_formatted)
    if signature.vararg or signature.kwarg or home.scopes.is_used("params", reads[0]):
        raise UnsureError
    count = len(parameters(called.function)) - called.is_bound
    index = None if signature.kwonlyargs else count
    return replace(found, index=index, wrapper=called, inner=inner)


def _only_looks(source: ProjectFile, read: ast.Name) -> bool:
    """As in `query.upper().startswith("SELECT")`."""
    around = [read, *source.ancestors(read)]
    is_tested = any(isinstance(n, ast.If | ast.IfExp) and n.test in around for n in around)
    return (is_tested and not passed_to(source, read)) or is_only_shown(source, read)


def _parameter_for(called: OwnCall, given: ast.expr) -> ast.arg:
    """The wrapper's parameter that it passes on as the query's, perhaps with a default."""
    home = called.home
    if isinstance(given, ast.BoolOp):
        given = given.values[0]
    bindings = home.scopes.variable(last_name(given), given).bindings
    if not isinstance(given, ast.Name) or not bindings:
        raise UnsureError
    first, *others = bindings
    own = [*parameters(called.function), called.function.args.vararg]
    defaults = (ast.unparse(home.statement(each)).partition(" = ")[2] for each in others)
    is_kept = all(re.fullmatch(rf"(?:{given.id} or )?(?:\(\)|\[]|{{}})", each) for each in defaults)
    if not (is_kept and isinstance(first, ast.arg) and first in own):
        raise UnsureError
    return first
