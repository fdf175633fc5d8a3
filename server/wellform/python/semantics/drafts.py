"""The project as it would be after some changes that are not saved yet."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace

from wellform.core.text import Snapshot
from wellform.python.semantics.project import Project


def with_drafts(project: Project, snapshots: Iterable[Snapshot]) -> Project:
    """The view shares the facts, whose keys hold the content. It adds no file, so no notebook."""
    files = copy(project.files)
    drafts = {each.path.absolute(): each.text for each in snapshots if each.path and not each.cells}
    files.buffers = {**files.buffers, **drafts}
    return replace(project, files=files)
