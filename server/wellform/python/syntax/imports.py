"""The standard-library imports that a piece of code lacks, and where imports go."""

import builtins
import importlib
import re
import symtable
from collections.abc import Iterable, Iterator

from wellform.core.text import Edit, apply_edits, line_end, line_start
from wellform.python.syntax.grammar import FILENAME
from wellform.python.syntax.lines import Line, logical_lines

# A list rather than `sys.stdlib_module_names`: these are imported here to look up attributes, so
# each must be harmless to import, and none may be a likelier name for a variable (`code`, `token`).
_MODULES = frozenset(
    """
    abc argparse ast asyncio atexit base64 binascii bisect bz2 calendar cmath codecs collections
    collections.abc concurrent.futures configparser contextlib copy csv ctypes dataclasses datetime
    decimal difflib doctest enum errno filecmp fnmatch fractions ftplib functools gc getpass glob
    gzip hashlib heapq hmac html http http.client http.server importlib inspect io ipaddress
    itertools json keyword locale logging logging.config logging.handlers lzma marshal math
    mimetypes mmap multiprocessing numbers operator os pathlib pickle platform pprint queue random
    re secrets select shelve shlex shutil signal smtplib socket sqlite3 ssl stat statistics string
    struct subprocess sys sysconfig tarfile tempfile textwrap threading time timeit tokenize tomllib
    traceback types typing unicodedata unittest unittest.mock urllib.error urllib.parse
    urllib.request uuid warnings weakref xml.etree.ElementTree zipfile zlib zoneinfo
    """.split()  # noqa: SIM905
)

_MEMBERS = {
    name: module
    for module, names in {
        "abc": "ABC abstractmethod",
        "collections": "ChainMap Counter OrderedDict defaultdict deque namedtuple",
        "collections.abc": "Callable Generator Iterable Iterator Mapping Sequence",
        "concurrent.futures": "ProcessPoolExecutor ThreadPoolExecutor",
        "contextlib": "contextmanager suppress",
        "copy": "deepcopy",
        "dataclasses": "asdict dataclass",
        "datetime": "datetime timedelta timezone",
        "decimal": "Decimal",
        "enum": "Enum IntEnum",
        "fractions": "Fraction",
        "functools": "cached_property lru_cache partial reduce wraps",
        "heapq": "heapify heappop heappush",
        "io": "BytesIO StringIO",
        "itertools": "combinations groupby islice permutations zip_longest",
        "math": "ceil sqrt",
        "operator": "attrgetter itemgetter",
        "pathlib": "Path",
        "typing": "Any Dict List Literal NamedTuple Optional Protocol Set Tuple TypeVar Union",
        "urllib.parse": "urlencode urljoin urlparse",
        "urllib.request": "urlopen",
    }.items()
    for name in names.split()
}

_DOTTED_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.\w+)*")
_STAR_IMPORT = re.compile(r"^from \S+ import \*", re.MULTILINE)


def missing_imports(code: str, program: str) -> tuple[str, ...]:
    """Import statements for the names in `code` that `program`, which holds it, never binds."""
    known = [
        (dotted.partition(".")[0], statement)
        for dotted in dict.fromkeys(_DOTTED_NAME.findall(code))
        if (statement := _import_for(dotted))
    ]
    if not known or _STAR_IMPORT.search(program):
        return ()
    unbound = unbound_names(program)
    chosen: dict[str, list[str]] = {}
    for name, statement in known:
        # `datetime` is both a module and its class, and only one of them can have the name.
        if name in unbound and statement[:4] == chosen.setdefault(name, [statement])[0][:4]:
            chosen[name].append(statement)
    return tuple(sorted({statement for group in chosen.values() for statement in group}))


def unbound_names(program: str) -> set[str]:
    symbols = _symbols(program)
    read = {s.get_name() for s, top in symbols if s.is_referenced() and (top or s.is_global())}
    return read - _bound(symbols) - set(dir(builtins))


def bound_names(program: str) -> set[str]:
    """At the top level, or through `global`."""
    return _bound(_symbols(program))


def _bound(symbols: Iterable[tuple[symtable.Symbol, bool]]) -> set[str]:
    return {
        s.get_name()
        for s, top in symbols
        if (top or s.is_declared_global()) and (s.is_assigned() or s.is_imported())
    }


def _symbols(program: str) -> list[tuple[symtable.Symbol, bool]]:
    """Each with whether it is in the module's own table."""
    module = symtable.symtable(program, FILENAME, "exec")
    return [(s, table is module) for table in _tables(module) for s in table.get_symbols()]


def _tables(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _tables(child)


def _import_for(dotted: str) -> str | None:
    parts = dotted.split(".")
    for cut in range(len(parts) - 1, 0, -1):
        module = ".".join(parts[:cut])
        if module in _MODULES and hasattr(importlib.import_module(module), parts[cut]):
            return f"import {module}"
    return f"from {_MEMBERS[parts[0]]} import {parts[0]}" if parts[0] in _MEMBERS else None


def added_imports(text: str, edits: Iterable[Edit]) -> list[str] | None:
    """The import statements that `edits` bring in. None if they change anything but imports."""
    old, new = logical_lines(text), logical_lines(apply_edits(text, edits))
    others = [
        [(line.indent, line.code) for line in lines if line.keyword not in ("import", "from")]
        for lines in (old, new)
    ]
    known = {line.code for line in old}
    return [line.code for line in new if line.code not in known] if others[0] == others[1] else None


def is_used(statement: str, code: str) -> bool:
    """Whether `code` may rely on an import statement."""
    bound = set(re.findall(r"\w+", statement.partition("import ")[2])) - {"as"}
    return not bound or not bound.isdisjoint(re.findall(r"(?<![\w.])\w+", code))


def import_offset(text: str, lines: Iterable[Line], limit: int) -> int:
    """Where an import goes: below the shebang, the docstring and `__future__`, up to `limit`."""
    offset = 0
    for index, line in enumerate(lines):
        if not (index == 0 and line.is_string) and not line.code.startswith("from __future__ "):
            if line.keyword in ("import", "from"):
                return line.start
            limit = line.start
            break
        offset = line_end(text, line.end) + 1
    # Comments that touch the first statement are about it, unless they are about the file.
    while (above := line_start(text, limit - 1)) >= offset and limit > 0:
        comment = text[above:limit]
        if not comment.startswith("#") or re.match(r"#!|#.*coding[:=]", comment):
            break
        limit = above
    return limit
