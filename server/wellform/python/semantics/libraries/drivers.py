"""Database drivers: which one runs a query, and how it marks parameters."""

import ast
import re
from dataclasses import dataclass, replace

from wellform.python.semantics.calls import argument, last_name, passed_to
from wellform.python.semantics.index.symbols import UNKNOWN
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


SQLALCHEMY = Driver(None, ":{}")
_SQLITE = Driver("?", ":{}", has_double_quoted_strings=True)
_PERCENT = Driver("%s", "%({})s", doubles_percent=True)
_PSYCOPG_3 = replace(_PERCENT, binds_on_postgresql=True)
_MYSQL = Driver("%s", "%({})s", doubles_percent=True, has_double_quoted_strings=True)
_MYSQL_CONNECTOR = Driver("%s", "%({})s", has_double_quoted_strings=True)

_OTHERS = """
    apsw asyncpg cassandra clickhouse_driver cx_Oracle databases duckdb mariadb oracledb peewee
    pg8000 pymssql pyodbc pyspark snowflake sqlalchemy flask_sqlalchemy sqlmodel trino
"""
_BY_MODULE: dict[str, Driver | None] = {
    **dict.fromkeys(("sqlite3", "aiosqlite"), _SQLITE),
    **dict.fromkeys(("psycopg2", "aiopg", "django.db"), _PERCENT),
    **dict.fromkeys(("psycopg", "psycopg_pool"), _PSYCOPG_3),
    **dict.fromkeys(("MySQLdb", "pymysql", "aiomysql", "flask_mysqldb", "flaskext.mysql"), _MYSQL),
    "mysql": _MYSQL_CONNECTOR,
    **dict.fromkeys(_OTHERS.split()),
}
_CONNECTION = re.compile(r"c|.*(?:cur|curs|cursor|con|conn|connection|cnx|db|database)\d*", re.I)
_DJANGO_BINDS = re.compile(b"server_side_binding")
_UNTYPED_URL = re.compile(r"sqlite|mysql|mariadb|postgresql\+psycopg2:")
_UNTYPED_PACKAGES = ("mysqlclient", "psycopg2", "psycopg2-binary", "pymysql")
_TYPED_PACKAGES = ("asyncpg", "pg8000", "psycopg")
_TEXT = re.compile(r"sqlalchemy\.(?:sql\.(?:expression\.)?)?text|flask_sqlalchemy\..*\(\)\.text")


def driver(module: ProjectFile, call: ast.Call) -> Driver:
    """Identify the driver that runs a query. Raises `UnsureError` if the call cannot bind."""
    found = _driver(module, call)
    is_django = _imports(module, "django") or any(
        each.startswith("django.") for each in origins(module, call.func)
    )
    binds = found is _PERCENT and is_django and module.is_anywhere(_DJANGO_BINDS)
    return _PSYCOPG_3 if binds else found


def may_send_types(module: ProjectFile, statement: ast.Call) -> bool:
    """Whether SQLAlchemy may run a `text` on a driver that tells PostgreSQL each value's type."""
    runner, alone = passed_to(module, statement), module.once(_alone)
    if runner and origin(alone, runner.func).startswith("sqlalchemy.create_engine()."):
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


def _driver(source: Source, call: ast.Call) -> Driver:
    names = origins(source, call.func)
    if all(map(_TEXT.fullmatch, names)):
        return SQLALCHEMY
    match call.func:
        case ast.Attribute(ast.Attribute(attr="objects"), "raw") if _imports(source, "django"):
            return _PERCENT
        case ast.Attribute(receiver, "execute"):
            found = {_by_origin(source, name, receiver) for name in names}
            if len(found) == 1 and (only := found.pop()):
                return only
    raise UnsureError


def _by_origin(source: Source, name: str, receiver: ast.expr) -> Driver | None:
    if not name.startswith((UNKNOWN, "flask.g.")):
        return next((d for module, d in _BY_MODULE.items() if name.startswith(f"{module}.")), None)
    # A connection that was handed in belongs to the only driver that the file imports.
    own = last_name(receiver.func if isinstance(receiver, ast.Call) else receiver)
    found = {driver for module, driver in _BY_MODULE.items() if _imports(source, module)}
    # What a wrapper holds, or is handed, is the real thing.
    inside = set(source.ancestors(receiver))
    may_be_wrapper = any(
        not isinstance(owner := source.parent(method), ast.ClassDef) or owner not in inside
        for method in source.scopes.bindings("execute")
    )
    is_clear = len(found) == 1 and _CONNECTION.fullmatch(own) and not may_be_wrapper
    return found.pop() if is_clear else None


def _imports(source: Source, module: str) -> bool:
    return module in source.once(imported_modules)
