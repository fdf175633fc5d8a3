"""Ask Jedi in a process of its own, which is the only way to give it a deadline."""

import json
import sys
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from threading import Lock, Timer
from time import monotonic
from typing import Any

from wellform.core.errors import ToolError

DEADLINE_SECONDS = 8
# Without -P, a module in the working directory could stand in for one of Jedi's.
_COMMAND = [sys.executable, "-P", "-m", f"{__package__}.jedi_lookup"]


class JediProcess:
    """Starts at the first question, and again at the one after a failure. It ends with ours."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None
        self._lock = Lock()

    def ask(self, question: object) -> Any:
        with self._lock:
            if self._process is None:
                self._process = Popen(_COMMAND, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
            process, started = self._process, monotonic()
            assert process.stdin and process.stdout
            (deadline := Timer(DEADLINE_SECONDS, process.kill)).start()
            try:
                process.stdin.write(json.dumps(question).encode() + b"\n")
                process.stdin.flush()
                return json.loads(process.stdout.readline())
            except (OSError, ValueError):
                self._process = None
                with suppress(OSError), process:
                    process.kill()
                is_late = monotonic() - started >= DEADLINE_SECONDS
                cause = f"no answer within {DEADLINE_SECONDS} s" if is_late else "its process died"
                raise ToolError(cause) from None
            finally:
                deadline.cancel()
