"""Places in Python files, behind the engine's `EditorLanguage` protocol."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from wellform.core.errors import SourceError
from wellform.core.findings import Finding
from wellform.core.text import Edit, Snapshot, apply_edits, indent_of, line_end, line_start
from wellform.python.cursor.comment_request import line_below
from wellform.python.cursor.elision import elided
from wellform.python.cursor.repair_examples import examples_for
from wellform.python.cursor.site import PythonSite
from wellform.python.semantics.project import Project
from wellform.python.syntax.grammar import refuse_forbidden_characters, syntax_error
from wellform.python.syntax.indentation import indent_unit
from wellform.python.syntax.lines import BARE_HEADERS, Line, logical_lines

_ONLY_CLOSERS = re.compile(r"[)\]}]+[ \t]*")


@dataclass(frozen=True)
class Python:
    project: Project = field(default_factory=Project)
    comment = "#"

    def cursor_site(self, snapshot: Snapshot, offset: int, reach: int | None = None) -> PythonSite:
        whole = snapshot
        if reach:
            short = replace(snapshot, text=elided(snapshot.text, offset, reach, self.project.facts))
            snapshot, offset = short, short.offset_like(snapshot, offset)
        refuse_forbidden_characters(snapshot.text)
        site = PythonSite(self.project, snapshot, offset, offset, whole=whole)
        around = site.around
        lacks_colon = (
            around.current.keyword in BARE_HEADERS
            and _ONLY_CLOSERS.fullmatch(around.tail)
            and not site.filler
            and not site.fit.complete("")
        )
        if lacks_colon:
            # In `if ready(|)` nothing that is only inserted can finish the header.
            end = line_end(snapshot.text, offset)
            return PythonSite(self.project, snapshot, offset, end, whole=whole)
        return site

    def prompt_site(self, snapshot: Snapshot) -> PythonSite:
        return PythonSite(
            self.project, snapshot, len(snapshot.text), len(snapshot.text), final=True
        )

    def statement_site(self, snapshot: Snapshot, offset: int) -> PythonSite:
        line = _line_at(snapshot.text, offset)
        if line is None or syntax_error(snapshot.text):
            raise SourceError("a repair can only be verified in a file without syntax errors")
        return PythonSite(self.project, snapshot, line.code_start, line.end)

    def line_under_comment(self, snapshot: Snapshot, offset: int) -> Edit | None:
        opening = line_below(snapshot.text, offset)
        if opening is None:
            return None
        opened = replace(snapshot, text=apply_edits(snapshot.text, [opening]))
        site = self.cursor_site(opened, opening.start + len(opening.text))
        return opening if site.comment_request else None

    def line_after(self, snapshot: Snapshot, offset: int) -> Edit:
        text, end = snapshot.text, line_end(snapshot.text, offset)
        line = text[line_start(text, end) : end]
        deeper = (indent_unit(text) or "    ") if line.endswith(":") else ""
        return Edit(end, end, "\n" + indent_of(line) + deeper)

    def repair_examples(self, findings: Sequence[Finding]) -> Sequence[tuple[str, str]]:
        return examples_for(findings)

    def statement_start(self, text: str, offset: int) -> int:
        line = _line_at(text, offset)
        return line.start if line else line_start(text, offset)


def _line_at(text: str, offset: int) -> Line | None:
    return next((line for line in reversed(logical_lines(text)) if line.start <= offset), None)
