"""Building strings. Each piece of data in one remembers the text around it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from wellform.core.findings import StepKind
from wellform.embedded.context import Slot
from wellform.embedded.formats import FormatField, brace_fields, percent_fields
from wellform.embedded.text import END, GAP, HOLE, START, Text, cut, made_of
from wellform.python.analyzers.flow.domain import containers, edits
from wellform.python.analyzers.flow.domain.taints import ALONE, Hop, Taint, distinct, merged
from wellform.python.analyzers.flow.domain.values import (
    HARMLESS,
    LOST,
    UNKNOWN,
    Shape,
    Value,
    constant,
    join_all,
    mixed,
    retainted,
    shortened,
)
from wellform.python.library_models import kinds
from wellform.python.semantics.index.symbols import FunctionSymbol, Instance
from wellform.python.semantics.index.units import Location

_SQL = re.compile(
    r"\b(?:(?:select\s.*\bfrom|delete\s+from|insert\s+into|update\s.*\bset)\s"
    r"|(?-i:MATCH|MERGE) ?\()",  # Cypher's
    re.I | re.S,
)
_QUOTED_OPERAND = re.compile(r"(?:=|\blike|->>?|\w\[)\s*'%?$|'\$\.$", re.I)
_SHORT_NAME = re.compile(r"""[\w.()\[\]"']{1,40}""")
_MOST_VERSIONS = 4
_NUMBER = made_of("-.0123456789".count)
_LONGEST_AFTER = 200
_LINE_BREAKS = {"\n": "\\n", "\r": "\\r"}


class Piece(NamedTuple):
    value: Value
    site: Location | None = None


def built(pieces: Sequence[Piece], site: Location) -> Value:
    """The string of all the pieces in a row. A few constants that one may be are kept apart."""
    values = [printed(each.value) for each in pieces]
    starts, taints, is_known = [""], list[Taint](), True
    for at, value in enumerate(values):
        if starts[0].endswith("-") and _may_be_number(value):  # two minuses start a comment
            number = Taint((site, at), kinds.UNTRACED, text=_NUMBER)
            taints.append(_inserted(number, starts, ""))
        if value.taints:
            after = "".join(map(_text, values[at + 1 : at + 9])) + (
                HOLE if values[at + 9 :] else ""
            )
            step = Hop(site, "", StepKind.INSERTED, pieces[at].site)
            taints += (_inserted(each, starts, after).then(step) for each in value.taints)
        is_reported = any(each.dangers & kinds.SQL and not each.is_stored for each in value.taints)
        is_unknown = value.doubt & kinds.SQL and not (value.is_traced or is_reported)
        is_literal = len(values) == 3 and starts[0] == values[2].text == "'"  # as for `IN (...)`
        if is_unknown and (is_literal or _QUOTED_OPERAND.search(starts[0][-20:])):
            trace = Hop(site, _title(pieces[at].site)), Hop(site, "", StepKind.INSERTED)
            taints.append(Taint((site,), kinds.PASTED, trace=trace))
        versions = [] if value.taints else list(map(_shown, value.constants or ()))
        if not 0 < len(starts) * len(versions) <= _MOST_VERSIONS:
            versions, is_known = [_text(value)], False
            if starts == ["/"] and _may_vanish(value):  # then the next slash starts a host
                versions.append("")
        starts = [shortened(start + each) for start in starts for each in versions]
    if is_known and GAP not in starts[0]:
        is_setting = any(each.is_setting for each in values)
        result = join_all(map(constant, starts))._replace(is_setting=is_setting)
    else:
        text = join_all(Value(text=each) for each in starts).text or HOLE
        doubt = reduce(or_, (each.doubt for each in values))
        is_traced = all(each.is_traced or not each.doubt for each in values)
        result = Value(merged(taints), doubt, text=text, is_traced=is_traced)
    if len(starts[0]) > 12 and _SQL.search(starts[0][:1000]):
        own = Taint((site, kinds.QUERY_TEXT), kinds.QUERY_TEXT, trace=(Hop(site, "a query"),))
        return result._replace(taints=merged([*result.taints, own]))
    return result


def percent(form: Value, operand: Piece, elements: Sequence[Piece] | None) -> list[Piece]:
    """The pieces of `form % operand`. `elements` are those of a tuple that is written out."""
    if not _is_whole(form):
        if operand.value.shape is Shape.MAPPING:  # as of `locals()`, it names only some entries
            operand = operand._replace(value=retainted(operand.value, _without_secret))
        return [Piece(_start_of(form, "%")), *(elements or [operand])]
    listed = elements or list(map(Piece, containers.exact(operand.value) or ()))

    def argument(key: int | str) -> Piece:
        if isinstance(key, str):
            return Piece(containers.item(operand.value, constant(key), key))
        return listed[key] if key < len(listed) else operand

    return list(_filled(form.strings[0], percent_fields, argument))


def braces(
    form: Value, positional: Sequence[Piece], named: Mapping[str, Piece], spread: Value | None
) -> list[Piece]:
    """The pieces of `form.format(...)`."""
    if not _is_whole(form):
        others = [Piece(spread)] if spread else []
        return [Piece(_start_of(form, "{")), *positional, *named.values(), *others]
    given: dict[int | str, Piece] = dict([*enumerate(positional), *named.items()])
    other = Piece(spread or UNKNOWN)
    return list(_filled(form.strings[0], brace_fields, lambda key: given.get(key, other)))


def converted(piece: Piece, conversion: str) -> Piece:
    """The piece as a format shows it, such as the `%5d` of a field, or the `r` of `!r`."""
    if "." in conversion and piece.value.taints:  # a precision cuts a string short
        whole = converted(piece, conversion[-1].strip("."))
        return whole._replace(value=retainted(whole.value, _cut_short))
    conversion = conversion[-1:]
    if conversion in ("r", "a"):
        shown = printed(piece.value) if piece.value.parts else _quoted(piece.value)
        return Piece(shown, piece.site)
    return Piece(HARMLESS) if conversion and conversion in "bdeEfFgGinouxX%" else piece


def _without_secret(taint: Taint) -> Taint:
    return taint.limited(~(kinds.SECRET | kinds.PASSWORD))


def _cut_short(taint: Taint) -> Taint:
    return taint._replace(text=cut(taint.text))


def _filled(
    form: str,
    fields: Callable[[str], Iterable[FormatField]],
    argument: Callable[[int | str], Piece],
) -> Iterator[Piece]:
    done = 0
    for field in fields(form):
        is_escape = field.key is None
        yield Piece(constant(form[done : field.start + 1 if is_escape else field.start]))
        done = field.end
        if field.key is not None:
            piece = argument(field.key)
            piece = piece._replace(value=mixed([piece.value])) if field.takes_part else piece
            cuts = field.has_layout and "." in form[field.start : field.end]
            yield converted(piece, f".{field.conversion}" if cuts else field.conversion)
    yield Piece(constant(form[done:]))


def _is_whole(form: Value) -> bool:
    return len(form.constants or ()) == len(form.strings) == 1


def _start_of(form: Value, opener: str) -> Value:
    """Data in a format may hold fields of its own, which can print anything."""

    def filled(taint: Taint) -> Taint:
        has_fields = taint.text.flattened().may_hold(opener)
        return taint._replace(text=Text(sample=taint.text.sample and GAP)) if has_fields else taint

    start = re.split("[%{]", form.text)[0].rstrip(HOLE)
    return retainted(form, filled)._replace(constants=None, text=start + HOLE, parts=None)


def _shown(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _title(site: Location | None) -> str:
    """The expression at a place, if it is short."""
    lines = site.unit.text.split("\n") if site and site.line == site.end_line else []
    if not (site and site.line < len(lines)):
        return "a value"
    code = lines[site.line].encode()[site.column : site.end_column].decode(errors="replace")
    return f"`{code}`" if _SHORT_NAME.fullmatch(code) else "a value"


def _may_vanish(value: Value) -> bool:
    """Whether it is data that cannot hold a slash, but may be empty."""
    texts = (each.text for each in value.taints if each.slots == ALONE and each.dangers & kinds.URL)
    return any(each.may_hold(START + END) and not each.may_hold("/") for each in texts)


def _may_be_number(value: Value) -> bool:
    return not (value.doubt or value.taints or value.constants) and value.text in ("", HOLE)


def _text(value: Value) -> str:
    match value.constants:
        case [only]:
            return _shown(only)
    return value.text or HOLE


def printed(value: Value) -> Value:
    """A container shows its elements with `repr`, and an object is not taken to show its own."""
    if not value.parts:
        return value
    if value.shape is not Shape.OBJECT:
        return _quoted(mixed([value]))._replace(text="")
    if any(isinstance(each, Instance | FunctionSymbol) for each in value.origins):
        return value.parts.rest or UNKNOWN
    return mixed([value], ~kinds.SECRET if LOST in value.origins else kinds.EVERY)


def _quoted(value: Value) -> Value:
    """How `repr` escapes a quote depends on the text, so it is not taken to escape any."""
    if not value.taints:
        return mixed([value])
    quotes = {"'": "'\""}  # a text with one kind gets the other kind around it
    return edits.placed(edits.replaced(value, _LINE_BREAKS | quotes), "'", "'")


def _inserted(taint: Taint, starts: Sequence[str], after: str) -> Taint:
    taint = taint.limited(~(kinds.NOSQL | kinds.REQUEST | kinds.ENTITIES))
    if not taint.dangers & (kinds.INJECTIONS | kinds.UNTRACED):
        return taint
    slots = tuple(
        Slot(shortened(start + each.before), _clipped(each.after + after))
        for start in starts
        for each in taint.slots
    )
    return taint._replace(slots=distinct(slots) if len(slots) > _MOST_VERSIONS else slots)


def _clipped(after: str) -> str:
    """Far after a value, only a pipe can still change what it does."""
    kept, rest = after[:_LONGEST_AFTER], after[_LONGEST_AFTER:]
    return kept + GAP if "|" in rest or GAP in rest else kept
