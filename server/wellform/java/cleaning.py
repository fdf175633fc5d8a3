"""FRANC's rules for Java: R1, R2, R5, R6 and R7, under the names that Python's rules have."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from tree_sitter import Node

from wellform.core.candidates import Candidate
from wellform.core.text import LINE_END, Edit, apply_edits, indent_of, line_start
from wellform.java import syntax
from wellform.java.braces import block_end, code_only, unclosed
from wellform.java.imports import missing_imports
from wellform.java.place import Place

_FENCE = re.compile(r"^[ \t]*```+[ \t]*(\w*)[ \t]*$\n?", re.MULTILINE)
_END_MARKER = re.compile(r"```|<\|[^\n<>]{1,40}\|>|</(?:code|cell|s)>")
_IMPORT = re.compile(r"^[ \t]*(import\s+(?:static\s+)?[\w.]+\*?\s*;)", re.MULTILINE)
_SUPPRESSION = re.compile(r"@\s*(?:[\w.]*SuppressFBWarnings|edu\.umd\.[\w.]*SuppressWarnings)\b")
_PLACEHOLDER = re.compile(
    r"""; | return \s* (?: null | 0 (?:\.0)? | false | "" )? \s* ;
        | throw \s+ new \s+ (?: UnsupportedOperation | NotImplemented ) Exception \b .*""",
    re.VERBOSE | re.DOTALL,
)
_STATEMENT_END = re.compile(r"[;}](?=[ \t]*$)", re.MULTILINE)


def match_line_ends(_: Place, candidate: Candidate) -> Candidate:
    return replace(candidate, text=LINE_END.sub("\n", candidate.text.removeprefix("\ufeff")))


def unwrap_fences(place: Place, candidate: Candidate) -> Candidate:
    """R1: of a reply with code fences, keep the block that holds the code."""
    text = candidate.text
    fences = list(_FENCE.finditer(text))
    if not fences or _STATEMENT_END.search(text, 0, fences[0].start()):
        return candidate  # the code came first, and the fence only ends it
    ends = [fence.start() for fence in fences[1::2]] + [len(text)]
    blocks = [
        text[fence.end() : end]
        for fence, end in zip(fences[::2], ends, strict=False)
        if fence[1].lower() in ("", "java")
    ]
    restating = (block for block in blocks if _restated_header(place, block))
    return replace(candidate, text=next(restating, blocks[0] if blocks else ""))


def cut_at_end_marker(_: Place, candidate: Candidate) -> Candidate:
    """Drop a closing fence or an end-of-text token, and all after it."""
    marker = _END_MARKER.search(code_only(candidate.text))
    return replace(candidate, text=candidate.text[: marker.start()]) if marker else candidate


def restore_prompt(place: Place, candidate: Candidate) -> Candidate:
    """R2 and R7: join a reply to the prompt, whether it repeats, restates or omits it."""
    text, echo = candidate.text, place.before.rstrip()
    if text.startswith(echo):
        return replace(candidate, text=text[len(echo) :].removeprefix(place.before[len(echo) :]))
    if not (header := _restated_header(place, text)):
        return candidate
    above, rest = text[: header.start()], text[header.end() :]
    own = code_only(place.before)[place.blocks[-place.depth_in_method] + 1 :].split()
    if typed := re.match("".join(rf"\s*{re.escape(word)}" for word in own), code_only(rest)):
        rest = rest[typed.end() :]
    if place.before[-1].isspace():
        rest = rest.lstrip("\n" if place.before.endswith("\n") else None)
    # Helpers that stood above the method go right below it.
    end = block_end(rest, place.depth_in_method)
    if end and (helpers := "".join(f"\n\n{each}" for each in _members(place, above))):
        rest = rest[:end] + helpers + rest[end:]
    imports = [each for each in _IMPORT.findall(above) if each not in place.before]
    return replace(candidate, text=rest, imports=tuple(dict.fromkeys(imports)))


def _restated_header(place: Place, text: str) -> re.Match[str] | None:
    """Where `text` declares the prompt's method again, up to its opening brace."""
    parameters = place.method and place.method.child_by_field_name("parameters")
    if not (place.method and parameters and place.depth_in_method):
        return None
    # Another list of parameters would make it an overload, which the method may well call.
    words = [syntax.name(place.method), *re.findall(r"\w+|\S", syntax.source(parameters))]
    signature = r"\s*".join(map(re.escape, words))
    header = rf"^[^\n;{{}}]*?\b{signature}\s*(?:throws[\w\s.,]+)?\{{"
    return re.search(header, code_only(text), re.MULTILINE)


def _members(place: Place, above: str) -> Iterator[str]:
    """The fields, methods and types in `above` that the prompt lacks."""
    known = set().union(*map(syntax.declared, syntax.descendants(place.tree(place.closed("")))))
    for node in syntax.parse(above + "}" * len(unclosed(above))).named_children:
        is_around_method = node.end_byte > len(syntax.encoded(above))
        body = node.child_by_field_name("body") if is_around_method else None
        for member in body.named_children if body else [node]:
            if syntax.declared(member) - known and not member.has_error:
                yield " " * member.start_point.column + syntax.source(member)


def match_indentation(place: Place, candidate: Candidate) -> Candidate:
    """Chat models trim their replies, which takes the first line's place away."""
    header = place.before.rstrip()
    gap = place.before[len(header) :]
    if not header.endswith("{") or gap.strip("\n") or candidate.text[:1].isspace():
        return candidate
    indent = indent_of(header[line_start(header, len(header)) :])
    deeper = indent + ("\t" if "\t" in indent else "    ")
    return replace(candidate, text=("" if gap else "\n") + deeper + candidate.text)


def cut_back(place: Place, candidate: Candidate) -> Candidate | None:
    """R6: drop the last lines until what is left parses, with its braces closed."""
    text = candidate.text
    ends = [len(text), *(end.end() for end in _STATEMENT_END.finditer(code_only(text)))]
    if stray := block_end(text, len(place.blocks)):
        ends.append(stray)
    closed = (place.closed(text[:end]) for end in sorted(set(ends), reverse=True))
    whole = next((each for each in closed if _is_well_formed(place.tree(each))), None)
    return None if whole is None else replace(candidate, text=whole)


def _is_well_formed(root: Node) -> bool:
    """The grammar is more generous than Java, and allows statements outside classes."""
    allowed = {*syntax.TYPES, "package_declaration", "import_declaration"}
    return not root.has_error and all(n.type in allowed or n.is_extra for n in root.named_children)


def drop_extra_code(place: Place, candidate: Candidate) -> Candidate:
    """R5: drop the classes and members after the prompt's own that it has no use for."""
    if not place.blocks:
        return candidate
    root = place.tree(candidate.text)
    method = place.open_method(root)
    members = method.parent.named_children if method and method.parent else []
    extra = [node for node in (*members, *root.named_children) if place.is_new(node)]
    kept = [method] if method else [n for n in root.named_children if not place.is_new(n)]
    while used := [node for node in extra if syntax.declared(node) & syntax.mentioned(kept)]:
        kept, extra = kept + used, [node for node in extra if node not in used]
    return _without(place, candidate, extra)


def drop_suppressions(place: Place, candidate: Candidate) -> Candidate:
    """SpotBugs honours such an annotation by its name, even one that the model has declared."""
    nodes = syntax.descendants(place.tree(candidate.text))
    annotations = (n for n in nodes if n.type.endswith("annotation") and place.is_new(n))
    silencing = [node for node in annotations if _SUPPRESSION.match(syntax.source(node))]
    return _without(place, candidate, silencing)


def _without(place: Place, candidate: Candidate, nodes: list[Node]) -> Candidate:
    """Each goes with the white space before it."""
    whole = place.before + candidate.text
    cuts = (syntax.replacement(whole, node, "") for node in nodes)
    wide = (Edit(max(len(whole[: cut.start].rstrip()), place.end), cut.end, "") for cut in cuts)
    return replace(candidate, text=apply_edits(whole, wide)[place.end :])


def drop_empty_body(place: Place, candidate: Candidate) -> Candidate | None:
    """Drop a body of comments, `return null;` or the like, where code was asked for."""
    root = place.tree(candidate.text)
    is_real = any(
        node.type.endswith(("_statement", "_declaration", "_expression", "_invocation"))
        and place.is_new(node)
        and not _PLACEHOLDER.fullmatch(syntax.source(node))
        and not (node.parent and _PLACEHOLDER.fullmatch(syntax.source(node.parent)))
        for node in syntax.descendants(place.open_method(root) or root)
    )
    return candidate if is_real else None


def add_imports(place: Place, candidate: Candidate) -> Candidate:
    missing = missing_imports(place.tree(candidate.text), "".join(candidate.imports))
    return replace(candidate, imports=candidate.imports + missing)


RULES: dict[str, Callable[[Place, Candidate], Candidate | None]] = {
    "line-ends": match_line_ends,
    "fences": unwrap_fences,
    "end-markers": cut_at_end_marker,
    "restore-prompt": restore_prompt,
    "indentation": match_indentation,
    "cut-back": cut_back,
    "suppressions": drop_suppressions,
    "extra-code": drop_extra_code,
    "empty-bodies": drop_empty_body,
    "imports": add_imports,
}
"""In the order in which they run."""


def clean(place: Place, candidate: Candidate, disabled: Collection[str]) -> Candidate | None:
    """What comes out has yet to meet the compiler."""
    for rule in (rule for name, rule in RULES.items() if name not in disabled):
        if (cleaned := rule(place, candidate)) is None:
            return None
        candidate = cleaned
    return candidate if candidate.text.strip() else None
