"""PostgreSQL and MariaDB, each on a socket in a private folder and on no port."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tools import tool

# Neither server will run as root.
_USER = "nobody" if os.geteuid() == 0 else None
_STARTUP_SECONDS = 120


@contextmanager
def postgresql():
    """Yields the folder of the socket."""
    initdb = Path(tool("initdb", *map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb"))))
    with _folder() as folder:
        setup = [initdb, "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "data"]
        subprocess.run([*setup, "--no-locale"], cwd=folder, user=_USER, check=True)
        command = [initdb.with_name("postgres"), "-D", "data", "-F", "-h", "", "-k", folder]
        with _running(command, folder, b"ready to accept"):
            yield folder


@contextmanager
def mariadb():
    """Yields the path of the socket."""
    server = tool("mariadbd", "/usr/sbin/mariadbd")
    with _folder() as folder:
        places = [f"--datadir={folder}", f"--socket={folder}/socket", f"--pid-file={folder}/pid"]
        command = [server, "--no-defaults", *places, "--skip-networking", "--skip-grant-tables"]
        with _running(command, folder, b"ready for connections"):
            yield f"{folder}/socket"


@contextmanager
def _folder():
    with TemporaryDirectory() as folder:  # not pytest's, whose paths are too long for a socket
        if _USER:
            shutil.chown(folder, _USER)
        yield folder


@contextmanager
def _running(command, folder, ready):
    log, deadline = Path(folder, "log"), time.monotonic() + _STARTUP_SECONDS
    with (
        log.open("wb") as output,
        subprocess.Popen(command, cwd=folder, user=_USER, stderr=output) as server,
    ):
        try:
            while ready not in log.read_bytes():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield
        finally:
            server.terminate()
