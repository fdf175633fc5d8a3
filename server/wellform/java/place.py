"""The end of a Java prompt, with what is known about the code that it leaves open."""

from functools import cached_property

from tree_sitter import Node

from wellform.core.text import Snapshot
from wellform.java import syntax
from wellform.java.braces import closers, unclosed


class Place:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.before = snapshot.text
        self.start = self.end = len(snapshot.text)
        self.blocks = unclosed(snapshot.text)

    def closed(self, text: str) -> str:
        """`text`, and a line that closes each block that is open after it."""
        return text.rstrip() + closers(self.before + text)

    def tree(self, text: str) -> Node:
        return syntax.parse(self.before + text)

    def is_new(self, node: Node) -> bool:
        return node.start_byte >= self._size

    def open_method(self, root: Node) -> Node | None:
        """In the tree of the prompt and more, the outermost method that the prompt began."""
        return _method_around(self._size, root)

    @property
    def method(self) -> Node | None:
        """The same with an empty body, since the prompt may break off in a statement."""
        return self._opening[0]

    @property
    def body_start(self) -> int:
        """Just past that method's opening brace. Without a method, the start of the prompt."""
        return self._opening[1]

    @property
    def depth_in_method(self) -> int:
        return sum(brace + 1 >= self.body_start for brace in self.blocks)

    @property
    def parameters(self) -> list[str]:
        listed = self.method and self.method.child_by_field_name("parameters")
        nodes = syntax.descendants(listed) if listed else ()
        return [
            syntax.name(n) for n in nodes if n.type in ("formal_parameter", "variable_declarator")
        ]

    @cached_property
    def _opening(self) -> tuple[Node | None, int]:
        for brace in self.blocks:
            head = self.before[: brace + 1]
            if method := _method_around(
                len(syntax.encoded(head)), syntax.parse(head + closers(head))
            ):
                return method, brace + 1
        return None, 0

    @cached_property
    def _size(self) -> int:
        return len(syntax.encoded(self.before))


def _method_around(byte: int, root: Node) -> Node | None:
    methods = (node for node in syntax.descendants(root) if node.type in syntax.METHODS)
    return next((each for each in methods if each.start_byte < byte < each.end_byte), None)
