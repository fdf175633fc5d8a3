"""The baselines of one run: what they accept, what is stale in them, and writing one anew."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from os.path import isdir
from pathlib import Path

from wellform.checking.file_settings import FileSettings, resolve_dotdot
from wellform.checking.outcome import Outcome, Stage, explain
from wellform.checking.saving import save
from wellform.core.errors import BaselineError, SourceError
from wellform.engine.baseline import Accepted, Baseline, written


@dataclass
class _Use:
    baseline: Baseline
    checked: set[str] = field(default_factory=set)
    found: list[Accepted] = field(default_factory=list)


class Baselines:
    def __init__(self, settings: FileSettings, paths: Sequence[Path], *, writing: bool) -> None:
        """`paths` are those that the run was given. With `writing`, every finding is accepted."""
        self._settings, self._writing = settings, writing
        self._given = [resolve_dotdot(each / "-").absolute().parent for each in paths]
        self._uses: dict[Path, _Use] = {}
        for path in paths:
            self.load(path / "-" if isdir(path) else path)  # noqa: PTH112

    def load(self, path: Path) -> None:
        """Raise now if the file's baseline cannot be read, so that nothing is fixed before."""
        self._use(path)

    def applied(self, outcome: Outcome) -> Outcome:
        """The outcome without the findings that are accepted."""
        if (use := self._use(outcome.path)) is None:
            return outcome
        findings = [each.finding for each in outcome.entries]
        if not outcome.skipped and all(f.stage is not Stage.UNCHECKED for f in outcome.failures):
            use.checked.add(use.baseline.name_of(outcome.path))
        new = use.baseline.new(outcome.path, findings)
        if self._writing:
            use.found += use.baseline.entries_for(outcome.path, findings)
        entries = () if self._writing else tuple(outcome.entries[at] for at in new)
        return replace(outcome, entries=entries, accepted=len(findings) - len(entries))

    def stale(self) -> list[Accepted]:
        return sorted(entry for use in self._uses.values() for entry in self._stale(use))

    def write(self) -> None:
        """Entries that this run could not have found again are kept."""
        for file, use in self._uses.items():
            kept = use.baseline.unused - Counter(self._stale(use))
            data = written([*kept.elements(), *use.found]).encode()
            try:
                if file.exists():
                    save(file, file.read_bytes(), data)
                else:
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(data)
            except (OSError, SourceError) as error:
                cause = explain(error)
                raise BaselineError(f"the baseline {file} cannot be written: {cause}") from None

    def _use(self, path: Path) -> _Use | None:
        file = self._settings.settings(path).baseline_for(path := resolve_dotdot(path))
        if file and file not in self._uses:
            self._uses[file] = _Use(Baseline.read(file, path, may_be_missing=self._writing))
        return self._uses[file] if file else None

    def _stale(self, use: _Use) -> Iterator[Accepted]:
        """The unused entries that this run would have found, if they were still there."""
        baseline = use.baseline
        for entry in baseline.unused.elements():
            path = resolve_dotdot(baseline.root / entry.path)
            was_covered = any(map(path.is_relative_to, self._given)) and baseline.is_gone(entry)
            was_checked = entry.path in use.checked or was_covered
            if was_checked and self._settings.reports(path, entry.code, entry.severity):
                yield entry
