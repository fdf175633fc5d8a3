"""FRANC's rules for Python: R1 to R4, and R7."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from wellform.core.candidates import Candidate
from wellform.core.protocols import Done
from wellform.python.cursor.place import Place
from wellform.python.syntax.grammar import syntax_error
from wellform.python.syntax.indentation import moved
from wellform.python.syntax.lexer import outside_strings
from wellform.python.syntax.lines import DEFINITIONS, Line, line_from, logical_lines, parses_alone

_FENCE = re.compile(r"(?:^([ \t]*)|(?<=[:.]) *)```+[ \t]*([\w+-]*)[ \t]*(?:\n|\Z)", re.MULTILINE)
_END_MARKER = re.compile(r"```|<\|[^\n<>]{1,40}\|>|</(?:code|cell|s)>|<(?:EOT|eos|file_sep)>")
_ASSIGNMENT = re.compile(r"(\w+)\s*(?::[^=]+)?=(?!=)")


def unwrap_fences(place: Place, candidate: Candidate) -> Candidate:
    """R1: of a reply with code fences, keep the block that holds the code."""
    text = candidate.text
    typed = place.around.typed if place.in_prose and not text.startswith(place.before) else ""
    fences = outside_strings(_FENCE, typed + text, len(typed))
    if not fences or not (fences[0][2] or _is_prose(place, text[: fences[0].start() - len(typed)])):
        return candidate
    text = typed + text
    ends = [fence.start() for fence in fences[1::2]] + [len(text)]
    blocks = [
        textwrap.dedent(text[fence.end() : end]) if fence[1] else text[fence.end() : end]
        for fence, end in zip(fences[::2], ends, strict=False)
        if fence[2].lower() in ("", "py", "python", "python3")
    ]
    restating = (block for block in blocks if _restated_header(place, logical_lines(block)))
    return replace(candidate, text=next(restating, blocks[0] if blocks else ""))


def _is_prose(place: Place, text: str) -> bool:
    first = line_from(text, 0)
    if first is None:
        return True
    is_code = parses_alone(first.code) and not first.code.isidentifier()
    return not (is_code or (not place.around.blank and place.fit.complete(text.rstrip())))


def cut_at_end_marker(place: Place, candidate: Candidate) -> Candidate:
    """R3: drop a closing fence or an end-of-text token, and all after it."""
    typed = "" if candidate.text.startswith(place.before) else place.around.typed
    markers = outside_strings(_END_MARKER, typed + candidate.text, len(typed))
    if not markers:
        return candidate
    return replace(candidate, text=candidate.text[: markers[0].start() - len(typed)])


def restore_prompt(place: Place, candidate: Candidate) -> Candidate | None:
    """R2: join the reply to the prompt, whether it repeats the prompt, restates it or omits it."""
    if not place.final:
        return candidate
    text, prompt = candidate.text, place.before
    for echo, trailer in ((prompt, ""), (prompt.rstrip(), prompt[len(prompt.rstrip()) :])):
        if echo and text.startswith(echo + ("\n" if trailer else "")):
            return replace(candidate, text=text[len(echo) :].removeprefix(trailer))
    if _restated_header(place, logical_lines(text)):
        return _new_part(place, candidate)
    return candidate


def replace_old_code(place: Place, candidate: Candidate) -> Candidate | None:
    """R7: of a reply that may repeat the existing code, keep what belongs at the cursor."""
    if not candidate.restates:
        return candidate
    readings = [_new_part(place, candidate)]
    if not _restated_header(place, logical_lines(candidate.text)):
        readings.append(_fragment(place, candidate))
    ended = [_up_to_its_end(place, reading) for reading in readings if reading]

    def fit(reading: Candidate) -> tuple[int, bool]:
        """Rank by how many lines fit, then by whether the text continues the cursor's line."""
        lines = next(place.fit.statement_ends(reading.text + "\n"), "").strip().splitlines()
        return len(lines), not reading.text.startswith("\n")

    return max(ended, key=fit, default=None)


def _fragment(place: Place, candidate: Candidate) -> Candidate | None:
    """Read the reply as the rest of the cursor's line, dropping any part that it repeats."""
    typed, text = place.around.typed.lstrip(), candidate.text.lstrip()
    repeated = (typed[word.start() :] for word in re.finditer(r"\b\w", typed))
    echo = next(filter(text.startswith, repeated), "")
    if typed:
        starts_over = not echo and re.findall(r"\w*", typed)[0] == re.findall(r"\w*", text)[0]
    else:  # it would lack its indentation, or it begins with a line from above
        starts_over = not place.around.typed or text.partition("\n")[0] in place.before
    return None if starts_over else replace(candidate, text=text.removeprefix(echo), restates=False)


def _up_to_its_end(place: Place, candidate: Candidate) -> Candidate:
    constraint, text = place.constraint(insist=True), candidate.text + "\n"
    for line_end in re.finditer(r"\n[ \t]*\S?|\Z", text):
        if isinstance(verdict := constraint.judge(text[: line_end.end()]), Done):
            return replace(candidate, text=verdict.text)
    return candidate


def drop_extra_code(place: Place, candidate: Candidate) -> Candidate:
    """R4: drop what follows the function that the prompt began."""
    around = place.around
    if not place.final or around.function is None:
        return candidate
    code = around.typed + candidate.text
    lines = [line for line in logical_lines(code) if around.blank or line.start > 0]
    outside = next((line for line in lines if line.depth <= around.function.depth), None)
    function_was_finished = not around.awaiting_body and place.starts_own_line(candidate.text)
    if outside is None or (function_was_finished and outside is lines[0]):
        return candidate
    return replace(candidate, text=code[len(around.typed) : outside.start])


def _restated_header(place: Place, lines: Sequence[Line]) -> Line | None:
    """Find the line that redefines the function that the cursor is in."""
    function = place.around.function
    name = function and function.function_name
    return next((line for line in lines if name and line.function_name == name), None)


def _new_part(place: Place, candidate: Candidate) -> Candidate | None:
    """Extract the new code from a reply that repeats the old, with its imports and definitions."""
    around, text = place.around, candidate.text
    lines = logical_lines(text)
    header = _restated_header(place, lines)
    written = [*around.above, *([around.current] if around.awaiting_body else [])]
    known = {line.code for line in written}
    own = [line for line in written if not around.function or line.start > around.function.start]
    skip = lines.index(header) + 1 if header else 0
    repeatable = [line.code for line in (own if header else written)]
    for line in lines[skip:]:
        is_docstring = line.is_string and any(other.is_string for other in own[:1])
        if line.code in repeatable:
            repeatable.remove(line.code)
        elif not (is_docstring or (not header and _is_import(line))):
            break
        skip += 1
    if skip == len(lines):
        return None
    start = text.index("\n", lines[skip - 1].end) + 1 if skip else 0
    is_new_statement = around.blank or around.awaiting_body
    indent = place.statement_indent if is_new_statement else around.current.indent
    addition = place.continuation(moved(text[start:].lstrip("\n"), indent))
    if addition is None:
        return None
    above = lines[: lines.index(header)] if header else lines[:skip]
    imports = [line.code for line in above if _is_import(line) and line.code not in known]
    defined = _new_definitions(text, lines[: len(above) + 1], place.snapshot.text) if header else ()
    return replace(
        candidate, text=addition, imports=tuple(imports), definitions=tuple(defined), restates=False
    )


def _is_import(line: Line) -> bool:
    is_plain = line.is_import and "__future__" not in line.code
    return line.depth == 0 and is_plain and parses_alone(line.code)


def _new_definitions(text: str, lines: Sequence[Line], source: str) -> Iterator[str]:
    """The top-level definitions before the last of `lines` whose names `source` lacks."""
    tops = [line for line in lines if line.depth == 0]
    start = None
    for line, following in pairwise(tops):
        start = line.start if start is None else start
        if line.keyword == "@":
            continue
        code, start = text[start : following.start].strip(), None
        defined = re.search(r"(?:def|class)\s+(\w+)", line.code)
        name = defined if line.keyword in DEFINITIONS else _ASSIGNMENT.match(line.code)
        taken = name and re.search(
            rf"^(?:(?:async )?def |class )?{name[1]}\b", source, re.MULTILINE
        )
        if name and not taken and syntax_error(code) is None:
            yield code
