"""Database drivers: which one a connection belongs to, and how it marks parameters."""

import ast
import re
from dataclasses import dataclass, replace

from wellform.python.semantics.calls import argument, last_name
from wellform.python.semantics.index.symbols import UNKNOWN
from wellform.python.semantics.inference import OWN
from wellform.python.semantics.origins import imported_modules, origin, origins
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import definition
from wellform.python.semantics.source import Source, UnsureError
from wellform.python.semantics.string_templates import template


@dataclass(frozen=True)
class Driver:
    positional: str | None
    named: str
    """A format for the placeholder of a name."""
    doubles_percent: bool = False
    """Once a query has parameters, a literal `%` in it is written `%%`."""
    has_double_quoted_strings: bool = False
    binds_on_postgresql: bool = False
    """The values travel apart from the query, so the server must work out their types."""
    pastes_values: bool = False
    """It quotes them and puts them into the query's text, so they may stand for any string."""
    may_be_sqlite: bool = False
    """That refuses to bind an integer of over 64 bits."""
    composes_in: str = ""
    """The package whose `sql` module quotes names."""


SQLALCHEMY = Driver(None, ":{}", may_be_sqlite=True)
DJANGO = Driver("%s", "%({})s", doubles_percent=True, may_be_sqlite=True)
ASYNCPG = Driver("${}", "", binds_on_postgresql=True)
_SQLITE = Driver("?", ":{}", has_double_quoted_strings=True, may_be_sqlite=True)
_PERCENT = Driver("%s", "%({})s", doubles_percent=True)
_PSYCOPG_2 = replace(_PERCENT, pastes_values=True, composes_in="psycopg2")
_PSYCOPG_3 = replace(_PERCENT, binds_on_postgresql=True, composes_in="psycopg")
_MYSQL = replace(_PERCENT, has_double_quoted_strings=True, pastes_values=True)

_OTHERS = """
    apsw cassandra clickhouse_driver cx_Oracle databases duckdb mariadb oracledb peewee pg8000
    pymssql pyspark snowflake trino
"""
_BY_MODULE: dict[str, Driver | None] = {
    **dict.fromkeys(("sqlite3", "aiosqlite"), _SQLITE),
    **dict.fromkeys(("psycopg2", "aiopg"), _PSYCOPG_2),
    **dict.fromkeys(("psycopg", "psycopg_pool"), _PSYCOPG_3),
    **dict.fromkeys(("MySQLdb", "pymysql", "aiomysql", "flask_mysqldb", "flaskext.mysql"), _MYSQL),
    **dict.fromkeys(("sqlalchemy", "flask_sqlalchemy", "sqlmodel"), SQLALCHEMY),
    "asyncpg": ASYNCPG,
    "django.db": DJANGO,
    "mysql": replace(_MYSQL, doubles_percent=False),
    "pyodbc": Driver("?", ""),
    **dict.fromkeys(_OTHERS.split()),
}
_IMPORTS_A_DRIVER = re.compile(
    rb"(?:import|from) [\w., ]*\b(?:%s)\b" % "|".join(_BY_MODULE).encode()
)
_DEFINES_EXECUTE = re.compile(rb"def (?:execute|__getattr__)\b")
_HOLDERS = (
    "aiohttp.",
    "builtins.getattr",
    "fastapi.",
    "flask.",
    "quart.",
    "starlette.",
    "tornado.",
)
"""They keep what an application gives them, such as a connection."""
_SESSION = re.compile(r"(?:.*_)?(?:session|engine|con|conn|connection|db)", re.I)
_CONNECTION = re.compile(
    r"c|.*(?:cur|curs|cursor|con|conn|connection|cnx|db|database|pool)\d*", re.I
)
_DJANGO_BINDS = re.compile(b"server_side_binding")
_UNTYPED_URL = re.compile(r"sqlite|mysql|mariadb|postgresql\+psycopg2:")
_UNTYPED_PACKAGES = ("mysqlclient", "psycopg2", "psycopg2-binary", "pymysql")
_TYPED_PACKAGES = ("asyncpg", "pg8000", "psycopg")


def driver(source: ProjectFile, call: ast.Call) -> Driver:
    """That of a call of the DB-API's `execute`. Raises `UnsureError` unless it is known."""
    match call.func:
        case ast.Attribute(connection, "execute"):
            found, is_guess = connection_driver(source, connection)
            if not is_guess and found not in (SQLALCHEMY, ASYNCPG):
                return found
    raise UnsureError


def connection_driver(source: ProjectFile, connection: ast.expr) -> tuple[Driver, bool]:
    """That of a connection or a cursor, and whether only other files suggest it."""
    found = [_by_origin(source, name, connection) for name in origins(source, connection)]
    [own, *others] = {each for each, _ in found}
    if others:
        raise UnsureError
    return for_django(source) if own is DJANGO else own, any(is_guess for _, is_guess in found)


def for_django(source: ProjectFile) -> Driver:
    binds = source.is_anywhere(_DJANGO_BINDS)
    return replace(DJANGO, binds_on_postgresql=binds)


def may_send_types(module: ProjectFile, runner: ast.Call) -> bool:
    """Whether SQLAlchemy may run a query on a driver that tells PostgreSQL each value's type."""
    if origin(module.once(_alone), runner.func).startswith("sqlalchemy.create_engine()."):
        return not module.once(_has_only_untyped_engines)
    declared = module.manifest.requirements.keys()
    return declared.isdisjoint(_UNTYPED_PACKAGES) or not declared.isdisjoint(_TYPED_PACKAGES)


def _alone(source: Source) -> Source:
    """The file without its project. Only here are the URLs of engines read."""
    return Source(source.text, source.module)


def _has_only_untyped_engines(source: Source) -> bool:
    engines = (c for c in source.every(ast.Call) if last_name(c.func) == "create_engine")
    urls = (argument(engine, "url", 0) for engine in engines)
    return all(
        url and _UNTYPED_URL.match(template(source, definition(source, url)).text) for url in urls
    )


def _by_origin(source: ProjectFile, name: str, connection: ast.expr) -> tuple[Driver, bool]:
    own = last_name(connection.func if isinstance(connection, ast.Call) else connection)
    is_raw = "cur" in own.lower() or ".cursor()" in name or "raw_connection" in name
    if name.startswith((UNKNOWN, OWN, *_HOLDERS)):
        found, is_guess = _suggested(source, name, connection, own, is_raw)
    else:
        found = {d for module, d in _BY_MODULE.items() if name.startswith(f"{module}.")}
        is_guess = False
    only = found.pop() if len(found) == 1 else None
    if only is None or (only is SQLALCHEMY and is_raw):
        raise UnsureError
    return only, is_guess


def _suggested(
    source: ProjectFile, name: str, connection: ast.expr, own: str, is_raw: bool
) -> tuple[set[Driver | None], bool]:
    """A connection that was handed in belongs to the only driver of the file, or of the project."""
    # What a wrapper holds, or is handed, is the real thing.
    inside = set(source.ancestors(connection))
    may_be_wrapper = (name.startswith(OWN) and source.is_anywhere(_DEFINES_EXECUTE)) or any(
        not isinstance(owner := source.parent(method), ast.ClassDef) or owner not in inside
        for method in source.scopes.bindings("execute")
    )
    if may_be_wrapper and not is_raw:
        return set(), False
    modules = _drivers_in(source.once(imported_modules))
    if is_guess := not modules or name.startswith(OWN):
        others = source.facts_elsewhere(_IMPORTS_A_DRIVER, _drivers_imported)
        modules = modules or frozenset[str]().union(*filter(None, others))
    found = {_BY_MODULE[module] for module in modules}
    if own.lower() in ("session", "engine"):
        found &= {SQLALCHEMY}
    is_named = (_SESSION if found == {SQLALCHEMY} else _CONNECTION).fullmatch(own)
    return found if is_named else set(), is_guess or SQLALCHEMY in found


def _drivers_imported(module: ast.Module) -> frozenset[str]:
    return _drivers_in(imported_modules(Source("", module)))


def _drivers_in(modules: set[str]) -> frozenset[str]:
    return frozenset(modules & _BY_MODULE.keys())
