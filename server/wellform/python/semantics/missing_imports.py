"""The standard-library imports that a piece of code lacks."""

import importlib
import re

from wellform.python.semantics.scopes import undefined_names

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
        if (statement := import_for(dotted))
    ]
    if not known or _STAR_IMPORT.search(program):
        return ()
    undefined = undefined_names(program)
    chosen: dict[str, list[str]] = {}
    for name, statement in known:
        # `datetime` is both a module and its class, and only one of them can have the name.
        if name in undefined and statement[:4] == chosen.setdefault(name, [statement])[0][:4]:
            chosen[name].append(statement)
    return tuple(sorted({statement for group in chosen.values() for statement in group}))


def import_for(dotted: str) -> str | None:
    """The import from the standard library that a name such as `os.path.join` needs."""
    parts = dotted.split(".")
    for cut in range(len(parts) - 1, 0, -1):
        module = ".".join(parts[:cut])
        if module in _MODULES and hasattr(importlib.import_module(module), parts[cut]):
            return f"import {module}"
    return f"from {_MEMBERS[parts[0]]} import {parts[0]}" if parts[0] in _MEMBERS else None
