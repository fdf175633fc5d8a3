"""Runs the command in a copy of a process that has imported it, which saves a second a run."""

import atexit
import json
import os
import subprocess
import sys
import traceback
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

_STREAMS = ("stdin", "stdout", "stderr")


def run(arguments, folder, stdin):
    """As `subprocess.run`, with the output captured."""
    with TemporaryDirectory() as scratch:
        files = [Path(scratch, name) for name in _STREAMS]
        for file, content in zip(files, (stdin, b"", b""), strict=True):
            file.write_bytes(content)
        request = arguments, Path(folder).absolute(), dict(os.environ), files
        print(json.dumps(request, default=str), file=_server().stdin, flush=True)
        status = int(_server().stdout.readline())
        return subprocess.CompletedProcess(arguments, status, *map(Path.read_bytes, files[1:]))


@cache
def _server():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen([sys.executable, __file__], text=True, **pipes)
    atexit.register(server.communicate)
    return server


def _serve():
    import wellform.cli.check
    import wellform.cli.main
    import wellform.python.repairs.catalog
    from wellform.python.library_models.loading import bundled

    bundled()
    for line in sys.stdin:
        if (child := os.fork()) == 0:
            _become(wellform.cli.main.main, *json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


def _become(main, arguments, folder, environment, files):
    status = 1
    try:
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        for descriptor, (name, file) in enumerate(zip(_STREAMS, files, strict=True)):
            os.dup2(os.open(file, os.O_RDWR), descriptor)
            setattr(sys, name, os.fdopen(descriptor, "w" if descriptor else "r", closefd=False))
        status = main(arguments)
    except SystemExit as leaving:
        status = leaving.code
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


if __name__ == "__main__":
    _serve()
