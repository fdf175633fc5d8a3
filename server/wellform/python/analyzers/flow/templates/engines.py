"""What a framework adds to a template language: when it escapes, and which names it defines."""

import re
from typing import NamedTuple

from wellform.python.files.conventions import is_test_file
from wellform.python.semantics.index.codebase import Codebase
from wellform.python.semantics.index.units import Unit


class Escaping(NamedTuple):
    """Which templates escape their outputs, in the terms of Jinja's `select_autoescape`."""

    enabled: tuple[str, ...] = ()
    disabled: tuple[str, ...] = ()
    for_strings: bool = True
    otherwise: bool = False

    def holds_for(self, name: str | None) -> bool:
        """A template that is made from a string has no name."""
        if name is None:
            return self.for_strings
        name = name.lower()
        return name.endswith(self.enabled) or (self.otherwise and not name.endswith(self.disabled))


ALWAYS = Escaping(otherwise=True)
NEVER = Escaping(for_strings=False)


class Engine(NamedTuple):
    framework: str
    escaping: Escaping


DJANGO = Engine("django", ALWAYS)
FLASK = Engine("flask", Escaping((".html", ".htm", ".xml", ".xhtml", ".svg")))
STARLETTE = Engine("starlette", ALWAYS)
AIOHTTP = Engine("aiohttp", ALWAYS)
TORNADO = Engine("tornado", ALWAYS)
JINJA = Engine("jinja", ALWAYS)
"""For an environment of which nothing is known."""

GLOBALS = {
    "flask": {
        name: f"flask.{name}" for name in ("request", "session", "g", "get_flashed_messages")
    },
    "django": {
        "request": "django.http.HttpRequest()",
        "messages": "django.contrib.messages.get_messages",
    },
    "starlette": {"request": "starlette.requests.Request()"},
    "aiohttp": {"request": "aiohttp.web.Request()"},
}
"""What a template can use without being given it, by the names that rows have for it."""

_SETTING = r"""autoescape["'\]]*\s*[=:]\s*(\w+)"""
_PLACES = {
    "flask": r"jinja_env\.|jinja_options",
    "django": r"\bTEMPLATES\b",
    "starlette": r"Jinja2Templates\(|templates\.env\.",
    "aiohttp": r"aiohttp_jinja2\.setup\(",
    "tornado": r"\btemplate_path\b",
}
"""What shows that a setting is for this framework's templates."""


def configured(engine: Engine, codebase: Codebase, near: Unit) -> Engine:
    """The engine with the project's own setting. Of several that disagree, none is taken."""
    if engine.framework not in _PLACES:
        return engine
    place = re.compile(_PLACES[engine.framework])
    units = (u for u in codebase.matching(near.path, _SETTING) if not is_test_file(u.path))
    texts = (re.sub(r"(?m)#.*", "", each.text) for each in units)
    values = {value for text in texts if place.search(text) for value in re.findall(_SETTING, text)}
    if not values:
        return engine
    return engine._replace(escaping=NEVER if values <= {"False", "None"} else ALWAYS)
