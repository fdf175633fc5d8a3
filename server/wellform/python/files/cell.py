"""A notebook's cell as Python: IPython's own syntax is masked, and nothing moves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from wellform.core.errors import SourceError
from wellform.core.findings import Gap
from wellform.core.text import Edit, Point, Snapshot, apply_edits, line_end
from wellform.python.syntax.error_recovery import recover
from wellform.python.syntax.grammar import parses, syntax_error
from wellform.python.syntax.lexer import LEXEME, ending
from wellform.python.syntax.lines import DEFINITIONS, Line, line_from, next_code

_REST = r"(?:\\\n|.)*"
_MAGIC = re.compile(rf"[%!?]{_REST}|[\w.*]+(?:\[.*\][\w.*]*)?\?\??[ \t]*$", re.MULTILINE)
_ASSIGNED_MAGIC = re.compile(
    rf"""(?:[\w.,:*()\[\] \t]|"[^"\\\n]*"|'[^'\\\n]*')+=[ \t]*(?P<magic>(?:!|%[^\W\d]){_REST})"""
)
_FOREIGN_CELL = re.compile(r"%%(?!(?:capture|debug|prun|pypy|python3?|time|timeit)\b)")
_LINE_MAGICS = """
    aimport alias alias_magic autoawait autocall autoindent automagic autoreload autosave bookmark
    cat cd clear code_wrap colors conda config connect_info copy cp ddir debug dhist dirs
    doctest_mode echo ed edit env gui hist history killbgscripts ldir less lf lk ll load load_ext
    loadpy logoff logon logstart logstate logstop ls lsmagic lx macro magic mamba man matplotlib
    micromamba mkdir more mv notebook page pastebin pdb pdef pdoc pfile pinfo pinfo2 pip popd pprint
    precision prun psearch psource pushd pwd pycat pylab qtconsole quickref recall rehashx
    reload_ext ren rep rerun reset reset_selective rm rmdir run save sc set_env store sx system tb
    tensorboard time timeit unalias unload_ext uv who who_ls whos xdel xmode
"""
_BARE_MAGIC = re.compile(rf"\s*(?:{'|'.join(_LINE_MAGICS.split())}) +[^=\s].*\s*")
"""In a cell of one line, IPython's own magics need no `%`."""
_ASYNC = re.compile(rf"\bawait\b|\basync\s+(?:for|with)\b|{LEXEME.pattern}", LEXEME.flags)
_AWAIT_IN_FIELD = re.compile(r"(?<=\{)await\b")
_FUTURE = re.compile(r"from\s+__future__\b")


@dataclass(frozen=True)
class Cell:
    source: Snapshot
    masks: tuple[Edit, ...]
    text: str
    problem: Gap | None
    lead: str = ""
    """What must come before `text` if it is to compile."""
    closing: str = ""
    """What keeps an open string or bracket from running on into the next cell."""

    def is_masked(self, offset: int) -> bool:
        return any(mask.start <= offset < mask.end for mask in self.masks)

    def allows(self, edit: Edit) -> bool:
        """Whether `edit` keeps clear of masked text. Whole lines may go right beside it."""
        start = edit.start if edit.text[:1] in ("", "\n") else edit.start - 1
        end = edit.end if edit.text[-1:] in ("", "\n") else edit.end + 1
        return not any(
            # A cell magic has to stay first.
            start < mask.end and (mask.start < end or self.source.text.startswith("%%", mask.start))
            for mask in self.masks
        )


def read_cell(source: str, follows_code: bool) -> Cell:
    snapshot, masks = Snapshot(source), tuple(_masks(source, follows_code))
    text = apply_edits(source, masks)
    first = next_code(text, 0)
    lead = "if 1:\n" if first and first[1] else ""  # IPython dedents a cell
    try:
        error = syntax_error(lead + text)
        if error is None:
            return Cell(snapshot, masks, text, None, lead)
        line = min(max((error.lineno or 1) - lead.count("\n"), 1), snapshot.line_count)
        start = snapshot.offset(Point(line, 1))
        span = snapshot.span(start, line_end(source, start))
        problem = Gap(f"syntax error on line {line}: {error.msg}", span=span)
        if recovered := recover(lead + text):
            left_open = ending(text)
            quote = f" {left_open.quote}" if len(left_open.quote) == 3 else ""
            closers = f"\n{left_open.closers}" if left_open.closers else ""
            is_alone = len({patch.line for patch in recovered.patches}) == 1
            problem = replace(problem, provisional=is_alone)
            return Cell(snapshot, masks, text, problem, lead, quote + closers)
    except SourceError as refusal:
        problem = Gap(str(refusal), span=snapshot.span(0, line_end(source, 0)))
    whole = _mask(source, 0, len(source))
    return Cell(snapshot, (whole,), whole.text, problem)


def _masks(source: str, follows_code: bool) -> Iterator[Edit]:
    if _BARE_MAGIC.fullmatch(source) and not parses(source.strip()):
        yield _mask(source, 0, len(source))
        return
    offset, definition = 0, None
    while line := line_from(source, offset, cut_off=True):
        start, end = line.code_start, line.end
        if definition and line.depth <= definition.depth:
            definition = None
        if _FOREIGN_CELL.match(source, start):
            yield _mask(source, start, len(source))
            return
        if magic := _MAGIC.match(source, start):
            end = magic.end()
            yield _mask(source, start, end, "_" if line.indent else "")
        elif magic := _ASSIGNED_MAGIC.match(source, start):
            end = magic.end()
            yield _mask(source, magic.start("magic"), end, "_")
        elif not line.indent and (
            line.keyword == "global" or (follows_code and _FUTURE.match(line.code))
        ):  # these two compile in any cell, but not just anywhere in a module
            yield _mask(source, start, end)
        elif definition is None and line.keyword in DEFINITIONS:
            definition = line
        elif definition is None:
            yield from _async_masks(source, line)
        offset = line_end(source, end) + 1


def _async_masks(source: str, line: Line) -> Iterator[Edit]:
    """Mask top-level async syntax. `await x` becomes `+x`, which keeps the indentation valid."""
    for match in _ASYNC.finditer(source, line.code_start, line.end):
        if match[0] == "await":
            yield _mask(source, *match.span(), "+")
        elif match[0].startswith("async"):
            yield _mask(source, *match.span(), match[0].split()[1])
        elif match["string"] and source.endswith(("f", "F", "fr"), 0, match.start()):
            for field in _AWAIT_IN_FIELD.finditer(source, *match.span()):
                yield _mask(source, *field.span(), "+")


def _mask(source: str, start: int, end: int, stand_in: str = "") -> Edit:
    return Edit(start, end, stand_in + re.sub(".", " ", source[start + len(stand_in) : end]))
