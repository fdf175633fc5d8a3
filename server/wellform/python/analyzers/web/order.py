"""Guards that never run, because they stand in the wrong place."""

import ast
import re
from typing import NamedTuple

from wellform.python.analyzers.web import guards
from wellform.python.analyzers.web.endpoints import Endpoint, router_of
from wellform.python.analyzers.web.faults import Fault
from wellform.python.analyzers.web.reader import Reader, location
from wellform.python.analyzers.web.signs import LEVELS, Sign, by_library, combined
from wellform.python.analyzers.web.surroundings import Surroundings
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.index.symbols import ClassSymbol, FunctionSymbol
from wellform.python.semantics.index.units import Location
from wellform.python.semantics.inference import UnitSource

_DJANGO_VIEW = re.compile(r"(?:django|rest_framework)\..*(?:View|ViewSet)")
_COMPARES_USERS = re.compile(r"request\.user[\w.]* != |!= (?:self\.)?request\.user\b")


class _Loss(NamedTuple):
    level: Sign = Sign.NONE
    message: str = ""
    guards: tuple[Location, ...] = ()


def misplaced(reader: Reader, endpoint: Endpoint, around: Surroundings) -> Fault | None:
    if not endpoint.signs & LEVELS:
        return None
    path = endpoint.location.unit.path
    if endpoint.view:
        lost, message, culprits = reader.remembered(path, _late_mixin, endpoint.view)
    else:
        lost, message, culprits = reader.remembered(path, _early_guards, endpoint.functions[0])
    if not lost or lost in around.covering(endpoint):
        return None
    cwe = (862, 306) if lost is Sign.PERMISSION else ()
    is_minor = bool(
        lost is Sign.LOGIN and endpoint.view and _checks_the_owner(reader, endpoint.view)
    )
    return Fault("WF202", endpoint.location, message, is_minor, culprits=culprits, cwe=cwe)


def _checks_the_owner(reader: Reader, view: ClassSymbol) -> bool:
    """Whether its own `dispatch` turns away all but the record's owner. A new record has none."""
    if any(each.endswith(("CreateView", "FormView")) for each in reader.libraries(view)):
        return False
    gates = (m for m in reader.methods(view, "dispatch") if _COMPARES_USERS.search(m.unit.text))
    return any(Sign.LOGIN in guards.of_symbol(reader, each) for each in gates)


def _early_guards(reader: Reader, symbol: FunctionSymbol) -> _Loss:
    source, function = reader.function(symbol)
    marks = function.decorator_list if function else []
    takers = [at for at, each in enumerate(marks) if router_of(each) or _name(each) == "api_view"]
    if not (function and takers and takers[-1]):
        return _Loss()
    above, (taker, *below) = marks[: takers[-1]], marks[takers[-1] :]
    # What `api_view` returns is the view, so only the settings that it reads must come under it.
    above = [m for m in above if router_of(taker) or _name(m) == "permission_classes"]
    signs = {m: guards.guard(reader, source, m).signs & LEVELS for m in (*above, taker, *below)}
    working = combined(signs[each] for each in (taker, *below))
    idle = [
        m for m in above if signs[m] & ~working and not router_of(m) and _wraps(reader, source, m)
    ]
    if not idle:
        return _Loss()
    message = (
        f"`@{_name(idle[0])}` stands above `@{_name(taker)}`, which has already taken the "
        f"function, so it never runs for `{function.name}`."
    )
    lost = combined(signs[each] for each in idle) & ~working
    return _Loss(lost, message, tuple(location(source, each) for each in idle))


def _late_mixin(reader: Reader, view: ClassSymbol) -> _Loss:
    """Django's `View.dispatch` does not call that of the next base."""
    bases, signs, first = reader.libraries(view), Sign.NONE, ""
    for base in bases:
        own = (by_library(base) or Sign.NONE) & LEVELS & ~signs
        if first and own:
            mixin = base.rpartition(".")[2]
            return _Loss(own, f"`{mixin}` comes after `{first}` among the bases, so it never runs.")
        signs |= own
        first = first or (base.rpartition(".")[2] if _DJANGO_VIEW.fullmatch(base) else "")
    return _Loss()


def _wraps(reader: Reader, source: UnitSource, mark: ast.expr) -> bool:
    """A decorator that only marks the function, for a hook to see, works anywhere."""
    for each in reader.meanings(source, getattr(mark, "func", mark)):
        if isinstance(each, FunctionSymbol):
            return bool(guards.of_symbol(reader, each) & LEVELS)
    return True


def _name(mark: ast.expr) -> str:
    return last_name(getattr(mark, "func", mark))
