"""What a change did to each statement that it touched, as differences between two trees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from wellform.core.history import Change
from wellform.core.text import Edit
from wellform.python.next_edits.statements import Statement, statements_in
from wellform.python.next_edits.trees import PROSE, Node
from wellform.python.syntax.lexer import CLOSERS


@dataclass(frozen=True)
class Place:
    """A run of a node's children, which may be empty."""

    code: str
    path: tuple[Node, ...]
    """From the statement's tree down to that node."""
    first: int
    end: int

    @property
    def parent(self) -> Node:
        return self.path[-1]

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.parent.children[self.first : self.end]

    @property
    def left(self) -> Node | None:
        return self.parent.children[self.first - 1] if self.first else None

    @property
    def right(self) -> Node | None:
        return next(iter(self.parent.children[self.end :]), None)

    @property
    def outer(self) -> "Place | None":
        """The place of the parent."""
        if len(self.path) < 2:
            return None
        index = self.path[-2].children.index(self.parent)
        return Place(self.code, self.path[:-1], index, index + 1)

    @cached_property
    def shapes(self) -> frozenset[str]:
        """Of all that is in it and could be moved or copied elsewhere."""
        inner = (each for node in self.nodes for each in node.walk())
        return frozenset(each.shape for each in inner if each.is_word or each.children)


@dataclass(frozen=True)
class Difference:
    old: Place
    new: Place

    @property
    def shapes(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return tuple(n.shape for n in self.old.nodes), tuple(n.shape for n in self.new.nodes)


@dataclass(frozen=True, eq=False)
class Example:
    """One statement before and after a change. `new` is empty if it was deleted."""

    change: Change
    old: Statement
    new: Statement
    differences: Sequence[Difference]


def examples(change: Change) -> list[Example]:
    def read() -> list[Example]:
        pairs = zip(change.hunks, change.results, strict=True)
        return [
            *{e.old: e for hunk, result in pairs for e in _in_hunk(change, hunk, result)}.values()
        ]

    return change.once(examples, read)


def added_code(change: Change) -> list[str]:
    """The statements that it has written or changed."""

    def read() -> list[str]:
        found = (s for e in change.results for s in statements_in(change.after, e.start, e.end))
        return [each.code for each in found if not each.is_comment and each.tree]

    return change.once(added_code, read)


def _in_hunk(change: Change, hunk: Edit, result: Edit) -> Iterator[Example]:
    before = statements_in(change.before, hunk.start, hunk.end)
    after = statements_in(change.after, result.start, result.end)
    for is_comment in (False, True):
        olds = [s for s in before if s.is_comment == is_comment and not _is_among(s, after)]
        news = [s for s in after if s.is_comment == is_comment and not _is_among(s, before)]
        if len(olds) == 1 and len(news) <= 1:
            old, new = olds[0], news[0] if news else Statement(result.start, "")
            if found := differences(old.code, new.code):
                yield Example(change, old, new, found)


def _is_among(statement: Statement, others: Sequence[Statement]) -> bool:
    return any(statement.code == other.code for other in others)


def differences(old: str, new: str) -> list[Difference]:
    """The smallest that do not depend on each other. There are none if either does not parse."""
    first, second = Statement(0, old).tree, Statement(0, new).tree
    if not (first and second):
        return []
    return list(_within(Place(old, (first,), 0, 0), Place(new, (second,), 0, 0)))


def enclosing(parts: Sequence[Difference]) -> Difference:
    """One difference that covers several."""
    return Difference(_around([d.old for d in parts]), _around([d.new for d in parts]))


def _around(places: Sequence[Place]) -> Place:
    while len({each.parent for each in places}) > 1:
        depth = max(len(each.path) for each in places)
        places = [(len(each.path) == depth and each.outer) or each for each in places]
    first, last = places[0], places[-1]
    return Place(first.code, first.path, first.first, last.end)


def _within(old: Place, new: Place) -> list[Difference]:
    """Between the children of two places' parents."""
    before, after = ([node.shape for node in each.parent.children] for each in (old, new))
    found = list[Difference]()
    for tag, i, j, k, m in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        runs = [(i + n, i + n + 1, k + n, k + n + 1) for n in range(j - i)]
        is_prose = any(each.kind == PROSE for each in old.parent.children[i:j])
        for a, b, c, d in runs if j - i == m - k and not is_prose else [(i, j, k, m)]:
            found += _between(Place(old.code, old.path, a, b), Place(new.code, new.path, c, d))
    return [enclosing(found)] if _moves_code(found) else found


def _between(old: Place, new: Place) -> list[Difference]:
    whole = Difference(old, new)
    match old.nodes, new.nodes:
        case [first], [second] if first.kind == second.kind and first.children + second.children:
            is_wrapped = first.shape in new.shapes or second.shape in old.shapes
            if not is_wrapped or first.shape == second.shape:
                inner = (Place(p.code, (*p.path, p.nodes[0]), 0, 0) for p in (old, new))
                return _within(*inner)
    return [whole]


def _moves_code(found: Sequence[Difference]) -> bool:
    """Whether they change a pair of brackets, or one puts in what another takes out."""
    changed = (node.shape for each in found for node in each.old.nodes + each.new.nodes)
    if not CLOSERS.isdisjoint(changed):
        return True
    return any(
        (a.old.shapes - a.new.shapes) & (b.new.shapes - b.old.shapes) for a in found for b in found
    )
