"""Replace the content of some files, each in one step, or leave them all as they were."""

import os
import re
import shutil
import stat
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from wellform.checking.outcome import Revision, explain
from wellform.core.errors import SourceError

CHANGED = "the file changed while it was being checked"
_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_DRAFT = re.compile(r"\.wellform-(?P<process>\d{1,9})-[0-9a-f]{8}\.draft")
_DRAFT_SECONDS = 60


class NotSavedError(SourceError):
    def __init__(self, path: Path, cause: Exception) -> None:
        super().__init__(explain(cause))
        self.path = path


def save(path: Path, old: bytes, new: bytes) -> None:
    """Refuses unless the file still holds `old`. A symbolic link is written through."""
    with _drafted(path, new) as draft:
        _replace(path, old, draft)


def save_all(revisions: Sequence[Revision]) -> None:
    """Every draft is written before a file is touched. If one then fails, the others go back."""
    with ExitStack() as drafts:
        ready = []
        for revision in revisions:
            with _blaming(revision.path):
                ready.append(drafts.enter_context(_drafted(revision.path, revision.new)))
        try:
            for revision, draft in zip(revisions, ready, strict=True):
                with _blaming(revision.path):
                    _replace(revision.path, revision.old, draft)
        except BaseException:  # also a signal
            for (path, old, new), draft in zip(revisions, ready, strict=True):
                with suppress(OSError, SourceError):
                    if not draft.exists():
                        save(path, new, old)
            raise


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, SourceError) as error:
        raise NotSavedError(path, error) from None


@contextmanager
def _drafted(path: Path, new: bytes) -> Iterator[Path]:
    target = path.resolve()
    status = target.stat()
    if not stat.S_ISREG(status.st_mode):
        raise SourceError("it is not a regular file")
    # Renaming over a file needs no right to write it, and root is granted every right.
    if not (status.st_mode & _WRITABLE and os.access(target, os.W_OK)):
        raise SourceError("the file is read-only")
    draft = target.with_name(f".wellform-{os.getpid()}-{token_hex(4)}.draft")
    try:
        with open(draft, "xb", opener=_create_private) as file:
            file.write(new)
            file.flush()
            os.fsync(file.fileno())
        _copy_attributes(target, status, draft)
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def remove_abandoned_drafts(paths: Iterable[Path]) -> None:
    """Remove what a run that was killed in `save` has left beside these files."""
    for folder in {Path(os.path.realpath(path)).parent for path in paths}:
        with suppress(OSError):
            for name in filter(None, map(_DRAFT.fullmatch, os.listdir(folder))):  # noqa: PTH208
                # The number may have passed to another process, but no draft lasts long.
                age = time.time() - (folder / name[0]).lstat().st_ctime
                if age > _DRAFT_SECONDS or not _is_running(int(name["process"])):
                    (folder / name[0]).unlink()


def _is_running(process: int) -> bool:
    import psutil  # slow to import, and seldom needed

    return psutil.pid_exists(process)


def _replace(path: Path, old: bytes, draft: Path) -> None:
    target = path.resolve()
    if target.read_bytes() != old:
        raise SourceError(CHANGED)
    try:
        draft.replace(target)
    except PermissionError:
        if sys.platform == "win32":  # its own words are "Access is denied"
            raise SourceError("the file is open in another program") from None
        raise


def _create_private(path: str, flags: int) -> int:
    try:
        return os.open(path, flags, 0o600)
    except PermissionError:
        raise SourceError("the file's folder is read-only") from None


def _copy_attributes(target: Path, status: os.stat_result, draft: Path) -> None:
    if sys.platform != "win32":
        with suppress(PermissionError):  # only root may give a file away
            os.chown(draft, -1, status.st_gid)
            os.chown(draft, status.st_uid, -1)
    shutil.copystat(target, draft)
    os.utime(draft)  # or caches and build tools would miss the change
