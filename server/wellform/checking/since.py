"""`--since`: the findings of the merge base are a baseline, which is made when it is needed."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from wellform.checking.file_settings import FileSettings
from wellform.checking.git import Repository, TreeEntry
from wellform.checking.job import Job
from wellform.checking.outcome import Outcome
from wellform.checking.run import Run
from wellform.core.errors import WellformError
from wellform.engine.baseline import Accepted, Baseline
from wellform.python.files.conventions import TEMPLATE_SUFFIXES
from wellform.python.files.walk import MODULE_SUFFIXES
from wellform.settings import Settings
from wellform.settings.layers import Layer

_CHECKED = (*MODULE_SUFFIXES, ".ipynb")
_READ = (*_CHECKED, "", ".pyi", ".toml", ".cfg", ".ini", ".yaml", ".yml", *TEMPLATE_SUFFIXES)
"""Code, templates, and what settings, requirements and library models are kept in."""


class MergeBase:
    """Raises at once if the paths are not in one repository, or the commit cannot be found."""

    def __init__(self, revision: str, paths: Sequence[Path], flags: Layer, processes: int) -> None:
        self._flags, self._processes = flags, processes
        try:
            self._repository = _holding_all(paths)
            self.commit = self._repository.merge_base(revision)
        except WellformError as error:
            raise WellformError(f"--since: {error}") from None

    def introduced(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        """The outcomes with only the findings that the merge base had not."""
        flagged = [each.path for each in outcomes if each.entries]
        baseline = Baseline(self._findings(flagged) if flagged else (), self._repository.root)

        def news(outcome: Outcome) -> Outcome:
            new = baseline.new(outcome.path, [each.finding for each in outcome.entries])
            return replace(outcome, entries=tuple(outcome.entries[at] for at in new))

        return [news(each) if each.entries else each for each in outcomes]

    def _findings(self, paths: Sequence[Path]) -> list[Accepted]:
        """Those of the old versions of the files, and of the files that they may have been."""
        root = self._repository.root
        today = {Baseline((), root).name_of(path) for path in paths}
        with TemporaryDirectory(prefix="wellform-", ignore_cleanup_errors=True) as scratch:
            copy = Path(os.path.realpath(scratch), root.name or "root")
            try:
                old = _write_out(self._repository, self.commit, copy)
            except WellformError as error:
                raise WellformError(f"--since: {error}") from None
            gone = {n for n in old if _suffix(n) in _CHECKED and not os.path.isfile(root / n)}  # noqa: PTH113
            jobs = list(self._jobs(sorted(today & old | gone), copy))
            baseline = Baseline((), copy)
            with closing(Run(jobs).outcomes(self._processes)) as outcomes:
                found = [(o.path, [each.finding for each in o.entries]) for o in outcomes]
            return [entry for pair in found for entry in baseline.entries_for(*pair)]

    def _jobs(self, names: Iterable[str], copy: Path) -> Iterator[Job]:
        """A file has the settings that it had then. If those were broken, it has today's."""
        root, here = self._repository.root, Path.cwd()
        start = copy / here.relative_to(root) if here.is_relative_to(root) else copy
        then = FileSettings(self._flags, lambda _: None, start=start)
        now = FileSettings(self._flags, lambda _: None)
        for name in names:
            try:
                if not then.excludes(copy / name):
                    yield Job(copy / name, then.settings(copy / name), identifies=True)
            except WellformError:
                with suppress(WellformError):
                    settings = _portable(now.settings(root / name), root / name)
                    yield Job(copy / name, settings, identifies=True)


def _holding_all(paths: Sequence[Path]) -> Repository:
    """The others may be its submodules."""
    found = {Repository.around(path) for path in paths}
    outermost = min(found, key=lambda each: len(each.root.parts))
    if not all(each.root.is_relative_to(outermost.root) for each in found):
        raise WellformError("the paths are in more than one Git repository")
    return outermost


def _portable(settings: Settings, path: Path) -> Settings:
    """The settings of the file at `path`, with library models that are found from anywhere."""
    models = [str(each) for each in settings.library_models_for(path)]
    return settings.model_copy(update={"library_models": models})


def _write_out(repository: Repository, commit: str, folder: Path) -> set[str]:
    """Write what a check may read of a commit into a new folder, and return the files' names."""
    (folder / ".git").mkdir(parents=True)  # it marks the root of a project
    names, links = set(), []
    for name, is_link, content in _files(repository, commit):
        path = folder / name
        if ".." in path.parts or not path.is_relative_to(folder):
            continue
        with suppress(OSError):  # a name that this system cannot have; its findings count as new
            path.parent.mkdir(parents=True, exist_ok=True)
            if is_link:
                links.append((path, os.fsdecode(content)))
            else:
                path.write_bytes(content)
                names.add(name)
    for path, target in links:  # last, so that nothing is written through one
        with suppress(OSError, ValueError):
            path.symlink_to(target)
    return names


def _files(repository: Repository, commit: str) -> Iterator[tuple[str, bool, bytes]]:
    """Each one's name, whether it is a link, and its content."""
    tree = list(repository.tree(commit))
    wanted = [e for e in tree if not e.is_submodule and (e.is_link or _suffix(e.name) in _READ)]
    for entry, content in zip(wanted, repository.contents(wanted), strict=True):
        yield entry.name, entry.is_link, content
    for entry in tree:
        if entry.is_submodule:
            yield from _files_of_submodule(repository.root / entry.name, entry)


def _files_of_submodule(root: Path, entry: TreeEntry) -> Iterator[tuple[str, bool, bytes]]:
    """None unless it is checked out, and has the commit."""
    if os.path.lexists(root / ".git"):
        with suppress(WellformError):
            for name, is_link, content in _files(Repository(root), entry.object_id):
                yield f"{entry.name}/{name}", is_link, content
            yield f"{entry.name}/.git", False, b""


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
