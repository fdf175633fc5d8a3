"""The user has made a change that other places need too: its rules are applied there."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from wellform.core.lessons import Proposal
from wellform.core.text import Edit, Snapshot, apply_edits, line_end, line_start
from wellform.python.next_edits.evidence import Evidence
from wellform.python.next_edits.imports import imports_for
from wellform.python.next_edits.matching import Matcher
from wellform.python.next_edits.neighbours import mentioning
from wellform.python.next_edits.statements import Statement, from_the_cursor, statements_at
from wellform.python.semantics.project import Project

_MOST_STATEMENTS = 500
"""That are read in a file, for one rule."""
_MOST_PARSED_IN_VAIN = 20_000
_Match = tuple[Matcher, Edit]


@dataclass(frozen=True)
class Repetition:
    project: Project
    evidence: Sequence[Evidence]
    """For the rules of one change. What several do to one line is proposed at once."""

    def proposals(self, snapshot: Snapshot, cursor: int) -> Iterator[Proposal]:
        text, failures = snapshot.text, 0
        offsets = {at for each in self.evidence for at in each.matcher.candidates(text)}
        nearest = statements_at(text, from_the_cursor(offsets, text, cursor))
        for statement in islice(nearest, _MOST_STATEMENTS):
            lines = self._matches(statement, snapshot)
            for line in from_the_cursor(lines, text, cursor):
                if edit := _joined(text, statement, lines[line]):
                    yield self._with_imports(snapshot, edit)
                elif (failures := failures + len(statement.code)) > _MOST_PARSED_IN_VAIN:
                    return

    def other_files(self, snapshot: Snapshot) -> Iterable[Snapshot]:
        wanted = (each.matcher for each in self.evidence if each.spreads)
        needles = {text for each in wanted for text in each.needles[:1] if text[0].isalnum()}
        pattern = "|".join(map(re.escape, sorted(needles)))
        return mentioning(self.project, snapshot.path, pattern) if needles else ()

    def _matches(self, statement: Statement, snapshot: Snapshot) -> dict[int, list[_Match]]:
        """Those that are likely to be right, by the start of their line."""
        lines = defaultdict(list)
        for each in self.evidence:
            for edit in each.matcher.edits(statement):
                if each.admits(snapshot, end := statement.start + edit.end):
                    lines[line_start(snapshot.text, end)].append((each.matcher, edit))
        return lines

    def _with_imports(self, snapshot: Snapshot, edit: Edit) -> Proposal:
        """If the edit needs an import, that comes first."""
        change, title = self.evidence[0].work[-1], "Make the same change here"
        after, model = snapshot.edited([edit]), Snapshot(change.after, change.path)
        needed = imports_for(self.project, after, edit.start, edit.start + len(edit.text), model)
        if imports := [each for each in needed if each.edit.end <= edit.start]:
            followers = (*(each.edit for each in imports[1:]), edit)
            return replace(imports[0], snapshot=snapshot, followers=followers)
        return Proposal(title, snapshot, edit)


def _joined(text: str, statement: Statement, matches: Sequence[_Match]) -> Edit | None:
    """One edit of the file for the matches on a line. Of two that overlap, the first holds."""
    code, taken = statement.code, list[Edit]()
    for matcher, edit in matches:
        is_clear = all(other.end < edit.start or edit.end < other.start for other in taken)
        if is_clear and matcher.does_the_same(code, edit):
            taken.append(edit)
    if not taken:
        return None
    if not (new := apply_edits(code, taken)):
        return _removal(text, statement)
    start, end = min(taken).start, max(taken).end
    return Edit(
        statement.start + start, statement.start + end, new[start : len(new) - len(code) + end]
    )


def _removal(text: str, statement: Statement) -> Edit | None:
    start, end = line_start(text, statement.start), line_end(text, statement.end)
    is_alone = text[start:end].strip() == statement.code
    return Edit(start, min(end + 1, len(text)), "") if is_alone else None
