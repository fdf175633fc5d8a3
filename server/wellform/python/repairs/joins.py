"""Where the data of a finding is joined to a folder, however the code spells that."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from wellform.core.text import Edit
from wellform.embedded.text import HOLE
from wellform.python.repairs.carriers import Carriers, Value
from wellform.python.repairs.trace import Place
from wellform.python.repairs.writing.literals import literal
from wellform.python.semantics.calls import last_name, string, unpacks
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import definition
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Hole, Template, template
from wellform.python.semantics.texts import is_text

_JOINS = ("os.path.join", "posixpath.join")
_PATHS = re.compile(r"pathlib\.(?:Pure)?(?:Posix|Windows)?Path")
_SEPARATORS = ("os.sep", "os.path.sep")
_NAMES_A_FOLDER = re.compile(r"(?i)dir|folder|root|base|path|home|uploads|cwd")


@dataclass(frozen=True)
class Join:
    source: ProjectFile
    node: ast.expr
    folder: list[Template]
    """The parts before the data. There are none for the working folder."""
    names: list[Template]
    """The other parts. There are none if the text cannot be cut at a separator."""
    is_pathlib: bool = False
    is_nested: bool = False
    """Its result is joined to another folder, and so must stay relative."""

    def code(self, part: Template) -> str:
        """A part that is only a value stays that value, unless it needs the string's `str`."""
        if part.text == HOLE:
            node = part.holes[0].node
            is_a_path = part.holes[0].conversion == "none" or is_text(self.source, node)
            if is_a_path or (part in self.folder and _is_named_as_folder(node)):
                return self.source.code(node)
        return literal(self.source, part, self.node)


def values_in(parts: list[Template]) -> list[ast.expr]:
    return [hole.node for part in parts for hole in part.holes]


def joins(carriers: Carriers, path: Value) -> list[Join]:
    """The joins that put the data under a folder on its way into `path`."""
    return list(_Finder(carriers).joins(path))


def in_working_folder(carriers: Carriers, path: Value) -> Iterator[Join]:
    """Where the code makes the name of a file from the data, with no folder before it."""
    for source, node in filter(carriers.is_tainted, carriers.values(path)):
        text = template(source, node).text
        if re.fullmatch(rf"[\w.-]+{HOLE}[^/]*|{HOLE}[^/]*\.\w+", text):
            yield Join(source, node, [], [])


def _is_named_as_folder(node: ast.expr) -> bool:
    return bool(_NAMES_A_FOLDER.search(ast.unparse(node)))


class _Finder:
    def __init__(self, carriers: Carriers) -> None:
        self._carriers = carriers
        self._seen: set[Value] = set()

    def joins(self, value: Value) -> Iterator[Join]:
        if value in self._seen:
            return
        self._seen.add(value)
        source, node = value
        parts, is_pathlib = _parts(source, node)
        if len(parts) > 1:
            yield from self._of_parts(value, parts, is_pathlib)
            return
        with suppress(UnsureError):
            if (text := _as_text(source, node)).text != HOLE:
                yield from self._of_text(value, text)
                return
        for part in self._carriers.givers(value) or self._carriers.parts(value):
            if self._carriers.is_tainted(part):
                yield from self.joins(part)

    def _of_parts(self, value: Value, parts: list[ast.expr], is_pathlib: bool) -> Iterator[Join]:
        source, node = value
        tainted = [each.node for each in self._carriers.tainted(source, parts)]
        if tainted and (inner := list(self.joins(Place(source, tainted[0])))):
            is_nested = tainted.pop(0) is not parts[0]
            yield from (replace(each, is_nested=each.is_nested or is_nested) for each in inner)
        if at := next((parts.index(each) for each in tainted if each is not parts[0]), 0):
            whole = [Template(HOLE, (Hole(each, "none"),)) for each in parts]
            yield Join(source, node, whole[:at], whole[at:], is_pathlib)

    def _of_text(self, value: Value, text: Template) -> Iterator[Join]:
        source, node = value
        offsets = (each.start() for each in re.finditer(HOLE, text.text))
        for at, hole in zip(offsets, text.holes, strict=True):
            if not self._carriers.is_tainted(Place(source, hole.node)):
                continue
            if at == 0:
                yield from self.joins(Place(source, hole.node))
                continue
            end = max(text.text.rfind(each, 0, at) for each in "/\\")
            if end > 0:
                folder, name = (
                    text.part(a, b, text.text[a:b])
                    for a, b in ((0, end), (end + 1, len(text.text)))
                )
                yield Join(source, node, [folder], [name] if text.text[end] == "/" else [])
            elif text.text[0] == HOLE and (start := self._as_folder(source, text)):
                yield Join(source, node, [start], [])
            return

    def _as_folder(self, source: ProjectFile, text: Template) -> Template | None:
        """What the data is glued to. It may end in a separator, or start a file's name."""
        start = text.holes[0].node
        written = string(definition(source, start))
        if written is None:
            is_folder = _is_named_as_folder(start)
            is_own = not self._carriers.is_tainted(Place(source, start))
            return text.part(0, 1, HOLE) if is_folder and is_own else None
        if written.endswith(("/", "\\")) or re.search(r"(?i)dir|folder|root", last_name(start)):
            return text.part(0, 1, HOLE) if written.strip("/") else None
        folder = written.rpartition("/")[0]
        return Template(folder, quote=source.quote) if folder else None


def _parts(source: ProjectFile, node: ast.expr) -> tuple[list[ast.expr], bool]:
    """The parts that an expression joins, and whether it gives an object of `pathlib`."""
    match node:
        case ast.BinOp(left, ast.Div(), right):
            return [*(_parts(source, left)[0] or [left]), right], True
        case ast.Call(function, parts) if not unpacks(node):
            if isinstance(function, ast.Attribute) and function.attr == "joinpath":
                return [function.value, *parts], True
            name = origin(source, function)
            if name in _JOINS or _PATHS.fullmatch(name):
                return parts, name not in _JOINS
        case ast.Call(function, parts) if origin(source, function) in _JOINS:
            return parts, False
    return [], False


def _as_text(source: ProjectFile, node: ast.expr) -> Template:
    """A string as a template, with `os.sep` as a slash."""
    match node:
        case ast.BinOp(left, ast.Add(), right):
            return _as_text(source, left) + _as_text(source, right)
        case ast.Call(ast.Attribute(joint, "join"), [ast.List(items) | ast.Tuple(items)]) if items:
            text, between = _as_text(source, items[0]), _as_text(source, joint)
            for item in items[1:]:
                text += between + _as_text(source, item)
            return text
    text = template(source, node)
    holes = zip(re.finditer(HOLE, text.text), text.holes, strict=True)
    slashes = {hole: at for at, hole in holes if origin(source, hole.node) in _SEPARATORS}
    edits = [Edit(*at.span(), "/") for at in slashes.values()]
    return text.edited(edits, [hole for hole in text.holes if hole not in slashes])
