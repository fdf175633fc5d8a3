"""What is cut from the text that follows the prompt: R5, R6, suppressions and empty bodies."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tree_sitter import Node

from wellform.core.candidates import Candidate
from wellform.core.text import Edit, apply_edits
from wellform.java import syntax
from wellform.java.braces import block_end, code_only
from wellform.java.place import JavaPlace

_STATEMENT_END = re.compile(r"[;}](?=[ \t]*$)", re.MULTILINE)
_SUPPRESSION = re.compile(r"@\s*(?:[\w.]*SuppressFBWarnings|edu\.umd\.[\w.]*SuppressWarnings)\b")
_PLACEHOLDER = re.compile(
    r"""; | return \s* (?: null | 0 (?:\.0)? | false | "" )? \s* ;
        | throw \s .* (?i: UnsupportedOperation | not \W? (?:yet \W)? implemented | todo ) .*""",
    re.VERBOSE | re.DOTALL,
)


def cut_back(place: JavaPlace, candidate: Candidate) -> Candidate | None:
    """R6: drop the last lines until what is left parses, with its braces closed."""
    text = candidate.text
    ends = {len(text), *(end.end() for end in _STATEMENT_END.finditer(code_only(text)))}
    if last_brace := block_end(text, len(place.blocks)):
        ends.add(last_brace)
    closed = (place.closed(text[:end]) for end in sorted(ends, reverse=True))
    whole = next((each for each in closed if _is_well_formed(place.tree(each))), None)
    return None if whole is None else replace(candidate, text=whole)


def _is_well_formed(root: Node) -> bool:
    """The grammar is more generous than Java, and allows statements outside classes."""
    allowed = {*syntax.TYPES, "package_declaration", "import_declaration"}
    return not root.has_error and all(n.type in allowed or n.is_extra for n in root.named_children)


def drop_suppressions(place: JavaPlace, candidate: Candidate) -> Candidate:
    """SpotBugs honours such an annotation by its name, even one that the model has declared."""
    nodes = syntax.descendants(place.tree(candidate.text))
    annotations = (n for n in nodes if n.type.endswith("annotation") and place.is_new(n))
    silencing = [node for node in annotations if _SUPPRESSION.match(syntax.source(node))]
    return _without(place, candidate, silencing)


def drop_extra_code(place: JavaPlace, candidate: Candidate) -> Candidate:
    """R5: drop the added classes, members and imports that the prompt's code has no use for."""
    if not place.blocks:
        return candidate
    root = place.tree(candidate.text)
    method = place.open_method(root)
    members = list(_neighbours(method)) if method else root.named_children
    extra = [node for node in members if place.is_new(node)]
    kept = [node for node in members if not place.is_new(node)]
    while needed := [node for node in extra if _is_needed(node, kept)]:
        kept, extra = kept + needed, [node for node in extra if node not in needed]
    used = syntax.mentioned(kept)
    imports = tuple(each for each in candidate.imports if _may_be_used(each, used))
    return replace(_without(place, candidate, extra), imports=imports)


def _neighbours(method: Node) -> Iterator[Node]:
    """Yield `method`, its siblings, and the siblings of each class that encloses it."""
    yield method
    inner = method
    while outer := inner.parent:
        if outer.type == "program" or outer.type.endswith(("_body", "_body_declarations")):
            yield from (node for node in outer.named_children if node != inner)
        inner = outer


def _is_needed(member: Node, kept: Sequence[Node]) -> bool:
    """Whether `member` is used by name, may initialise a field, or may override a method."""
    if syntax.declared(member) & syntax.mentioned(kept):
        return True
    if member.type in syntax.TYPES or member.is_extra or _is_static_method(member):
        return False
    fields = {name for n in kept if n.type == "field_declaration" for name in syntax.declared(n)}
    owner = member.parent and member.parent.parent
    inherits = bool(owner and {"superclass", "super_interfaces"} & {n.type for n in owner.children})
    return bool(fields & syntax.mentioned([member])) or (inherits and member.type in syntax.METHODS)


def _is_static_method(member: Node) -> bool:
    return member.type in syntax.METHODS and syntax.has_modifier(member, "static")


def _may_be_used(statement: str, names: set[str]) -> bool:
    last = statement.rstrip("; ").rpartition(".")[2]
    return last in names or (last == "*" and bool(re.search(r"\sjavax?\.", statement)))


def _without(place: JavaPlace, candidate: Candidate, nodes: Sequence[Node]) -> Candidate:
    """Remove `nodes` from the candidate, each with the white space before it."""
    whole = place.before + candidate.text
    spans = (syntax.span(whole, node) for node in nodes)
    cuts = (Edit(max(len(whole[:start].rstrip()), place.end), end, "") for start, end in spans)
    return replace(candidate, text=apply_edits(whole, cuts)[place.end :])


def drop_empty_body(place: JavaPlace, candidate: Candidate) -> Candidate | None:
    """Drop a body of comments, `return null;` or the like, where code was asked for."""
    if code_only(place.before).rstrip()[-1:] not in "{;}":
        return candidate  # it finishes a statement of the prompt's
    root = place.tree(candidate.text)
    is_real = any(
        node.type.endswith(
            ("_statement", "_declaration", "switch_expression", "constructor_invocation")
        )
        and place.is_new(node)
        and not _PLACEHOLDER.fullmatch(syntax.source(node))
        for node in syntax.descendants(place.open_method(root) or root)
    )
    return candidate if is_real else None
