"""The files that an analysis needed and could not read. Each may hide a flow, so each is a gap."""

import re
from collections.abc import Iterator
from pathlib import Path

from wellform.core.errors import SourceError
from wellform.core.findings import Factor, Gap
from wellform.core.text import Snapshot, Span
from wellform.python.files.conventions import is_template
from wellform.python.semantics.index.codebase import Codebase


def unread_files(codebase: Codebase) -> Iterator[Gap]:
    """To be asked after the analysis. A file that the settings exclude is left out on purpose."""
    for path in sorted(codebase.files - {codebase.path}):
        if not codebase.project.excludes(path) and (cause := _cause(codebase, path)):
            reason = f"it depends on {path.parent.name}/{path.name}, which {cause}"
            yield Gap(reason, frozenset({Factor.SECURITY}), _import_of(path, codebase))


def _cause(codebase: Codebase, path: Path) -> str | None:
    files = codebase.project.files
    if codebase.is_readable(path):
        is_broken = not is_template(path) and codebase.is_broken(path)
        return "has a syntax error, or syntax that is newer than this Python" if is_broken else None
    if not files.may_be_file(path):  # such as the `__init__.py` of a namespace package
        return None
    try:
        if files.is_file(path):
            files.content(path)
        else:
            path.stat()
    except (OSError, SourceError) as error:
        return f"cannot be read: {getattr(error, 'strerror', None) or error}"
    return "cannot be read"


def _import_of(path: Path, codebase: Codebase) -> Span:
    """The line that seems to import the file or its package, or else the first."""
    snapshot = Snapshot(codebase.text(codebase.path) or "")
    for name in (path.stem, path.parent.name):
        pattern = rf"^[ \t]*(?:from|import)\b.*\b{re.escape(name)}\b"
        if found := re.search(pattern, snapshot.text, re.MULTILINE):
            return snapshot.line_span(snapshot.point(found.start()).line)
    return snapshot.line_span(1)
