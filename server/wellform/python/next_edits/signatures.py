"""A function's parameters have changed: its calls follow."""

import ast
import builtins
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from wellform.core.history import History
from wellform.core.lessons import Proposal
from wellform.core.text import Edit, Snapshot, apply_edits
from wellform.python.next_edits.examples import Example, Place
from wellform.python.next_edits.neighbours import mentioning
from wellform.python.next_edits.references import Owner, References, Scope, word
from wellform.python.next_edits.rewrites import insertion
from wellform.python.next_edits.statements import Statement, from_the_cursor, statements_at
from wellform.python.next_edits.trees import ITEMS, Node
from wellform.python.semantics.calls import defaults, unpacks
from wellform.python.semantics.project import Project
from wellform.python.semantics.scopes import Function
from wellform.python.syntax.grammar import parse
from wellform.python.syntax.lexer import comments
from wellform.python.syntax.lines import FUNCTIONS, keyword_of


@dataclass(frozen=True)
class _Parameters:
    positional: list[str]
    keyword_only: list[str]
    required: list[str]

    @classmethod
    def of(cls, header: str) -> Self | None:
        """None if it takes any number of arguments by position."""
        match parse(header + " pass" * header.endswith(":")).body:
            case [ast.FunctionDef(args=args) | ast.AsyncFunctionDef(args=args)] if not args.vararg:
                positional = [each.arg for each in (*args.posonlyargs, *args.args)]
                named = [each.arg for each in args.kwonlyargs]
                optional = {each.arg for each, value in defaults(args) if value}
                return cls(positional, named, [n for n in positional + named if n not in optional])
        return None

    @property
    def names(self) -> list[str]:
        return self.positional + self.keyword_only

    def changes_calls_for(self, old: "_Parameters") -> bool:
        """If some went and others came, it is a rename, or else what the calls mean is unknown."""
        if len({*self.names}) < len(self.names):
            return False
        gone, come = {*old.names} - {*self.names}, {*self.names} - {*old.names}
        have_moved = self.positional[: len(old.positional)] != old.positional
        return not (gone and come) and bool(gone or have_moved or come.intersection(self.required))


@dataclass(frozen=True)
class ChangedSignature:
    project: Project
    history: History
    example: Example
    function: Owner
    names: Sequence[str]
    """Those under which it is called: its own, and for a constructor its class's."""
    old: _Parameters
    new: _Parameters

    @classmethod
    def of(cls, project: Project, history: History, example: Example, at_work: str) -> Self | None:
        """None unless `at_work`, the code of the last changes, still names the function."""
        headers = example.old.code, example.new.code
        if not all(keyword_of(each) in FUNCTIONS for each in headers):
            return None
        old, new = map(_Parameters.of, headers)
        if not (old and new and new.changes_calls_for(old)):
            return None
        name, change = example.new.code.partition("(")[0].split()[-1], example.change
        references = References(project, Snapshot(change.after, change.path))
        for each in references.at(
            name, [example.new.start + example.new.code.index(f" {name}") + 1]
        ):
            if isinstance(each.node, Function):
                owner = each.source.unit.owner.rpartition(".")[2]
                names = [name, owner] if name == "__init__" and owner else [name]
                if not word(*names).search(at_work):
                    return None
                return cls(
                    project, history, example, Scope.of(each.source, each.node), names, old, new
                )
        return None

    def proposals(self, snapshot: Snapshot, cursor: int) -> Iterator[Proposal]:
        text, references = snapshot.text, References(self.project, snapshot)
        offsets = [each.start() for each in word(*self.names).finditer(text)]
        earlier = self.history.text_before(self.example.change, snapshot)
        for statement in statements_at(text, from_the_cursor(offsets, text, cursor)):
            for edit in self._updates(references, statement, earlier):
                moved = Edit(statement.start + edit.start, statement.start + edit.end, edit.text)
                yield Proposal(f"Update the call of `{self.names[-1]}`", snapshot, moved)

    def other_files(self, snapshot: Snapshot) -> Iterable[Snapshot]:
        return mentioning(self.project, snapshot.path, rf"{self.names[-1]}\b")

    def _filled(self, references: References, name: str, offset: int) -> set[int]:
        """If a call of the function stands there, how many parameters it fills by itself."""
        calls = (
            (each.source, each.source.parent(each.node)) for each in references.at(name, [offset])
        )
        return {
            filled
            for source, call in calls
            if isinstance(call, ast.Call) and not unpacks(call)
            for function, _, filled in references.callees(source, call)
            if function == self.function
        }

    def _updates(self, references: References, statement: Statement, earlier: str) -> list[Edit]:
        """One edit takes a call and those in its arguments, since none is right without the others.

        A call that is not in the `earlier` text is one for the new parameters.
        """
        code, edits = statement.code, list[Edit]()
        for name in reversed(list(word(*self.names).finditer(code))):
            place = _arguments(statement, name.end())
            if place and _call_text(place) in earlier and not any(comments(_call_text(place))):
                given = [_edited(code, each, edits) for each in place.nodes]
                counts = self._filled(references, name[0], statement.start + name.start())
                wanted = self._rearranged(place, given, min(counts)) if len(counts) == 1 else None
                if wanted is not None and wanted != given:
                    outer = _with_items(place, wanted)
                    edits = [outer, *(each for each in edits if each.start >= place.parent.end)]
        return edits

    def _rearranged(self, place: Place, given: list[str], filled: int) -> list[str] | None:
        """The arguments for the new parameters. A new one gets the variable of its name."""
        old, new, pairs = self.old, self.new, list(zip(place.nodes, given, strict=True))
        positional = [text for node, text in pairs if node.kind != "keyword"]
        named = {node.children[0].shape: text for node, text in pairs[len(positional) :]}
        if old.positional[:filled] != new.positional[:filled]:
            return None
        if len(positional) > len(old.positional[filled:]):
            return None
        values = dict(zip(old.positional[filled:], positional, strict=False))
        if not {*old.required} <= {*old.positional[:filled], *values, *named}:
            return None  # it has been updated already
        added = [name for name in new.required if name not in old.names and name not in named]
        if any(hasattr(builtins, name) for name in added):
            return None  # the verifier would take the built-in for the variable
        values |= {name: name for name in added}
        items = []
        for name in new.positional[filled:]:
            if name not in values or (name in added and named and not positional):
                break
            items.append(values.pop(name))
        items += (text for n, text in named.items() if n in new.names or n not in old.names)
        return items + [f"{name}={value}" for name, value in values.items() if name in new.names]


def _arguments(statement: Statement, name_end: int) -> Place | None:
    """Of the call whose callee ends there in the statement."""
    for path in statement.tree.paths() if statement.tree else ():
        is_arguments = path[-1].kind == ITEMS and path[-2].kind == "Call"
        if is_arguments and path[-2].children[0].end == name_end:
            return Place(statement.code, path, 0, len(path[-1].children))
    return None


def _edited(code: str, node: Node, edits: Sequence[Edit]) -> str:
    """The node's text, with those of the edits that are in it."""
    inside = [each for each in edits if node.start <= each.start < node.end]
    return apply_edits(code[: node.end], inside)[node.start :]


def _call_text(place: Place) -> str:
    call: Node = place.path[-2]
    return place.code[call.start : call.end]


def _with_items(place: Place, items: Sequence[str]) -> Edit:
    """Replaces the items between brackets, and keeps their layout."""
    nodes = place.nodes
    if not (nodes and items):
        return Edit(place.parent.start, place.parent.end, ", ".join(items))
    gap = insertion(Place(place.code, place.path, len(nodes), len(nodes)), "").text
    return Edit(nodes[0].start, nodes[-1].end, gap.join(items))
