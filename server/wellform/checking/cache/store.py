"""The cache's files. One that cannot be read is an empty one."""

import json
import os
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from tempfile import mkstemp
from typing import Any

MOST_BYTES = 200_000_000
"""For all projects together. Those that were checked least recently go first."""
_NOT_FOR_CHECKING = {"__pycache__", "models", "evaluation", "lsp", "training"}


def load(file: Path) -> dict[str, Any]:
    """Empty unless this version wrote the file, and it is whole."""
    with suppress(OSError, ValueError):
        seal, _, body = file.read_text("ascii").partition("\n")
        if seal == _seal(body):
            return dict(json.loads(body))
    return {}


def dump(file: Path, content: object) -> None:
    """Only the user may read it, as it quotes their code. Of two runs, the later one wins."""
    body = json.dumps(content)
    if len(data := f"{_seal(body)}\n{body}".encode()) > MOST_BYTES:
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = mkstemp(dir=file.parent)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(data)
        Path(draft).replace(file)
    finally:
        Path(draft).unlink(missing_ok=True)
    _trim(file.parent)


def _trim(folder: Path) -> None:
    statuses, total = {file: file.stat() for file in folder.iterdir()}, 0
    for file in sorted(statuses, key=lambda file: statuses[file].st_mtime_ns, reverse=True):
        total += statuses[file].st_size
        if total > MOST_BYTES:
            file.unlink(missing_ok=True)


def _seal(body: str) -> str:
    """The first line of a cache's file."""
    return json.dumps({"version": _version(), "digest": digest(body)})


def digest(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


@cache
def _version() -> str:
    """It changes with Python, and with any file of Wellform's or of Bandit's."""
    hashed = sha256(sys.version.encode())
    for package in ("wellform", "bandit"):
        spec = find_spec(package)
        assert spec and spec.submodule_search_locations
        for folder, below, names in os.walk(spec.submodule_search_locations[0]):
            below[:] = sorted(set(below) - _NOT_FOR_CHECKING)
            for name in sorted(names):
                hashed.update(Path(folder, name).read_bytes())
    return hashed.hexdigest()
