"""Finding a template by its name, and parsing it."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from wellform.embedded.text import HOLE
from wellform.python.analyzers.flow.templates import django, tornado
from wellform.python.analyzers.flow.templates.engines import Engine
from wellform.python.analyzers.flow.templates.nodes import Node, TemplateError
from wellform.python.files.conventions import TEMPLATE_SUFFIXES
from wellform.python.semantics.index.codebase import Codebase
from wellform.python.semantics.index.units import Location, Unit

_BYTES_A_CHARACTER = 20


class Template(NamedTuple):
    unit: Unit
    """All of its text."""
    written_at: Location | None = None
    """The call that is given it as a string. Every place in it is then that one."""

    @property
    def name(self) -> str | None:
        return None if self.written_at else self.unit.path.name


def find(
    codebase: Codebase, near: Path, name: str, besides: Sequence[Path] = ()
) -> Template | None:
    """Loaders are set up in many ways, so this takes the nearest file whose path ends in `name`.

    Of a name that is computed, the part after its last computed folder is enough.
    """
    name = name.rpartition(f"{HOLE}/")[2].rpartition(":")[2]
    parts = tuple(each for each in name.split("/") if each not in ("", ".", ".."))
    if HOLE in name or not name.lower().endswith(TEMPLATE_SUFFIXES):
        return None
    files = codebase.templates(near, parts[-1])
    fitting = (each for each in files if each.parts[-len(parts) :] == parts and each not in besides)

    def fit(path: Path) -> tuple[bool, int, int]:
        folder = path.parents[len(parts) - 1]
        shared = sum(map(near.is_relative_to, path.parents))
        return folder.name in ("templates", "jinja2"), shared, -len(path.parts)

    path = max(fitting, key=fit, default=None)
    text = codebase.text(path) if path else None
    return None if path is None or text is None else Template(Unit(path, "", text))


def is_django(template: Template, engine: Engine) -> bool:
    """Django can render Jinja's templates too."""
    path = template.unit.path
    is_jinja = "jinja2" in path.parts[-4:] or path.suffix in (".jinja", ".jinja2", ".j2")
    return engine.framework == "django" and not is_jinja


def parsed(codebase: Codebase, template: Template, engine: Engine) -> Sequence[Node]:
    """Raises `TemplateError`."""
    language = "django" if is_django(template, engine) else "jinja"
    language = "tornado" if engine.framework == "tornado" else language
    trees, key = codebase.project.trees, (template, language)
    body: Sequence[Node] | str | None = trees.recall(key)
    if body is None:
        try:
            body = _parse(*key)
        except TemplateError as error:
            body = str(error)
        except (RecursionError, ValueError):  # Python refuses to read a very long number
            body = "it is too deep or too long"
        trees.keep(key, body, _BYTES_A_CHARACTER * len(template.unit.text))
    if isinstance(body, str):
        raise TemplateError(body)
    return body


def _parse(template: Template, language: str) -> list[Node]:
    text = template.unit.text
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def point(offset: int) -> tuple[int, int]:
        line = bisect_right(starts, offset) - 1
        return line, len(text[starts[line] : offset].encode(errors="replace"))

    def locate(start: int, end: int) -> Location:
        return template.written_at or Location(template.unit, *point(start), *point(end))

    if language != "jinja":
        return (django.parse if language == "django" else tornado.parse)(text, locate)
    from wellform.python.analyzers.flow.templates import jinja

    return jinja.parse(text, locate)
