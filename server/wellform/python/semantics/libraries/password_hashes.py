"""The project's fast hashes of passwords: what goes into each, and what becomes of its digest."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from wellform.python.semantics.calls import last_name, method_call, passed_to, string
from wellform.python.semantics.libraries.digests import hashes_a_password
from wellform.python.semantics.origins import origin
from wellform.python.semantics.own_functions import OwnCall, calls_of, handed_on
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import definition, holder, is_only_reported, uses
from wellform.python.semantics.source import UnsureError

_FAST = re.compile(r"hashlib\.(md5|sha1|sha224|sha256|sha384|sha512)")
_STORES = re.compile(
    r"(?:insert|update|create|add|save|store|register|write|append|h?set|dump)(?:_\w+)?"
    r"|(?!.*(?:Request|Response|Auth|Client|Error))[A-Z][a-z]\w*"
)
_LOOKS_UP = re.compile(r"(?:filter|where|find|get|first|select|exclude|search|query)(?:_\w+)?|Q")
_READS = re.compile(r"(?is)^\W*(?:select|delete)\b|\bwhere\b.*(?:pass|pw|hash)")
_WRITES = re.compile(r"(?i)^\W*(?:insert|update|replace)\b")
_CLIENTS = ("requests.", "httpx.", "aiohttp.", "urllib.", "socket.")
_MOST_STEPS = 12


@dataclass(frozen=True)
class Digest:
    source: ProjectFile
    algorithm: str
    inputs: tuple[ast.expr, ...]
    result: ast.Call
    """The call of `hexdigest` or `digest`."""
    steps: tuple[ast.stmt, ...]
    """The statements that make and feed the hash before that."""

    @classmethod
    def of(cls, source: ProjectFile, call: ast.Call) -> Self:
        """`call` makes or feeds the hash. Raises `UnsureError` unless its steps stand together."""
        match call.func:
            case ast.Attribute(owner, "update") if isinstance(
                made := definition(source, owner), ast.Call
            ):
                call = made
        fast = _FAST.fullmatch(origin(source, call.func))
        methods = [method_call(source, use) for use in uses(source, call) or ()]
        if not (fast and methods and all(methods)) or call.keywords:
            raise UnsureError
        *updates, result = filter(None, methods)
        steps = (
            [source.statement(each) for each in (call, *updates)] if holder(source, call) else []
        )
        is_fed = all(last_name(each.func) == "update" and len(each.args) == 1 for each in updates)
        last = source.statement(result)
        above = source.block(last)[: source.block(last).index(last)]
        is_together = not steps or steps == above[-len(steps) :]
        if not (is_fed and is_together and last_name(result.func) in ("hexdigest", "digest")):
            raise UnsureError
        inputs = (*call.args, *(each.args[0] for each in updates))
        return cls(source, fast[1], inputs, result, tuple(steps))

    @property
    def is_hex(self) -> bool:
        return last_name(self.result.func) == "hexdigest"


class Use(NamedTuple):
    kind: Literal["stored", "compared", "looked up"]
    source: ProjectFile
    node: ast.expr
    """The digest as it is spelled there."""
    through: tuple[OwnCall, ...] = ()
    """The calls of functions that have returned it."""


def kin(digest: Digest) -> list[Digest]:
    """The project's hashes of passwords with its algorithm. One may verify what another made."""
    home, name = digest.source, digest.algorithm
    near = (
        home.project.search(home.path, re.compile(rb"\b%s\b" % name.encode())) if home.path else ()
    )
    if near is None:
        raise UnsureError
    found = []
    for source in (home, *map(home.file, sorted(near))):
        for call in source.every(ast.Call):
            is_alike = name in (last_name(call.func), *map(string, call.args[:1]))
            if (
                is_alike
                and last_name(call.func) != "pbkdf2_hmac"
                and hashes_a_password(source, call)
            ):
                found.append(Digest.of(source, call))
    return found if digest in found else [digest, *found]


def fate(
    source: ProjectFile,
    value: ast.expr,
    through: tuple[OwnCall, ...] = (),
    steps: int = _MOST_STEPS,
) -> Iterator[Use]:
    """Raises `UnsureError` if it goes anywhere else, as to a server that expects this hash."""
    if not steps:
        raise UnsureError

    def on(*values: ast.expr) -> Iterator[Use]:
        for each in values:
            yield from fate(source, each, through, steps - 1)

    outer, taker = source.parent(value), passed_to(source, value)
    if holder(source, value):
        if (reads := uses(source, value)) is None:
            raise UnsureError
        yield from on(*reads)
    elif isinstance(outer, ast.Assign):
        yield Use("stored", source, value, through)
    elif isinstance(outer, ast.Compare) or (taker and last_name(taker.func) == "compare_digest"):
        query = passed_to(source, outer) if isinstance(outer, ast.Compare) else None
        is_filter = query and _LOOKS_UP.fullmatch(last_name(query.func))
        yield Use("looked up" if is_filter else "compared", source, value, through)
    elif isinstance(outer, ast.Return) and (function := source.function(value)):
        if function.decorator_list and source.parent(function) is source.module:
            raise UnsureError  # a view answers with it
        for called in calls_of(source, function):
            yield from fate(called.source, called.call, (*through, called), steps - 1)
    elif is_only_reported(source, value):
        return
    elif handed := handed_on(source, value):
        for read in handed[1]:
            for use in fate(handed[0].home, read, through, steps - 1):
                yield use._replace(kind="looked up") if use.kind == "compared" else use
    elif taker:
        yield Use(_done_by(source, taker), source, value, through)
    elif isinstance(
        outer, ast.Tuple | ast.List | ast.Dict | ast.FormattedValue | ast.JoinedStr | ast.BinOp
    ):
        if isinstance(source.parent(outer), ast.Return):
            raise UnsureError
        for use in on(outer):
            yield use._replace(kind="looked up") if use.kind == "compared" else use
    else:
        raise UnsureError


def _done_by(source: ProjectFile, call: ast.Call) -> Literal["stored", "looked up"]:
    name = last_name(call.func)
    first = call.func if name == "format" else next(iter(call.args), call)
    text = " ".join(string(node) or "" for node in ast.walk(definition(source, first)))
    if "://" in text or origin(source, call.func).startswith(_CLIENTS):
        raise UnsureError
    if _READS.search(text):
        return "looked up"
    if _WRITES.search(text) or _STORES.fullmatch(name):
        return "stored"
    if _LOOKS_UP.fullmatch(name):
        return "looked up"
    raise UnsureError
