"""The baselines of one run: what they accept, what is stale in them, and writing one anew."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from wellform.checking.file_settings import FileSettings, resolve_dotdot
from wellform.checking.outcome import Outcome, Stage, explain
from wellform.checking.saving import save
from wellform.core.errors import BaselineError, SourceError
from wellform.engine.baseline import Accepted, Baseline, in_order, written

_LOCK_SECONDS = 60


@dataclass
class _Use:
    baseline: Baseline
    first: Path
    """The file that it was first needed for."""
    outcomes: list[Outcome] = field(default_factory=list)
    checked: set[str] = field(default_factory=set)


class Baselines:
    def __init__(self, settings: FileSettings, paths: Sequence[Path], *, writing: bool) -> None:
        """`paths` are those that the run was given. With `writing`, every finding is accepted."""
        self._settings, self._writing = settings, writing
        self._given = [resolve_dotdot(each / "-").absolute().parent for each in paths]
        self._uses: dict[Path, _Use] = {}
        for path in paths:
            self.load(path / "-" if os.path.isdir(path) else path)  # noqa: PTH112

    def load(self, path: Path) -> _Use | None:
        """Read the baseline of the file at `path`, or raise. To be called before it is fixed."""
        file = self._settings.settings(path).baseline_for(path := resolve_dotdot(path))
        if file and file not in self._uses:
            self._uses[file] = _Use(Baseline.read(file, path, may_be_missing=self._writing), path)
        return self._uses[file] if file else None

    def applied(self, outcome: Outcome) -> Outcome:
        """The outcome without the findings that are accepted."""
        if (use := self.load(outcome.path)) is None:
            return outcome
        if _is_whole(outcome):
            use.checked.add(use.baseline.name_of(outcome.path))
        findings = [each.finding for each in outcome.entries]
        if self._writing:
            use.outcomes.append(outcome)
        new = [] if self._writing else use.baseline.new(outcome.path, findings)
        entries = tuple(outcome.entries[at] for at in new)
        minor = tuple(outcome.minor[at] for at in use.baseline.new(outcome.path, outcome.minor))
        accepted = len(findings) - len(entries) + len(outcome.minor) - len(minor)
        return replace(outcome, entries=entries, accepted=accepted, minor=minor)

    def stale(self) -> list[Accepted]:
        return in_order(entry for use in self._uses.values() for entry in self._stale(use))

    def write(self) -> None:
        """Each is read again under a lock, since another run may have written it meanwhile."""
        from filelock import SoftFileLock, Timeout  # its import would slow every run

        for file, use in self._uses.items():
            lock = f"{os.path.realpath(file)}.lock"
            try:
                with SoftFileLock(lock, timeout=_LOCK_SECONDS):
                    use.baseline = Baseline.read(file, use.first, may_be_missing=True)
                    data = written(self._renewed(use)).encode()
                    if file.exists():
                        save(file, file.read_bytes(), data)
                    else:
                        file.write_bytes(data)
            except (OSError, SourceError) as error:
                held = f"another run holds {lock}; if none is running, delete that"
                cause = held if isinstance(error, Timeout) else explain(error)
                raise BaselineError(f"the baseline {file} cannot be written: {cause}") from None

    def _renewed(self, use: _Use) -> Iterator[Accepted]:
        """The run's findings, and the entries that it could not have found again."""
        baseline = use.baseline
        for outcome in use.outcomes:
            findings = [each.finding for each in outcome.entries]
            if _is_whole(outcome):
                baseline.new(outcome.path, findings)
                # What is left out today stays accepted if it was, but is not accepted unseen.
                unseen = set(baseline.new(outcome.path, outcome.minor))
                findings += (each for at, each in enumerate(outcome.minor) if at not in unseen)
            else:  # its old entries may know more than this run, so they stay
                before = baseline.unused.copy()
                findings = [findings[at] for at in baseline.new(outcome.path, findings)]
                yield from (before - baseline.unused).elements()
            yield from baseline.entries_for(outcome.path, findings)
        yield from (baseline.unused - Counter(self._stale(use))).elements()

    def _stale(self, use: _Use) -> Iterator[Accepted]:
        """The unused entries that this run would have found, if they were still there."""
        baseline = use.baseline
        for entry in baseline.unused.elements():
            path = resolve_dotdot(baseline.root / entry.path)
            was_covered = any(map(path.is_relative_to, self._given)) and baseline.is_gone(entry)
            was_checked = entry.path in use.checked or was_covered
            if was_checked and self._settings.reports(path, entry.code, entry.severity):
                yield entry


def _is_whole(outcome: Outcome) -> bool:
    return not outcome.skipped and all(f.stage is not Stage.UNCHECKED for f in outcome.failures)
