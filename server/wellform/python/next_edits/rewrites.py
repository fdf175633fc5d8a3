"""A difference as a rewrite rule: a pattern with holes, and a template that they are copied to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from wellform.core.text import Edit, indent_of, line_start
from wellform.python.next_edits.examples import Difference, Place
from wellform.python.next_edits.trees import ITEMS, PROSE, Node, branch

_Address = tuple[int, ...]
"""The way to a node in a place: the index at each level."""
_HOLE = Node("hole", 0, 0, "\0")


@dataclass(frozen=True)
class Rewrite:
    pattern: tuple[Node, ...]
    template: tuple[str | _Address, ...]
    """The new text, with the address of each part that is copied from the old."""
    result: tuple[str | _Address, ...]
    """The same without layout, by which to tell that two examples do the same."""

    @classmethod
    def of(cls, difference: Difference) -> Self:
        """What the difference keeps becomes a hole."""
        old, new = difference.old, difference.new
        outermost_last = sorted(_addressed(old.nodes), key=lambda each: len(each[1]))[::-1]
        addresses = {node.shape: address for node, address in outermost_last}
        copyable = {shape: addresses[shape] for shape in old.shapes}
        parts = list(_parts(new.nodes, copyable))
        start, end = _extent(new, is_alone=not old.nodes and old.parent.kind != ITEMS)
        template = list[str | _Address]()
        for node in (each for each in parts if each.shape in copyable):
            template += [new.code[start : node.start], copyable[node.shape]]
            start = node.end
        result = tuple(copyable.get(each.shape, each.shape) for each in parts)
        pattern = _with_holes(old.nodes, {each for each in result if isinstance(each, tuple)})
        return cls(pattern, (*template, new.code[start:end]), result)

    @property
    def shape(self) -> tuple[str, ...]:
        return tuple(each.shape for each in self.pattern)

    @property
    def leaves(self) -> list[Node]:
        """Those that the pattern spells out."""
        nodes = (each for node in self.pattern for each in node.walk())
        return [each for each in nodes if not each.children and each.kind not in ("hole", ITEMS)]

    def generalized(self, other: "Rewrite") -> Self:
        """With more holes where the patterns differ: their anti-unification."""
        return replace(self, pattern=tuple(map(_common, self.pattern, other.pattern)))

    @property
    def is_complete(self) -> bool:
        """Whether the pattern still has a place for each part that is copied."""
        known = {address for _, address in _addressed(self.pattern)}
        return all(isinstance(each, str) or each in known for each in self.template)

    def places(self, code: str, path: tuple[Node, ...]) -> Iterator[Place]:
        """Among the children of the path's last node."""
        nodes, size = path[-1].children, len(self.pattern)
        for first in range(len(nodes) - size + 1):
            if all(map(_matches, self.pattern, nodes[first : first + size])):
                yield Place(code, path, first, first + size)

    def copied(self, place: Place) -> list[Node]:
        return [_at(place.nodes, each) for each in self.template if isinstance(each, tuple)]

    def edit(self, place: Place) -> Edit:
        """Of the statement's code, in the layout that it has."""
        code, copies = place.code, iter(self.copied(place))
        pieces = (each if isinstance(each, str) else next(copies) for each in self.template)
        text = "".join(p if isinstance(p, str) else code[p.start : p.end] for p in pieces)
        if place.nodes:
            return Edit(*_extent(place, is_alone=not text), text)
        return insertion(place, text)


def insertion(place: Place, text: str) -> Edit:
    """Between brackets, the new item is set apart as its neighbour is."""
    code, neighbour = place.code, place.left or place.right
    at = place.left.end if place.left else (neighbour or place.parent).start
    if neighbour and place.parent.kind == ITEMS:
        above = line_start(code, neighbour.start)
        indent = indent_of(code[above:])
        gap = f",\n{indent}" if above + len(indent) == neighbour.start else ", "
        text = gap + text if place.left else text + gap
    return Edit(at, at, text)


def _extent(place: Place, *, is_alone: bool) -> tuple[int, int]:
    """What is only added or only removed takes the gap on one side with it."""
    if not place.nodes:
        return 0, 0
    start, end = place.nodes[0].start, place.nodes[-1].end
    if not is_alone or place.nodes[0].kind == PROSE:
        return start, end
    if place.left:
        return place.left.end, end
    return (start, place.right.start) if place.right else (place.parent.start, place.parent.end)


def _addressed(nodes: Sequence[Node], above: _Address = ()) -> Iterator[tuple[Node, _Address]]:
    for index, node in enumerate(nodes):
        yield node, (*above, index)
        yield from _addressed(node.children, (*above, index))


def _at(nodes: Sequence[Node], address: _Address) -> Node:
    node = nodes[address[0]]
    return _at(node.children, address[1:]) if address[1:] else node


def _parts(nodes: Sequence[Node], copyable: dict[str, _Address]) -> Iterator[Node]:
    """The largest that can be copied, and the leaves between them."""
    for node in nodes:
        if node.shape in copyable or not node.children:
            yield node
        else:
            yield from _parts(node.children, copyable)


def _with_holes(nodes: Sequence[Node], holes: set[_Address]) -> tuple[Node, ...]:
    def opened(index: int, node: Node) -> Node:
        below = {each[1:] for each in holes if each[:1] == (index,)}
        if below == {()}:
            return _HOLE
        return branch(node.kind, 0, 0, _with_holes(node.children, below)) if below else node

    return tuple(opened(*each) for each in enumerate(nodes))


def _common(first: Node, second: Node) -> Node:
    if first.shape == second.shape:
        return first
    if first.children and (first.kind, len(first.children)) == (second.kind, len(second.children)):
        return branch(first.kind, 0, 0, list(map(_common, first.children, second.children)))
    return _HOLE


def _matches(pattern: Node, node: Node) -> bool:
    if pattern is _HOLE:
        return node.is_word or bool(node.children) or node.kind == ITEMS
    if pattern.kind != node.kind or len(pattern.children) != len(node.children):
        return False
    inner = map(_matches, pattern.children, node.children)
    return all(inner) if pattern.children else pattern.shape == node.shape
