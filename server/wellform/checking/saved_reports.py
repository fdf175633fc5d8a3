"""The cache as the editor uses it: a file that is opened as it was saved is not analysed twice."""

from dataclasses import replace
from pathlib import Path

from wellform.checking.cache import Cache, configuration
from wellform.core.errors import LibraryModelError, SourceError
from wellform.core.findings import Factor, Report
from wellform.core.text import Snapshot
from wellform.python.checker import PythonChecker
from wellform.python.files.file_tree import FileTree, Observed
from wellform.python.files.source_file import SourceFile
from wellform.python.library_models.loading import table_for
from wellform.python.semantics.project import Project
from wellform.settings import Settings


def saved_report(snapshot: Snapshot, settings: Settings, project: Project) -> Report | None:
    """All of the file's findings. None if the cache cannot speak for it, as with unsaved edits."""
    path, buffers = snapshot.path, project.files.buffers
    if path is None or settings.ruff_diagnostics or not _is_saved(path, snapshot.text):
        return None
    if not all(_is_saved(*each) for each in buffers.items()):
        return None
    # A tree of its own remembers no lookups, so all that the analysis needs is observed.
    files = FileTree()
    files.folders, files.observed = project.files.folders, (observed := Observed())
    project = replace(project, files=files, excludes=settings.excludes)
    try:
        inputs = configuration(path, settings, table_for(path, settings, files)), files.folders
    except LibraryModelError:  # the analysis reports it
        return None
    cache = Cache(("editor", path), project, lambda: files.saved_sources(*files.neighbours(path)))
    if (report := cache.get(path, (inputs, snapshot.text), Report)) is None:
        report = PythonChecker(project, settings).rediagnose(snapshot, [Factor.SECURITY])
        # The summaries in memory may be from before, and their lookups are not known.
        observed.read.update(observed.looked_up)
        if not report.gaps:
            cache.put(path, (inputs, snapshot.text), Report, report, observed)
    cache.save()
    return report


def _is_saved(path: Path, source: str) -> bool:
    try:
        return path.is_file() and SourceFile.read(path).snapshot.text == Snapshot.of(source).text
    except (OSError, SourceError):
        return False
