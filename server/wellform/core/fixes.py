"""Exact repairs, and how their edits are trimmed and combined."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from os.path import commonprefix
from pathlib import Path

from wellform.core.findings import Finding, Report
from wellform.core.text import Edit, Snapshot, apply_edits


class Safety(StrEnum):
    SAFE = "safe"
    """Behaviour is kept for legitimate input."""
    UNSAFE = "unsafe"
    """The title says what changes."""
    MANUAL = "manual"
    """Never applied automatically."""


AUTOMATIC = (Safety.SAFE, Safety.UNSAFE)


@dataclass(frozen=True)
class FileEdits:
    """Edits to a file other than the finding's own."""

    before: Snapshot
    """Its path is absolute."""
    edits: tuple[Edit, ...]

    @property
    def path(self) -> Path:
        assert self.before.path
        return self.before.path

    @cached_property
    def after(self) -> Snapshot:
        return self.before.edited(self.edits)


@dataclass(frozen=True)
class Fix:
    title: str
    edits: tuple[Edit, ...]
    """In order, and no two of them touch."""
    safety: Safety
    elsewhere: tuple[FileEdits, ...] = ()
    """The other files that it changes. All of its edits are made, or none."""
    claims: frozenset[Hashable] = frozenset()
    """The variables that it adds. Another fix that was made for the same text may not share one."""


@dataclass(frozen=True)
class Fixed:
    """The result of applying every fix that can be applied."""

    edits: tuple[Edit, ...]
    """The edits to the original text, ordered as in a `Fix`."""
    repaired: tuple[Finding, ...]
    """The original text's findings that are gone."""
    report: Report
    """The report on the fixed text."""
    elsewhere: tuple[FileEdits, ...] = ()


def united(changes: Iterable[FileEdits]) -> tuple[FileEdits, ...]:
    """One for each file, in which equal edits are shared."""
    by_file = defaultdict[Snapshot, set[Edit]](set)
    for change in changes:
        by_file[change.before].update(change.edits)
    return tuple(FileEdits(before, tuple(sorted(edits))) for before, edits in by_file.items())


def followed_by(first: Iterable[FileEdits], second: Iterable[FileEdits]) -> tuple[FileEdits, ...]:
    """As `composed`, for several files."""
    by_path = {change.path: change for change in first}
    for change in second:
        old = by_path.get(change.path, FileEdits(change.before, ()))
        edits = composed(old.before.text, old.edits, change.edits)
        by_path[change.path] = FileEdits(old.before, edits)
    return tuple(by_path.values())


def minimal(text: str, edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """The same change to `text`, with edits that touch joined and unchanged ends left out."""
    joined: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if joined and joined[-1].end == edit.start:
            joined[-1] = Edit(joined[-1].start, edit.end, joined[-1].text + edit.text)
        else:
            joined.append(edit)
    return tuple(_trimmed(text, e) for e in joined if e.text != text[e.start : e.end])


def _trimmed(text: str, edit: Edit) -> Edit:
    old, new = text[edit.start : edit.end], edit.text
    head = len(commonprefix([old, new]))  # noqa: RUF071
    tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]))  # noqa: RUF071
    return Edit(edit.start + head, edit.end - tail, new[head : len(new) - tail])


def composed(text: str, first: Sequence[Edit], second: Sequence[Edit]) -> tuple[Edit, ...]:
    """Edits to `text` that do what `first` does, and then what `second` does to the result."""
    middle, shift = apply_edits(text, first), 0
    # Each stretch of `middle` that either step changes, and how much the first made it grow.
    stretches: list[tuple[int, int, int, list[Edit]]] = [(e.start, e.end, 0, [e]) for e in second]
    for edit in first:
        start = edit.start + shift
        stretches.append((start, start + len(edit.text), edit.growth, []))
        shift += edit.growth
    joined: list[tuple[int, int, int, list[Edit]]] = []
    for start, end, grown, later in sorted(stretches):
        if joined and start <= joined[-1][1]:
            start, last_end, last_grown, last_later = joined.pop()
            end, grown, later = max(end, last_end), grown + last_grown, last_later + later
        joined.append((start, end, grown, later))
    edits, shift = [], 0
    for start, end, grown, later in joined:
        inside = (Edit(e.start - start, e.end - start, e.text) for e in later)
        new = apply_edits(middle[start:end], inside)
        edits.append(Edit(start - shift, end - shift - grown, new))
        shift += grown
    return minimal(text, edits)
