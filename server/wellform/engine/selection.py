"""Which findings the settings ask for: by code, severity and worth, less those in a baseline."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from wellform.core.errors import BaselineError
from wellform.core.findings import GRADES, Finding, Gap, Grade, Report
from wellform.core.languages import Checker
from wellform.core.text import Snapshot
from wellform.engine.baseline import Baseline
from wellform.settings import Settings

_EVERY_CODE = "ALL"
_FAMILIES = ("PL",)
"""Ruff's letters that stand for longer ones. Others do not, so `W` is not the start of `WF101`."""


class Selection:
    def __init__(self, settings: Settings, path: Path | None) -> None:
        self._settings, self._ignored_here = settings, settings.ignored_in(path)

    def allows(self, code: str, grade: Grade, synonyms: Iterable[str] = ()) -> bool:
        """Whether it is looked for, even if it may then be left out as minor.

        As in Ruff, the longer of a selected and an ignored start decides, and a tie ignores.
        """
        settings = self._settings
        least = "notice" if settings.severity == "default" else settings.severity
        selected = max(_longest(settings.select or [_EVERY_CODE], c) for c in (code, *synonyms))
        return (
            GRADES.index(grade) >= GRADES.index(least)
            and selected > _longest(settings.ignore, code)
            and not _longest(self._ignored_here, code)
        )


def shown(checker: Checker, settings: Settings, snapshot: Snapshot, report: Report) -> Report:
    """Settings or a baseline that cannot be read leave a gap in all of the file."""
    selection = Selection(settings, path := snapshot.path)
    selected = [f for f in report.findings if selection.allows(f.code, f.grade, f.synonyms)]
    if leaves_out_minor(settings):
        selected = checker.worth_acting_on(snapshot, selected)
    report = replace(report.showing(selected), gaps=(*report.gaps, *map(Gap, settings.faults)))
    if not (path and report.findings and (file := settings.baseline_for(path))):
        return report
    try:
        baseline = Baseline.read(file, path)
    except BaselineError as error:
        return replace(report, gaps=(*report.gaps, Gap(str(error))))
    new = baseline.new(path, checker.identified(snapshot, report).findings)
    return report.showing(report.findings[at] for at in new)


def leaves_out_minor(settings: Settings) -> bool:
    return not (settings.select or settings.severity in ("notice", "low"))


def minor(settings: Settings, path: Path | None, report: Report) -> tuple[Finding, ...]:
    """The notices and hygiene that `shown` has hidden, in a report without a baseline."""
    allows = Selection(settings, path).allows
    return tuple(f for f in report.hidden if allows(f.code, f.grade, f.synonyms))


def stands_for(start: str, code: str) -> bool:
    splits_the_letters = start.isalpha() and code[len(start) :][:1].isalpha()
    is_start = bool(start) and code.startswith(start)
    return start == _EVERY_CODE or (is_start and (start in _FAMILIES or not splits_the_letters))


def _longest(starts: Iterable[str], code: str) -> float:
    lengths = (0.5 if s == _EVERY_CODE else len(s) for s in starts if stands_for(s, code))
    return max(lengths, default=0)
