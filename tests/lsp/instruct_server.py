"""A scripted server on a pretend machine: `instruct_server.py EVENTS DOWNLOAD MEMORY IDLE`."""

import sys
import weakref
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import scripted
from wellform.app import load_model
from wellform.lsp import instruct_model
from wellform.lsp.server import serve
from wellform.models.lm import footprint, loading

EVENTS, DOWNLOAD, MEMORY, IDLE = Path(sys.argv[1]), *map(float, sys.argv[2:])


def note(event):
    with EVENTS.open("a") as file:
        print(event, file=file)


def load(settings, progress):
    note("load")
    model = (load_model if settings.endpoint else scripted.load)(settings, progress)
    weakref.finalize(model, note, "drop")
    return model


def needs(settings):
    is_here = "fetch" in EVENTS.read_text()
    return footprint.Footprint(0 if is_here else DOWNLOAD, MEMORY, is_here)


instruct_model.IDLE_SECONDS = IDLE
footprint.Footprint.of = needs
loading.prepare = lambda settings, progress: note("fetch")
serve(("flags", {}), load)
