"""Runs generated code in a child process, with a scratch folder and limits on time and memory.

This guards against accidents. It is no defence against code that is out to do harm.
"""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from wellform.core.errors import WellformError

SECONDS = 5

_BYTES = 1 << 30
# A program that calls `exit()` before its tests have run must not count as passing them.
_PASSED = 73
_RUNNER = f"""\
import os, resource, runpy, sys
for limit, most in (("CPU", int(sys.argv[1])), ("AS", {_BYTES}), ("FSIZE", {_BYTES >> 6})):
    try:
        resource.setrlimit(getattr(resource, "RLIMIT_" + limit), (most, most))
    except ValueError:  # macOS has no limit on the address space
        pass
runpy.run_path("program.py", run_name="__main__")
os._exit({_PASSED})
"""
# The limit is on CPU time, so that a busy machine fails nothing. This stops programs that sleep.
_WALL_CLOCK_FACTOR = 4


def passes(program: str, seconds: int = SECONDS) -> bool:
    """Whether `program` runs to its end without an exception."""
    if os.name != "posix":
        raise WellformError("generated code is only run on Linux and macOS, which can limit it")
    with TemporaryDirectory(prefix="wellform-", ignore_cleanup_errors=True) as folder:
        Path(folder, "program.py").write_text(program, "utf-8", errors="replace")
        quiet = subprocess.DEVNULL
        child = subprocess.Popen(
            [*network_barrier(), sys.executable, "-I", "-c", _RUNNER, str(seconds)],
            cwd=folder,
            env={"HOME": folder, "TMPDIR": folder, "PATH": os.defpath},
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            start_new_session=True,
        )
        try:
            return child.wait(seconds * _WALL_CLOCK_FACTOR) == _PASSED
        except subprocess.TimeoutExpired:
            return False
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()


@cache
def network_barrier() -> tuple[str, ...]:
    """The command prefix that cuts a program off from the network; empty if there is none here."""
    if unshare := shutil.which("unshare"):
        command = (unshare, "--user", "--net")
        if subprocess.run([*command, "true"], capture_output=True).returncode == 0:
            return command
    return ()
