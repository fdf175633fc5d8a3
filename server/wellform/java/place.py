"""The end of a Java prompt, with what is known about the code that it leaves open."""

from functools import cached_property

from tree_sitter import Node

from wellform.core.text import Snapshot, indent_of, line_start
from wellform.java import syntax
from wellform.java.braces import unclosed


class Place:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.before = snapshot.text
        self.start = self.end = len(snapshot.text)
        self.blocks = unclosed(snapshot.text)

    def closed(self, text: str) -> str:
        """`text`, and a line that closes each block that is open after it."""
        whole = self.before + text
        indents = [indent_of(whole[line_start(whole, at) : at]) for at in unclosed(whole)]
        return text.rstrip() + "".join(f"\n{indent}}}" for indent in reversed(indents))

    def tree(self, text: str) -> Node:
        return syntax.parse(self.before + text)

    def is_new(self, node: Node) -> bool:
        return node.start_byte >= self._size

    def open_method(self, root: Node) -> Node | None:
        """In the tree of the prompt and more, the outermost method that the prompt began."""
        methods = (node for node in syntax.descendants(root) if node.type in syntax.METHODS)
        return next((m for m in methods if m.start_byte < self._size < m.end_byte), None)

    @cached_property
    def method(self) -> Node | None:
        """The same, with nothing added but braces."""
        return self.open_method(self.tree(self.closed("")))

    @cached_property
    def depth_in_method(self) -> int:
        """How many of the open blocks are that method's. Without one, all of them."""
        start = syntax.replacement(self.before, self.method, "").start if self.method else 0
        return sum(at >= start for at in self.blocks)

    @cached_property
    def _size(self) -> int:
        return len(syntax.encoded(self.before))
