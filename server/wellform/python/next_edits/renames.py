"""A variable, parameter, attribute or function has a new name: its other uses follow."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from wellform.core.history import History
from wellform.core.lessons import Proposal
from wellform.core.text import Edit, Snapshot, apply_edits, line_start
from wellform.python.next_edits.examples import Example
from wellform.python.next_edits.neighbours import mentioning
from wellform.python.next_edits.references import Owner, Reference, References, Scope, word
from wellform.python.next_edits.statements import from_the_cursor
from wellform.python.next_edits.trees import NAME
from wellform.python.semantics.drafts import with_drafts
from wellform.python.semantics.index.codebase import NOWHERE, Codebase
from wellform.python.semantics.index.symbols import ModuleSymbol
from wellform.python.semantics.missing_imports import import_for
from wellform.python.semantics.project import Project
from wellform.python.syntax.functions import all_functions


def names_of(example: Example) -> tuple[str, str] | None:
    """The old name and the new, if it does nothing but replace one with another."""
    nodes = [node for each in example.differences for node in each.old.nodes + each.new.nodes]
    match list({each.shapes for each in example.differences}):
        case [([old], [new])] if all(each.kind == NAME for each in nodes):
            return old, new
    return None


@dataclass(frozen=True)
class Renamed:
    """What a rename is of."""

    owners: frozenset[Owner]
    reaches_other_files: bool
    is_import: bool = False
    is_sure: bool = True
    """False if another name is imported in the place of one that still exists."""


def renamed(project: Project, example: Example, old: str, new: str) -> Renamed | None:
    """None if this is no rename, as when the new name already meant something there."""
    change, at = example.change, example.old.start + example.differences[0].old.nodes[0].start

    def read() -> Renamed | None:
        references = References(project, Snapshot(change.before, change.path))
        home = ModuleSymbol(change.path or NOWHERE)
        if not (reference := next(references.at(old, [at]), None)):
            return None
        is_target = reference.is_binding and isinstance(reference.node, ast.Name)
        if is_target and _reads(references, change.before, old, example.old.start, example.old.end):
            return None  # as in `y = x.strip()`, where `x` keeps its name
        found = _renamed(references, reference, home, old, new)
        if found and any(isinstance(each, Scope) for each in found.owners):
            around = (f for f in all_functions(change.before) if f.start <= at < f.end)
            if any(_reads(references, change.before, new, f.start, f.end) for f in around):
                return None
        return found

    return change.once((renamed, at), read)


def _reads(references: References, text: str, name: str, start: int, end: int) -> bool:
    """Whether a stretch of the file reads a variable of that name."""
    found = references.at(name, (each.start() for each in word(name).finditer(text, start, end)))
    return any(isinstance(each.node, ast.Name) and not each.is_binding for each in found)


def _renamed(
    references: References, reference: Reference, home: ModuleSymbol, old: str, new: str
) -> Renamed | None:
    owners = references.owners(reference, old)
    scopes = {each for each in owners if isinstance(each, Scope)}
    if not reference.is_binding:  # for anything but a variable, a new name is one still to define
        is_variable = scopes and isinstance(reference.node, ast.Name)
        is_new = is_variable and not references.is_defined(reference, new) and not import_for(new)
        return Renamed(frozenset(owners), reaches_other_files=False) if is_new else None
    if new == "_":
        return None
    if isinstance(reference.node, ast.alias):  # the old name stays where it is defined
        own = frozenset(owners & {home, *scopes})
        is_sure = reference.field == "asname" or _is_gone(references, reference, old)
        is_free = own and own.isdisjoint(references.owners(reference, new))
        return Renamed(own, False, is_import=True, is_sure=is_sure) if is_free else None
    if not owners or owners & references.owners(reference, new):
        return None
    return Renamed(frozenset(owners), isinstance(reference.node, ast.arg) or not scopes)


def _is_gone(references: References, imported: Reference, name: str) -> bool:
    """Whether a module of the project no longer has the name that is imported from it."""
    module = references.exporter(imported)
    return isinstance(module, ModuleSymbol) and not references.index.member(module, name)


@dataclass(frozen=True)
class Rename:
    project: Project
    history: History
    old: str
    new: str
    targets: Sequence[Renamed]
    examples: Sequence[Example]

    def proposals(self, snapshot: Snapshot, cursor: int) -> Iterator[Proposal]:
        title, text = f"Rename `{self.old}` to `{self.new}`", snapshot.text
        if not word(self.old).search(text) or self._collides(snapshot):
            return
        uses = _Uses(self, snapshot)
        is_local = not any(each.reaches_other_files or each.is_import for each in self.targets)
        for edit, binds in uses.by_line(cursor):
            rest = (other for other, _ in uses.by_line(0)) if is_local or binds else ()
            yield Proposal(title, snapshot, edit, tuple(rest))

    def _collides(self, snapshot: Snapshot) -> bool:
        """Whether the file already had a global or a member of the new name, if this is one."""
        kinds = {type(owner) for each in self.targets for owner in each.owners} - {Scope}
        text = self.history.text_before(self.examples[0].change, snapshot)
        references = References(self.project, replace(snapshot, text=text))
        found = references.at(self.new, (each.start() for each in word(self.new).finditer(text)))
        owners = (o for each in found if each.is_binding for o in references.owners(each, self.new))
        return bool(kinds) and any(type(each) in kinds for each in owners)

    def other_files(self, snapshot: Snapshot) -> Iterable[Snapshot]:
        pattern = rf"\b{self.old}\b" if self.old.isascii() else self.old
        if not any(each.reaches_other_files for each in self.targets):
            return ()
        return mentioning(self.project, snapshot.path, pattern)


class _Uses:
    """Names are resolved as if the rename had not begun, since the old one may be undefined now."""

    def __init__(self, rename: Rename, snapshot: Snapshot) -> None:
        self._rename, self._text = rename, snapshot.text
        project, either = rename.project, word(rename.old, rename.new)
        saved = Codebase(project, NOWHERE, "")
        begun = filter(None, {each.change.path for each in rename.examples} - {snapshot.path})
        if drafts := [Snapshot(either.sub(rename.old, saved.text(p) or ""), p) for p in begun]:
            project = with_drafts(project, drafts)
        undone = replace(snapshot, text=either.sub(rename.old, snapshot.text))
        self._references = References(project, undone)
        pairs = zip(either.finditer(snapshot.text), either.finditer(undone.text), strict=True)
        self._offsets = {now.start(): then.start() for now, then in pairs if now[0] == rename.old}

    def by_line(self, cursor: int) -> Iterator[tuple[Edit, bool]]:
        """An edit for each line, and whether the name is bound there."""
        text, old, new = self._text, self._rename.old, self._rename.new
        offsets = from_the_cursor(self._offsets, text, cursor)
        for _, line in groupby(offsets, key=lambda offset: line_start(text, offset)):
            if uses := {at: use for at in line if (use := self._use(at))}:
                start, end = min(uses), max(uses) + len(old)
                edits = (Edit(at - start, at - start + len(old), new) for at in uses)
                renamed = apply_edits(text[start:end], edits)
                yield Edit(start, end, renamed), any(each.is_binding for each in uses.values())

    def _use(self, offset: int) -> Reference | None:
        references, old = self._references, self._rename.old
        for each in references.at(old, [self._offsets[offset]]):
            if any(references.owners(each, old) & target.owners for target in self._rename.targets):
                return each
        return None
