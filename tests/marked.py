"""Source text in which the first `|` is the cursor, and the engine without a server."""

from threading import Event

from wellform.app import engine
from wellform.core.protocols import Request
from wellform.core.text import Snapshot, apply_edits
from wellform.python.language import Python
from wellform.settings import Settings


def split(marked):
    return Snapshot.of(marked.replace("|", "", 1)), marked.index("|")


def site(marked):
    return Python().cursor_site(*split(marked))


def request(marked, count=1):
    place = site(marked)
    return Request(place.before, place.after, place.constraint(insist=True), count, 8, 999, Event())


def engine_with(model=None, **settings):
    kebab = {key.replace("_", "-"): value for key, value in settings.items()}
    return engine(Settings.model_validate({"severity": "notice", **kebab}), lambda: model)


def suggestions(marked, model, **settings):
    return engine_with(model, **settings).complete(*split(marked), Event())


def completed(marked, model, **settings):
    """The text with each suggestion accepted, best first."""
    text = split(marked)[0].text
    return [apply_edits(text, each.edits) for each in suggestions(marked, model, **settings)]
