"""Replace a file's content in one step, or leave the file as it was."""

import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import mkstemp

from wellform.core.errors import SourceError

_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def save(path: Path, old: bytes, new: bytes) -> None:
    """Refuses unless the file still holds `old`. A symbolic link is written through."""
    target = path.resolve()
    status = target.stat()
    if not stat.S_ISREG(status.st_mode):
        raise SourceError("it is not a regular file")
    # Renaming over a file needs no right to write it, and root is granted every right.
    if not (status.st_mode & _WRITABLE and os.access(target, os.W_OK)):
        raise SourceError("the file is read-only")
    try:
        descriptor, name = mkstemp(prefix=".wellform-", dir=target.parent)
    except PermissionError:
        raise SourceError("the file's folder is read-only") from None
    temporary = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(descriptor)
        _copy_attributes(target, status, temporary)
        if target.read_bytes() != old:
            raise SourceError("the file changed while it was being checked")
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _copy_attributes(target: Path, status: os.stat_result, temporary: Path) -> None:
    if sys.platform != "win32":
        with suppress(PermissionError):  # only root may give a file away
            os.chown(temporary, -1, status.st_gid)
            os.chown(temporary, status.st_uid, -1)
    shutil.copystat(target, temporary)
    os.utime(temporary)  # or caches and build tools would miss the change
