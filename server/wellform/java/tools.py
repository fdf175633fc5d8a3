"""Finding and running the programs of a Java installation."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from wellform.core.errors import ToolError

_SECONDS = 600


def find(*commands: str) -> str | None:
    """Return the absolute path of the first command that exists, on PATH or at its own path."""
    found = (shutil.which(Path(each).expanduser() if "~" in each else each) for each in commands)
    return next((str(Path(each).absolute()) for each in found if each), None)


def run(command: Sequence[str], folder: Path) -> tuple[int, str]:
    """Run `command`, and return its exit status and all of its output."""
    try:
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ToolError(f"{command[0]} failed: {error}") from None
    return done.returncode, (done.stdout + done.stderr).decode(errors="replace").strip()
