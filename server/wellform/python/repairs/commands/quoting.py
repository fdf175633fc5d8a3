"""Quote the values in a command that keeps its shell."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from wellform.core.text import Edit
from wellform.embedded import shell
from wellform.embedded.text import HOLE
from wellform.python.repairs.commands.values import Values
from wellform.python.repairs.writing.literals import Splice, as_text
from wellform.python.repairs.writing.pieces import rewrite_piece
from wellform.python.semantics.assembly import Assembly, Piece
from wellform.python.semantics.libraries.shell import CommandLine
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Hole, Template
from wellform.python.semantics.value_types import is_number


def quote_values(values: Values, assembly: Assembly) -> list[Piece]:
    """Return the pieces that change."""
    source, chosen = values.source, set[Hole]()
    edits = defaultdict[Piece, set[Edit]](set)
    for reading in assembly.readings:
        text = Template(reading.text, tuple(reading.holes()), quote='"')
        line = CommandLine.reading(source, reading.segments[0].piece.node, text)
        own = _to_quote(values, line)
        chosen.update(h for h in own if not line.is_quoted(h) and not is_number(source, h.node))
        for start, end, new in _edits(values, line, own, is_fixed=len(assembly.pieces) == 1):
            piece, first, last = reading.locate(start, end)
            edits[piece].add(Edit(first, last, new))

    def spliced(hole: Hole) -> Splice:
        if hole not in chosen:
            return values.splice(hole)
        quote = values.rewrite.name("shlex", "quote")
        return Splice(f"{quote}({as_text(source, values.splice(hole), hole.node)})", is_text=True)

    changed = [p for p in assembly.pieces if p in edits or not chosen.isdisjoint(p.template.holes)]
    for piece in changed:
        text, holes = piece.template.edited(sorted(edits[piece]), ()), piece.template.holes
        if edits[piece] or not _is_formatted(piece.node):
            rewrite_piece(values.rewrite, source, piece, text, list(map(spliced, holes)))
        else:
            for hole in chosen.intersection(holes):
                values.rewrite.replace(hole.node, spliced(hole).code)
    return changed


def _is_formatted(node: ast.expr) -> bool:
    """With `%` or `format`, the values can be wrapped where they stand."""
    return isinstance(node, ast.Call) or isinstance(getattr(node, "op", None), ast.Mod)


def _to_quote(values: Values, line: CommandLine) -> list[Hole]:
    """All the holes, or else the tainted ones: the others may be the program, or its options."""
    holes, is_tainted = list(line.template.holes), values.is_tainted
    if is_tainted and not line.takes_as_data(holes, is_tainted):
        holes = [hole for hole in holes if is_tainted(hole.node)]
    if (holes and line.is_for_cmd) or not line.takes_as_data(holes, is_tainted):
        raise UnsureError
    return holes


def _edits(
    values: Values, line: CommandLine, holes: list[Hole], *, is_fixed: bool
) -> Iterator[tuple[int, int, str]]:
    """`--` goes only into a line that is always the same."""
    for token in line.tokens:
        if not token["bare"] and any(hole in holes for hole in line.holes(token)):
            if not all(hole in holes for hole in line.holes(token)):
                raise UnsureError
            yield *token.span(), _outside_quotes(token[0])
    words, starts = map(line.unquoted, line.words()), iter(_word_starts(line))
    for command in shell.commands(line.template.text):
        own = [(next(words), next(starts)) for _ in command.words]
        plain = list(takewhile(lambda pair: not re.match("[<>]", pair[0].text), own))
        at = values.end_options([word for word, _ in plain], may_use_dashes=is_fixed)
        if at is not None:
            yield plain[at][1], plain[at][1], "-- "


def _word_starts(line: CommandLine) -> Iterator[int]:
    is_joined = False
    for token in line.tokens:
        is_word = token.lastgroup in ("bare", "single", "double")
        if token["redirect"] or (is_word and not is_joined):
            yield token.start()
        is_joined = is_word


def _outside_quotes(quoted: str) -> str:
    """Move holes out of quotes: `'*x*'` becomes `'*'x'*'`, where `x` is a hole."""
    quote, inner = quoted[0], quoted[1:-1]
    return HOLE.join(part and quote + part + quote for part in inner.split(HOLE))
