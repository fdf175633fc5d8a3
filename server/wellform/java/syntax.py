"""Java's syntax trees, from tree-sitter. A node's offsets count bytes of UTF-8."""

from collections.abc import Iterable, Iterator

import tree_sitter_java
from tree_sitter import Language, Node, Parser

METHODS = frozenset({"method_declaration", "constructor_declaration"})
TYPES = frozenset(
    f"{kind}_declaration" for kind in ("class", "interface", "enum", "record", "annotation_type")
)

_JAVA = Language(tree_sitter_java.language())


def parse(text: str) -> Node:
    return Parser(_JAVA).parse(encoded(text)).root_node


def encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def source(node: Node) -> str:
    return (node.text or b"").decode()


def span(text: str, node: Node) -> tuple[int, int]:
    """Return the start and end of `node` in code points of `text`, which it was parsed from."""
    start = len(encoded(text)[: node.start_byte].decode())
    return start, start + len(source(node))


def descendants(root: Node) -> Iterator[Node]:
    """Yield `root` and its named descendants in source order."""
    agenda = [root]
    while agenda:
        yield (node := agenda.pop())
        agenda += reversed(node.named_children)


def name(declaration: Node) -> str:
    node = declaration.child_by_field_name("name")
    return source(node) if node else ""


def declared(member: Node) -> set[str]:
    """Return the names that `member` declares. A field declaration may have several."""
    return set(map(name, [member, *member.children_by_field_name("declarator")])) - {""}


def signature(member: Node) -> tuple[str, ...]:
    """Return the names and parameter types, which no two members of a class can share."""
    parameters = member.child_by_field_name("parameters")
    types = (
        n.child_by_field_name("type") for n in (parameters.named_children if parameters else ())
    )
    return (*sorted(declared(member) or [source(member)]), *map(source, filter(None, types)))


def has_modifier(declaration: Node, word: str) -> bool:
    lists = (node for node in declaration.children if node.type == "modifiers")
    return any(modifier.type == word for node in lists for modifier in node.children)


def mentioned(nodes: Iterable[Node]) -> set[str]:
    inner = (each for node in nodes for each in descendants(node))
    return {source(each) for each in inner if each.type in ("identifier", "type_identifier")}
