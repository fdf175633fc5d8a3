"""The rules that make a suggestion look as if it had been typed into this file."""

import re
from dataclasses import replace

from wellform.core.candidates import Candidate
from wellform.core.text import LINE_END
from wellform.python.cursor.place import Place
from wellform.python.semantics.missing_imports import missing_imports
from wellform.python.syntax.directives import without_directives
from wellform.python.syntax.indentation import moved, with_indent_unit
from wellform.python.syntax.lexer import without_comments
from wellform.python.syntax.lines import DEFINITIONS, line_from, logical_lines

_PLACEHOLDER = re.compile(r"pass|\.\.\.|raise NotImplementedError(?:\(.*\))?|\w+", re.DOTALL)
_ONE_WORD_STATEMENTS = ("break", "continue", "raise", "return", "yield")


def match_line_ends(_: Place, candidate: Candidate) -> Candidate:
    """Convert line ends to LF, like the snapshot's. The file's own are restored on output."""
    return replace(candidate, text=LINE_END.sub("\n", candidate.text.removeprefix("\ufeff")))


def match_indentation(place: Place, candidate: Candidate) -> Candidate:
    """Indent a body that came without its indentation, and use the file's tabs or spaces."""
    text, around = candidate.text, place.around
    if around.awaiting_body and not place.in_prose:
        if around.typed == around.awaiting_body.indent + (place.indent_unit or "    "):
            text = place.continuation(moved(around.typed + text, around.typed)) or text
        text = max(_readings(place, text), key=lambda reading: _lines_in_body(place, reading))
    if place.indent_unit and not place.in_prose:
        outer = {"", *(line.indent for line in around.chain)}
        if around.typed:
            outer.add(around.current.indent)
        code = with_indent_unit(around.typed + text, sorted(outer, key=len), place.indent_unit)
        restyled = code.removeprefix(around.typed)
        if restyled != text and (place.fit.complete(restyled) or not place.fit.complete(text)):
            text = restyled
    return replace(candidate, text=text)


def _readings(place: Place, text: str) -> list[str]:
    """List the ways to read `text` as a body: as it is, or with lost indentation restored."""
    first = line_from(text, 0)
    if first is None or (
        first.depth == 0
        and (first.start or first.keyword in (*DEFINITIONS, "@"))
        and not text.startswith("#")
    ):
        return [text]  # the model skipped the body and went on with the file
    indent, block = place.statement_indent, text.lstrip("\n")
    options = (
        place.continuation(indent + block.lstrip()),
        place.continuation(moved(block, indent)),
    )
    return [text, *(option for option in options if option is not None)]


def _lines_in_body(place: Place, text: str) -> int:
    around = place.around
    assert around.awaiting_body
    code = around.typed + next(place.fit.statement_ends(text + "\n"), "")
    lines = logical_lines(code)[0 if around.blank else 1 :]
    depth = around.awaiting_body.depth
    return next((count for count, line in enumerate(lines) if line.depth <= depth), len(lines))


def drop_suppressions(place: Place, candidate: Candidate) -> Candidate:
    """Drop the model's `# nosec` and the like, which would hide a finding from the user."""
    typed = place.around.typed
    text = without_directives(typed + candidate.text, len(typed))[len(typed) :]
    return replace(candidate, text=text)


def drop_echoes(place: Place, candidate: Candidate) -> Candidate | None:
    """Drop what is there already: the start of the statement, its closers, the lines below."""
    fit, text = place.fit, candidate.text
    text = fit.after_echo(text.rstrip()) or text
    if not fit.complete(text) and (head := fit.before_tail(text)) is not None:
        text = head
    if place.around.tail.strip():
        return replace(candidate, text=text)
    typed = place.around.typed
    own = (typed + text).rstrip().split("\n")
    below = [line.strip() for line in place.after.split("\n", 4 * len(own) + 1) if line.strip()]
    for kept in range(len(own)):
        repeated = [line.strip() for line in own[kept:] if line.strip()]
        if repeated and repeated == below[: len(repeated)]:
            head = "\n".join(own[:kept])[len(typed) :].rstrip()
            if not head or fit.complete(head):
                return replace(candidate, text=head)
    return replace(candidate, text=text)


def cut_back(place: Place, candidate: Candidate) -> Candidate | None:
    """Keep the longest run of whole lines that compiles in its place."""
    text = candidate.text
    if place.around.rest_of_line and place.fit.complete(text):
        return candidate
    if place.around.rest_of_line and place.fit.complete(text.rstrip()):
        return replace(candidate, text=text.rstrip())
    heads = (_without_last_comments(place, head) for head in place.fit.statement_ends(text + "\n"))
    longest = next(filter(place.accepts, heads), None)
    if not longest:
        longest = place.fit.with_closers(text.partition("\n")[0].rstrip()) or longest
    return None if longest is None else replace(candidate, text=longest)


def _without_last_comments(place: Place, text: str) -> str:
    """Drop trailing comment lines, which introduce code that is not there."""
    typed = place.around.typed
    code_lines = without_comments(typed + text).rstrip().count("\n") + 1
    return "\n".join((typed + text).split("\n")[:code_lines])[len(typed) :]


def drop_empty_body(place: Place, candidate: Candidate) -> Candidate | None:
    """Drop `pass`, `...`, a comment or a docstring that stands where code was asked for."""
    around = place.around
    if not place.starts_own_line(candidate.text) or around.tail.strip():
        return candidate
    lines = logical_lines(around.typed + candidate.text)[1 if around.current.code else 0 :]
    is_real = any(
        line.code in _ONE_WORD_STATEMENTS
        or not (line.is_string or _PLACEHOLDER.fullmatch(line.code))
        for line in lines
    )
    # Above an existing body, a docstring is what the user may well be after.
    documents = not around.awaiting_body and not place.final and lines and lines[0].is_string
    return candidate if is_real or documents else None


def add_imports(place: Place, candidate: Candidate) -> Candidate:
    """Add the standard-library imports that the suggestion lacks."""
    recovered = place.recovered(place.before + candidate.text + place.after)
    if recovered is None:
        return candidate
    code = "\n".join([place.around.typed + candidate.text, *candidate.definitions])
    program = "\n".join([recovered.text, *candidate.imports, *candidate.definitions])
    return replace(candidate, imports=candidate.imports + missing_imports(code, program))
