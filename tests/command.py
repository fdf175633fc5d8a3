"""The `wellform` command in a child process."""

import os
import subprocess
import sys


def wellform(*arguments, stdin=b"", cwd=None, **env):
    command = [sys.executable, "-m", "wellform", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, cwd=cwd, env=os.environ | env)
    assert b"Traceback" not in done.stderr
    return done.returncode, done.stdout.decode(), done.stderr.decode()
