"""Building strings. What a value can do depends on the text that comes before it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from string import Formatter
from typing import NamedTuple

from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.values import (
    HARMLESS,
    HOLE,
    MAX_TEXT,
    UNKNOWN,
    Hop,
    Shape,
    Taint,
    Value,
    constant,
    merged,
    mixed,
    retainted,
)
from wellform.python.library_models import kinds
from wellform.python.semantics.index.symbols import Instance
from wellform.python.semantics.index.units import Location
from wellform.python.semantics.libraries.markup import is_escapable

INSERTED = "is put into a string"

_FIXED_HOST = re.compile(r"[^/?#]*//[^/?#]+[/?#]|[^/?#:]+(?:[?#]|/(?!/))|/[^/]|[?#]")
_FIXED_SCHEME = re.compile(r"[/\w.+-]*[:/]")
_SQL = re.compile(
    r"\b(?:select\s.*\bfrom|delete\s+from|insert\s+into|update\s.*\bset)\s", re.I | re.S
)
_QUOTED_OPERAND = re.compile(r"(?:=|\blike)\s*'%?$", re.I)
_OPEN_ATTRIBUTE = re.compile(r"""<\w[^<>]*\s(?P<name>[\w-]+)=["'](?P<value>[^"'<>]*)\Z""")
_PERCENT = re.compile(r"%(?:\((?P<key>[^)]*)\))?[-#0 +]*\d*(?:\.\d+)?(?P<type>.)", re.S)


class Piece(NamedTuple):
    value: Value
    site: Location | None = None


def built(pieces: Sequence[Piece], site: Location) -> Value:
    """The string of all the pieces in a row."""
    text, doubt, taints, is_known, is_setting = "", 0, list[Taint](), True, False
    for value, operand in pieces:
        if value.constants and len(value.constants) == 1 and not value.taints:
            text += _shown(value.constants[0])[: MAX_TEXT * 2]
            is_setting |= value.is_setting
            continue
        value, is_known = _printed(value), False
        before = text[:MAX_TEXT] + HOLE + text[-MAX_TEXT:] if len(text) > 2 * MAX_TEXT else text
        if value.taints:
            keep, step = ~defused(before), Hop(site, INSERTED, operand, is_escapable(before))
            inserted = (_in_tag(each, before) for each in value.taints)
            taints += (_in_string(each, keep, step, is_first=not text) for each in inserted)
        if value.doubt:
            doubt |= value.doubt if is_escapable(before) else value.doubt | kinds.HTML
        if value.doubt & kinds.SQL and _QUOTED_OPERAND.search(before) and not value.has(kinds.SQL):
            taints.append(Taint((site,), kinds.PASTED, trace=(Hop(site, "a value"),)))
        text += value.text or HOLE
    if is_known and len(text) < MAX_TEXT:
        result = constant(text)._replace(is_setting=is_setting)
    else:
        result = Value(
            merged(taints), doubt, text=text if len(text) <= MAX_TEXT else text[:MAX_TEXT] + HOLE
        )
    if len(text) > 12 and _SQL.search(text[: MAX_TEXT * 10]):
        own = Taint((site, kinds.QUERY_TEXT), kinds.QUERY_TEXT, trace=(Hop(site, "a query"),))
        return result._replace(taints=merged([*result.taints, own]))
    return result


def percent(form: Value, operand: Piece, elements: Sequence[Piece] | None) -> list[Piece]:
    """The pieces of `form % operand`. `elements` are those of a tuple that is written out."""
    if not _is_whole(form):
        return [Piece(_start_of(form)), *(elements or [operand])]
    waiting = list(elements or map(Piece, containers.exact(operand.value) or ()))
    pieces, done = [], 0
    for field in _PERCENT.finditer(text := form.strings[0]):
        pieces.append(Piece(constant(text[done : field.start()] + "%" * (field["type"] == "%"))))
        done = field.end()
        if field["key"] is not None:
            filling = Piece(containers.item(operand.value, constant(field["key"]), field["key"]))
            pieces.append(converted(filling, field["type"]))
        elif field["type"] != "%":
            pieces.append(converted(waiting.pop(0) if waiting else operand, field["type"]))
    return [*pieces, Piece(constant(text[done:]))]


def braces(
    form: Value, positional: Sequence[Piece], named: Mapping[str, Piece], spread: Value | None
) -> list[Piece]:
    """The pieces of `form.format(...)`."""
    try:
        if _is_whole(form):
            return list(_filled(form.strings[0], positional, named, Piece(spread or UNKNOWN)))
    except ValueError:
        pass
    return [
        Piece(_start_of(form)),
        *positional,
        *named.values(),
        *map(Piece, filter(None, [spread])),
    ]


def converted(piece: Piece, conversion: str) -> Piece:
    """The piece as a format's last letter shows it, such as the `d` of `%d` or the `r` of `!r`."""
    if conversion in ("r", "a"):
        return Piece(mixed([_printed(piece.value)], ~kinds.LINE_BREAKS), piece.site)
    return Piece(HARMLESS) if conversion and conversion in "bdeEfFgGinouxX%" else piece


def _filled(
    form: str, positional: Sequence[Piece], named: Mapping[str, Piece], other: Piece
) -> Iterator[Piece]:
    count = 0
    for literal, field, spec, conversion in Formatter().parse(form):
        yield Piece(constant(literal))
        if field is None:
            continue
        name = re.split(r"[.\[]", field)[0]
        index, count = int(name) if name.isdecimal() else count, count + (not name)
        if name.isidentifier():
            piece = named.get(name, other)
        else:
            piece = positional[index] if index < len(positional) else other
        if name != field:
            piece = Piece(mixed([piece.value]), piece.site)
        yield converted(piece, conversion or (spec or "")[-1:])


def _is_whole(form: Value) -> bool:
    return len(form.constants or ()) == len(form.strings) == 1


def _start_of(form: Value) -> Value:
    start = re.split("[%{]", form.text)[0].rstrip(HOLE)
    return form._replace(constants=None, text=start + HOLE, parts=None)


def _shown(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _printed(value: Value) -> Value:
    """A container shows its elements with `repr`, and an object is not taken to show its own."""
    if value.parts and value.shape is Shape.OBJECT:
        return (
            value.parts.rest or UNKNOWN if Instance in map(type, value.origins) else mixed([value])
        )
    return retainted(mixed([value]), _on_one_line) if value.parts else value


def _on_one_line(taint: Taint) -> Taint:
    return taint.limited(~kinds.LINE_BREAKS)


def _in_tag(taint: Taint, before: str) -> Taint:
    """Escaping does not stop a `javascript:` link, and a quote would end an attribute."""
    if taint.dangers & kinds.HTML or not (attribute := _OPEN_ATTRIBUTE.search(before)):
        return taint
    starts_link = attribute["name"].lower() == "href" and not attribute["value"]
    harmful = kinds.QUOTES | kinds.OTHER_SCHEME if starts_link else kinds.QUOTES
    return taint.with_dangers(taint.dangers | kinds.HTML) if taint.dangers & harmful else taint


def _in_string(taint: Taint, keep: int, step: Hop, *, is_first: bool) -> Taint:
    dangers = taint.dangers & keep
    if taint.dangers & kinds.PARENT_PATH and not is_first:
        dangers |= kinds.UNRESOLVED
    return taint.with_dangers(dangers).then(step)


def defused(before: str) -> int:
    """The kinds of harm that a value cannot do after this text."""
    unable = kinds.NOSQL | kinds.REQUEST | kinds.ENTITIES
    if before.strip("/"):
        unable |= kinds.ABSOLUTE_PATH
    if before and not before.endswith(("/", HOLE)):
        unable |= kinds.TWO_DOTS
    if _FIXED_HOST.match(before):
        unable |= kinds.URL
    elif _FIXED_SCHEME.match(before):
        unable |= kinds.OTHER_SCHEME
    if before.endswith(("'", '"')):
        other_mark = kinds.XPATH_QUOTE if before[-1] == "'" else kinds.XPATH_APOSTROPHE
        unable |= kinds.XPATH_UNQUOTED | other_mark
    return unable
