"""The vocabulary of the libraries' tables.

An entry names what it is about as the code would, after imports and aliases:

| `os.system()` | A call. Braces list alternatives: `os.{remove,unlink}()`. |
| `flask.request.args` | A read of an attribute. |
| `flask.session[]=`, `flask.Flask().debug=` | A store, with the key and the value as arguments. |
| `=` | A literal is assigned. The arguments are the name and the value. |
| `django.*.raw()`, `django.*` | Anything from that package with this ending, or with any. |
| `*.execute()`, `*.log.info()` | Anything with this ending, even if its origin is not known. |

Only the most specific name that has entries counts, and all of its entries do.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from wellform.python.analyzers.flow.call import ARGUMENTS, SELF, Call, Where
from wellform.python.analyzers.flow.domain import guards, kinds
from wellform.python.analyzers.flow.domain.values import (
    HARMLESS,
    LOST,
    UNKNOWN,
    Hop,
    Taint,
    Value,
    mixed,
    portion,
    retainted,
)
from wellform.python.analyzers.flow.signature import Signature
from wellform.python.analyzers.flow.weaknesses import Weakness

Effect = Callable[[Call], Value | None]
"""It returns the result, if it has anything to say about that."""
Condition = Callable[[Call], object]

_BRACES = re.compile(r"\{([^{}]*)\}")
_END = re.compile(r"\(\)|\w\b")
_WILDCARD = re.compile(r"\w+\.\*|(?:\w+\.)?\*(?:\.[^.*]+){1,2}")
_LONGEST = 120


class Rule(NamedTuple):
    names: str
    effect: Effect


class Alias(NamedTuple):
    names: str
    stands_for: str


class RequestObject(NamedTuple):
    names: str


class SecretName(NamedTuple):
    """Variables, attributes and keys of such a name hold a secret."""

    pattern: re.Pattern[str]
    kinds: int
    imports: frozenset[str] = frozenset()
    """If any are given, it holds only in a module that imports one of them."""


class Handler(NamedTuple):
    """Says what a framework passes to the functions that it calls."""

    prepare: Callable[[Signature], None]


Entry = Rule | Alias | RequestObject | SecretName | Handler


def rule(names: str) -> Callable[[Effect], Rule]:
    return lambda effect: Rule(names, effect)


def source(
    names: str, dangers: int = kinds.UNTRUSTED, *, origin: str = LOST, what: str = ""
) -> Rule:
    return Rule(names, lambda call: tainted(call, dangers, what)._replace(origins=(origin,)))


def tainted(call: Call, dangers: int, what: str = "") -> Value:
    """New data. Reading it again gives the same data, so a guard on it still holds."""
    site, key = call.host.site(call.node), call.get(0)
    is_repeatable = not isinstance(call.node, ast.Call) or "json" in call.origin
    name = (call.origin, (key and key.constants) or is_repeatable or site)
    step = Hop(site, what or f"`{ast.unparse(getattr(call.node, 'func', call.node))}`")
    taints = (Taint(name, dangers, (step,)),)
    return UNKNOWN._replace(taints=taints, is_traced=bool(dangers & kinds.REMOTE))


def sink(names: str, weakness: Weakness, *where: Where, when: Condition | None = None) -> Rule:
    def effect(call: Call) -> None:
        if when is None or when(call):
            call.host.reach(weakness, mixed(call.every(*where)), call.node)

    return Rule(names, effect)


def misuse(names: str, weakness: Weakness, when: Condition = bool) -> Rule:
    return Rule(names, lambda call: call.host.flag(weakness, call.node) if when(call) else None)


def sanitizer(names: str, harmless_for: int, *where: Where) -> Rule:
    """The result holds the receiver and the arguments, or those at `where`."""
    return Rule(
        names, lambda call: sanitized(call.every(*where or (SELF, ARGUMENTS)), harmless_for)
    )


def sanitized(values: Iterable[Value], harmless_for: int) -> Value:
    # Other escapes hold only in some places, such as outside quotes, and so are no proof.
    result = mixed(values, ~harmless_for)
    proven = kinds.EVERY if harmless_for & kinds.INERT else harmless_for & kinds.HTML
    return result._replace(doubt=result.doubt & ~proven)


def passes(names: str, *where: Where) -> Rule:
    """The result is the same data in another form, so a guard on it is one on the data."""
    return sanitizer(names, 0, *where)


def takes_part(names: str, *where: Where) -> Rule:
    """The result is a part of the data, so a guard on it says nothing of the rest."""
    return Rule(names, lambda call: part_of(call, *where))


def part_of(call: Call, *where: Where) -> Value:
    return portion(mixed(call.every(*where or (SELF, ARGUMENTS))), call.host.site(call.node))


def decoder(names: str, *where: Where, adds: int = 0) -> Rule:
    """It can bring back what escaping or a guard had ruled out."""

    def effect(call: Call) -> Value:
        def decoded(taint: Taint) -> Taint:
            dangers = (kinds.UNTRUSTED & ~kinds.SURE | adds) * bool(taint.kinds & kinds.REMOTE)
            return Taint(
                (call.host.site(call.node), *taint.name[:3]), taint.kinds | dangers, taint.trace
            )

        encoded = mixed(call.every(*where))
        doubt = kinds.EVERY * bool(encoded.doubt or encoded.has(kinds.REMOTE))
        return retainted(encoded._replace(doubt=doubt), decoded)

    return Rule(names, effect)


def harmless(names: str) -> Rule:
    """The result is a number or the like."""
    return Rule(names, lambda _: HARMLESS)


def unrelated(names: str) -> Rule:
    """The result is not made of the arguments, as with a lookup."""
    return Rule(names, lambda _: UNKNOWN)


def check(names: str, harmless_for: int, *where: Where) -> Rule:
    """It is true only of data that is harmless in these ways."""
    return Rule(
        names, lambda call: guards.outcome(guards.cleared(mixed(call.every(*where)), harmless_for))
    )


def validator(names: str, harmless_for: int, *where: Where) -> Rule:
    """It raises unless the data is harmless in these ways."""

    def effect(call: Call) -> None:
        call.host.state.clear(guards.cleared(mixed(call.every(*where)), harmless_for))

    return Rule(names, effect)


def exits(names: str) -> Rule:
    def effect(call: Call) -> None:
        call.host.state.is_dead = True

    return Rule(names, effect)


class Library:
    """All the tables, indexed."""

    def __init__(self, entries: Iterable[Entry], configured: Collection[str] = ()) -> None:
        self.configured = configured
        """The names that the settings describe, which may be the project's own functions."""
        self.handlers: list[Handler] = []
        self._effects: dict[str, list[Effect]] = defaultdict(list)
        self._aliases: dict[str, str] = {}
        self._requests: set[str] = set()
        self._secrets: list[SecretName] = []
        for entry in entries:
            match entry:
                case Rule(names, effect):
                    for name in _expanded(names):
                        self._effects[name].append(effect)
                case Alias(names, stands_for):
                    self._aliases.update(dict.fromkeys(_expanded(names), stands_for))
                case RequestObject(names):
                    self._requests.update(_expanded(names))
                case SecretName():
                    self._secrets.append(entry)
                case Handler():
                    self.handlers.append(entry)
        known = [*self._effects, *self._aliases, *self._aliases.values(), *self._requests]
        if unmatched := [name for name in known if "*" in name and not _WILDCARD.fullmatch(name)]:
            raise ValueError(f"nothing can match {unmatched}")
        self._wide = {name.partition(".")[0] for name in known if ".*" in name}
        self._starts = {name[: end.end()] for name in known for end in _END.finditer(name)}
        self.effects = lru_cache(8192)(self._most_specific)
        self.value = lru_cache(4096)(self._value)
        self.secret_names = lru_cache(8192)(self._secret_names)

    def exact_effects(self, name: str) -> list[Effect]:
        return self._effects.get(name, [])

    def _most_specific(self, name: str) -> list[Effect]:
        return next(filter(None, map(self._effects.get, _patterns(name))), [])

    def _value(self, name: str) -> Value:
        """The object of that name. Its origin is kept only while a table might know it."""
        spellings = [name] if name in self._starts else _patterns(name)
        name = next(filter(None, map(self._aliases.get, spellings)), name)
        package = name.partition(".")[0]
        if name in self._requests:
            return Value((Taint((name,), kinds.REQUEST),), origins=(name,))
        if name in self._starts or not (LOST in name or "()" in name or len(name) > _LONGEST):
            return Value(origins=(name,))
        return Value(origins=(f"{package}.{LOST}",)) if package in self._wide else UNKNOWN

    def _secret_names(self, name: str) -> list[SecretName]:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name[-100:]).lower().strip("_")
        return [each for each in self._secrets if each.pattern.fullmatch(words)]


def _patterns(name: str) -> list[str]:
    package, *path = name.split(".")
    endings = [".".join(path[-count:]) for count in (2, 1) if len(path) >= count]
    own = [f"{package}.*.{ending}" for ending in endings]
    return [name, *own, *[f"{package}.*"] * name.endswith("()"), *(f"*.{each}" for each in endings)]


def _expanded(names: str) -> Iterator[str]:
    """Names are separated by spaces. Inside braces, spaces are only layout."""
    waiting = _BRACES.sub(lambda choice: "".join(choice[0].split()), names).split()
    while waiting:
        name = waiting.pop()
        if choice := _BRACES.search(name):
            options = choice[1].split(",")
            waiting += (name[: choice.start()] + each + name[choice.end() :] for each in options)
        else:
            yield name
