"""The end of a Java prompt, with what is known about the code that it leaves open."""

from tree_sitter import Node

from wellform.core.text import Snapshot
from wellform.java import syntax
from wellform.java.braces import closers, unclosed


class JavaPlace:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.before = snapshot.text
        self.start = self.end = len(snapshot.text)
        self.blocks = unclosed(snapshot.text)
        self.method, self.body_start = _unfinished_method(snapshot.text, self.blocks)
        self._size = len(syntax.encoded(snapshot.text))

    def closed(self, text: str) -> str:
        """Return `text` with a closing line for each block that is still open after it."""
        return text.rstrip() + closers(self.before + text)

    def tree(self, text: str) -> Node:
        return syntax.parse(self.before + text)

    def is_new(self, node: Node) -> bool:
        return node.start_byte >= self._size

    def open_method(self, root: Node) -> Node | None:
        """Find the outermost method that the prompt began, in a tree of prompt and suggestion."""
        return _method_around(self._size, root)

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


def _unfinished_method(prompt: str, blocks: list[int]) -> tuple[Node | None, int]:
    """Return the outermost open method and the offset just past its `{`, or `(None, 0)`."""
    for brace in blocks:
        head = prompt[: brace + 1]  # without the body, which may break off in a statement
        if method := _method_around(len(syntax.encoded(head)), syntax.parse(head + closers(head))):
            return method, brace + 1
    return None, 0


def _method_around(byte: int, root: Node) -> Node | None:
    methods = (node for node in syntax.descendants(root) if node.type in syntax.METHODS)
    return next((each for each in methods if each.start_byte < byte < each.end_byte), None)
