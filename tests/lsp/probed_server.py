"""The scripted server, with two requests that show a test what its project knows and has read."""

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from scripted import load
from wellform.lsp import server

touched = []
register = server._register


def audit(event, arguments):
    if event in ("open", "os.scandir", "os.listdir"):
        touched.append(str(arguments[0]))


def with_probes(session):
    def importers(params):
        path = Path(params.path)
        pattern = re.compile(rf"(?:from|import) {path.stem}".encode())
        return sorted(p.name for p in session.workspace.current().search(path, pattern))

    session.server.feature("test/importers")(importers)
    session.server.feature("test/touched")(lambda _: touched)
    return register(session)


sys.addaudithook(audit)
server._register = with_probes
server.serve(("flags", {}), load)
