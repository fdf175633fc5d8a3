"""The program in which Jedi runs. It answers each line of JSON on its input with one."""

import json
import re
import shutil
import sys
import sysconfig
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import jedi

from wellform.core.roots import project_root

_MADE_AT_RUN_TIME = re.compile(r"__getattr|setattr\(|__dict__|globals\(\)|vars\(|import \*")
_WITHOUT_BASES = re.compile(r"\s*class \w+(?<!Mixin):")
# What is declared as another class of the library may well be of a subclass.
_SELDOM_SUBCLASSED = re.compile(r"str|bytes|int|float|list|dict|set|Path|Match|Pattern|date(time)?")
_LIBRARY = sysconfig.get_path("stdlib")
_LIBRARY_FOLDERS = [f for f in sys.path if f.startswith(_LIBRARY) and "site-packages" not in f]


def main() -> None:
    jedi.settings.cache_directory = str(Path(jedi.settings.cache_directory, "wellform"))
    jedi.settings.auto_import_modules = []
    jedi.settings.dynamic_params = jedi.settings.dynamic_array_additions = False
    environment = jedi.InterpreterEnvironment()
    # Jedi imports a compiled module if it is on this path, which the user's code must never be.
    environment.get_sys_path = lambda: _LIBRARY_FOLDERS
    for question in sys.stdin:
        text, path, attributes = json.loads(question)
        try:
            answer: object = _owners(text, path and Path(path), attributes, environment)
        except Exception as error:  # Jedi gives up on some code
            answer = repr(error)
        print(json.dumps(answer), flush=True)


def _owners(text: str, path: Path | None, attributes: Any, environment: Any) -> list[str | None]:
    def look_up() -> list[str | None]:
        script = _script(text, path, environment)
        return [_owner_without(script, text, *each) for each in attributes]

    try:
        return look_up()
    except (EOFError, UnpicklingError):  # a process was killed while it wrote to the cache
        shutil.rmtree(jedi.settings.cache_directory, ignore_errors=True)
        return look_up()


def _script(text: str, path: Path | None, environment: Any) -> Any:
    # Under the file's own name, Jedi would take a rejected candidate for that module's text.
    path = path and path.with_name("_candidate.py")
    root = (project_root(path) or path.parent) if path else _LIBRARY
    # Wellform's own packages say nothing of the user's, so only the library and the project count.
    project = jedi.Project(root, sys_path=_LIBRARY_FOLDERS)
    return jedi.Script(text, path=path, project=project, environment=environment)


def _owner_without(script: Any, text: str, name: str, line: int, column: int) -> str | None:
    """The module or class that is known to lack the attribute `name`. Columns start at 1."""
    if script.goto(line, column):
        return None
    owners = script.infer(line, column - 2)
    return owners[0].name if len(owners) == 1 and _would_show(owners[0], name, text) else None


def _would_show(owner: Any, name: str, text: str) -> bool:
    """Whether the owner's source would show the attribute `name` if it had one."""
    if owner.module_name.partition(".")[0] in sys.stdlib_module_names:
        is_known = owner.type == "module" or _SELDOM_SUBCLASSED.fullmatch(owner.name)
        return bool(is_known) and not name.startswith("_")  # the stubs leave private names out
    if owner.module_path and owner.module_path.suffix != ".py":
        return False  # a stub of Jedi's, which may be for another version
    if owner.type != "module" and not _WITHOUT_BASES.match(owner.get_line_code()):
        return False
    if owner.module_path and owner.module_path.is_file():
        text += owner.module_path.read_text("utf-8", "replace")
    return not _MADE_AT_RUN_TIME.search(text)


if __name__ == "__main__":
    main()
