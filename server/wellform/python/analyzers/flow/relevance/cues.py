"""The words that show a source, or a call that matters without one. They come from the rows."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from typing import NamedTuple

from wellform.python import secrets
from wellform.python.analyzers.flow.relevance.signs import SINK_WORDS, WRITING_WORDS
from wellform.python.analyzers.flow.relevance.words import ModuleWords
from wellform.python.files.conventions import PAGE_SUFFIXES
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import (
    AliasRow,
    CodeRow,
    LibraryRow,
    MisuseRow,
    PropagatorRow,
    RequestRow,
    ResponseRow,
    RouteRow,
    SinkRow,
    SourceRow,
    ViewRow,
)
from wellform.python.library_models.table import Table
from wellform.python.library_models.weaknesses import WEAKNESSES

SOURCES = frozenset(
    {"django.validated", "documents.lxml_parser", "documents.set_feature", "urls.received"}
    | {"forms.parsed_arguments", "paths.offered_name", "secrets.typed_password"}
)
"""The functions of `code` rows that give a taint."""
_SOURCE_WORDS = {"paths.offered_name": ("Disposition", "disposition")}
"""Such a source also needs one of these."""
BESIDE_SINKS = dict.fromkeys(
    ("peers.parsed", "peers.member", "documents.parse_xml", "documents.element"),
    SINK_WORDS[kinds.CODE],
) | {"peers.fetched": frozenset[str]().union(*SINK_WORDS.values())}
"""These give a taint only in a file that has one of the words."""
FLAWS = {
    "documents.load_yaml": (),
    "flask.run": ("debug", "use_debugger"),
    "functions.run_code": (),
    "paths.change_mode": (),
    "paths.unpack": (),
    "paths.resolved": (".startswith", ".commonprefix"),
    "responses.set_cookie": (),
    "secrets.decode_token": (),
    "urls.open_url": (),
}
"""Those that flag or prove something without a taint, with the keywords of which they need one."""

_FLASK_STORES = ("session", ".session", "g", ".g", "get_flashed_messages")
_RENDERING = {"flask", "quart", "django", "jinja2", "aiohttp_jinja2", "flask_admin", "tornado"}
_RENDERING |= {"render_template", "render_to_response", "get_template", "TemplateResponse"}
_CATCHING = ("as", "traceback", ".exc_info")


class Cue(NamedTuple):
    """Words that make a function worth interpreting if it has them all."""

    words: tuple[str, ...]
    is_source: bool = False


ROUTES = Cue(("<routes>",))
"""The file may register routes, which words alone do not tell apart from other calls."""
STORED = Cue(("<stored>",))
"""The file may read stored data, so its functions that lead to a sink are worth interpreting."""


class Cues:
    """Those that can matter in one project.

    `vocabulary` has the project's words. `holders` gives the words by which a file may get at an
    object of a class.
    """

    def __init__(
        self, table: Table, vocabulary: Set[str], holders: Callable[[str], Set[str]]
    ) -> None:
        self._table, self._vocabulary, self._holders = table, vocabulary, holders
        self._requests = {name for row in table.every(RequestRow) for name in row.names}
        self._by_word: dict[str, list[tuple[Cue, list[Set[str]]]]] = defaultdict(list)
        self._registering = set[str]()
        self._add("shell", Cue(("True",)))
        if any(map(self._is_used, _RENDERING)):  # a template may have sources of its own
            for word in (*PAGE_SUFFIXES, "get_context_data"):
                self._add(word, Cue(()))
        for row in table.rows:
            self._read(row)

    def of_file(self, module: ModuleWords) -> set[Cue]:
        words = module.every
        listed = (pair for word in self._by_word.keys() & words for pair in self._by_word[word])
        found = {
            cue
            for cue, near in listed
            if words >= {*cue.words} and not any(each.isdisjoint(words) for each in near)
        }
        has_entry_point = any(each <= words for each in self._table.words_of_entry_points)
        if has_entry_point or not self._registering.isdisjoint(words):
            found.add(ROUTES)
        if not (words.isdisjoint(_FLASK_STORES) or words.isdisjoint(("flask", "quart"))):
            found.add(STORED)
        for word in module.secret_names:
            is_source = secrets.is_sensitive(name := word.lstrip("."), module.imported)
            if is_source or secrets.naming(name) is not secrets.Naming.VAGUE:
                found.add(Cue((word,), is_source))
        return found

    def _add(self, word: str, cue: Cue, *near: Set[str]) -> None:
        """`cue` has the other words that it needs. The file also needs one of each set, if any."""
        self._by_word[word].append((cue._replace(words=(word, *cue.words)), [*filter(None, near)]))

    def _read(self, row: LibraryRow) -> None:
        match row:
            case RequestRow() if any(map(self._is_read, row.names)):
                spellings = (each for name in row.names for each in self._spellings(name))
                for word in {*row.parameters, *(_parts(each)[-1] for each in spellings)}:
                    self._add(word, Cue((), True))
                    self._add(f".{word}", Cue((), True))
            case RouteRow() if not row.imports or any(map(self._is_used, row.imports)):
                self._registering.update(word for n in row.names for word, _ in self._words_of(n))
                self._registering.update(_parts(name)[0] for name in row.names)
            case ViewRow():
                names = (
                    each
                    for each in map(_parts, row.names)
                    if each[0] == "*" or self._is_used(each[0])
                )
                classes = [each[-1] for each in names if self._is_used(each[-1])]
                self._registering.update(*map(self._holders, classes))
                for method in row.methods if classes else ():
                    self._add(method, Cue(("def", "self")))
            case ResponseRow():
                near = {each for name in row.names for each in _parts(name)[:1]} | {"request"}
                for word in _CATCHING if near & self._vocabulary - {"request"} else ():
                    self._add(word, Cue(("except",)), near)
            case SourceRow() if row.dangers != kinds.EXCEPTION:
                starts = tuple(f"{each}." for each in self._requests)
                self._named((name for name in row.names if not name.startswith(starts)), (), True)
            case PropagatorRow(as_="reply") if not self._vocabulary.isdisjoint(("eval", "exec")):
                self._named(row.names, (), True)
            case CodeRow() if row.function in SOURCES:
                self._named(row.names, _SOURCE_WORDS.get(row.function, ()), True)
            case CodeRow() if beside := BESIDE_SINKS.get(row.function):
                for word, package in (each for n in row.names for each in self._words_of(n)):
                    self._add(word, Cue((), True), package, beside)
                    for writing in WRITING_WORDS if row.function == "peers.fetched" else ():
                        self._add(word, Cue((writing,), True), package)
            case CodeRow() if row.function in FLAWS:
                self._named(row.names, FLAWS[row.function])
            case SinkRow() if WEAKNESSES[row.kind].harmless_because:
                self._named(row.names, ())
            case MisuseRow():
                needed = row.when.argument if row.when and row.when.is_ != "missing" else []
                keywords = [each for each in needed if isinstance(each, str)]
                self._named(row.names, keywords if keywords == needed else ())

    def _named(
        self, names: Iterable[str], keywords: Iterable[str], is_source: bool = False
    ) -> None:
        cues = [Cue((each,), is_source) for each in keywords] or [Cue((), is_source)]
        for name in names:
            for word, near in self._words_of(name):
                for cue in cues:
                    self._add(word, cue, near)

    def _words_of(self, name: str) -> list[tuple[str, Set[str]]]:
        *path, last = _parts(name)
        if name in self._table.own_names or path in ([], ["*"]):
            return [(last, set()), (f".{last}", set())]
        if path[0] == "*":  # it goes by its object's name
            return [(f".{last}", {path[1], f".{path[1]}"})]
        if path == ["builtins"]:
            return [(last, set())]
        if "*" not in path and "()." not in name:  # a function, which its file has to import
            modules = {_parts(each)[0] for each in self._spellings(path[0])} | {path[-1]}
            near = modules | {f".{each}" for each in modules}
            return [(last, near), (f".{last}", near)]
        owners = map(_parts, self._spellings(name.partition("().")[0].partition(".*")[0] + "()"))
        classes = [
            each[-1] for each in owners if self._is_used(each[0]) and self._is_used(each[-1])
        ]
        near = set() if "_" in last else {word for each in classes for word in self._holders(each)}
        return [(f".{last}", near)] if classes else []

    def _is_read(self, request: str) -> bool:
        """Whether the project may read this kind of request."""
        if "." in request:
            packages = (_parts(each)[0] for each in self._spellings(_parts(request)[0]))
            return any(
                map(self._is_used, (*packages, *(_parts(e)[0] for e in self._spellings(request))))
            )
        read = (name for row in self._table.every(SourceRow) for name in row.names)
        return any(name.removesuffix("()") in self._vocabulary for name in read)

    def _spellings(self, name: str) -> list[str]:
        aliases = (row for row in self._table.every(AliasRow) if row.same_as == name)
        return [name, *(each for row in aliases for each in row.names)]

    def _is_used(self, word: str) -> bool:
        return word in self._vocabulary or f".{word}" in self._vocabulary


def _parts(name: str) -> list[str]:
    return re.findall(r"\w+|\*", name) or [name]
