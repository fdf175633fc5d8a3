"""Turns a reply into the text that follows the prompt: FRANC's rules R1, R2 and R7."""

import re
from collections.abc import Iterator
from dataclasses import replace

from wellform.core.candidates import Candidate
from wellform.core.text import LINE_END, indent_of, line_start
from wellform.java import syntax
from wellform.java.braces import block_end, code_only, unclosed
from wellform.java.place import JavaPlace

_FENCE = re.compile(r"(?:^[ \t]*|(?<=[:.]) *)```+[ \t]*(\w*).*\n?", re.MULTILINE)
_END_MARKER = re.compile(r"```|<\|[^\n<>]{1,40}\|>|</(?:code|cell|s)>")
_ENDS_LIKE_CODE = re.compile(r"[;}]\s*\Z")
_IMPORT = re.compile(r"^[ \t]*(import\s+(?:static\s+)?[\w.]+\*?\s*;)", re.MULTILINE)
_TYPE_HEADER = re.compile(r"\b(?:class|interface|enum|record)\s[^;{}]*\Z")


def match_line_ends(_: JavaPlace, candidate: Candidate) -> Candidate:
    return replace(candidate, text=LINE_END.sub("\n", candidate.text.removeprefix("\ufeff")))


def unwrap_fences(place: JavaPlace, candidate: Candidate) -> Candidate:
    """R1: of a reply with code fences, keep the block that holds the code."""
    text = candidate.text.rpartition("</think>")[2]
    if not (fences := list(_FENCE.finditer(text))):
        return replace(candidate, text=text)
    ends = [fence.start() for fence in fences[1::2]] + [len(text)]
    blocks = [
        text[fence.end() : end]
        for fence, end in zip(fences[::2], ends, strict=False)
        if fence[1].lower() in ("", "java")
    ]
    opening = text[: fences[0].start()]
    if _ENDS_LIKE_CODE.search(opening) or block_end(opening, 1):
        blocks.insert(0, opening)
    restating = (block for block in blocks if _restated_header(place, block))
    return replace(candidate, text=next(restating, blocks[0] if blocks else ""))


def cut_at_end_marker(_: JavaPlace, candidate: Candidate) -> Candidate:
    """Drop a closing fence or an end-of-text token, and all after it."""
    marker = _END_MARKER.search(code_only(candidate.text))
    return replace(candidate, text=candidate.text[: marker.start()]) if marker else candidate


def restore_prompt(place: JavaPlace, candidate: Candidate) -> Candidate:
    """R2 and R7: join a reply to the prompt, whether it repeats, restates or omits it."""
    text, echo = candidate.text, place.before.rstrip()
    if text.startswith(echo):
        return replace(candidate, text=text[len(echo) :].removeprefix(place.before[len(echo) :]))
    if not (header := _restated_header(place, text)):
        return candidate
    above, rest = text[: header.start()], _beyond_the_prompt(place, text[header.end() :])
    if end := block_end(rest, place.depth_in_method):
        rest = rest[:end] + "".join(f"\n\n{each}" for each in _helpers(place, above)) + rest[end:]
    imports = [each for each in _IMPORT.findall(above) if each not in place.before]
    return replace(candidate, text=rest, imports=tuple(dict.fromkeys(imports)))


def _restated_header(place: JavaPlace, text: str) -> re.Match[str] | None:
    """Find the prompt's method header in `text`. Its modifiers and annotations may differ."""
    if place.method is None:
        return None
    parameters = ",".join(rf"[^;{{}}]*?\b{re.escape(name)}[\s\[\]]*" for name in place.parameters)
    signature = rf"\b{re.escape(syntax.name(place.method))}\s*\({parameters}\s*\)"
    code = code_only(text)
    header = re.search(rf"^[^\n;{{}}]*?{signature}\s*(?:throws[\w\s.,]+)?\{{", code, re.MULTILINE)
    # Below the end of the method, or inside a statement, it is another one that looks the same.
    above = code[: header.start()] if header else ""
    is_at_top = all(_TYPE_HEADER.search(above, 0, brace) for brace in unclosed(above))
    return header if is_at_top and not block_end(above, 1) else None


def _beyond_the_prompt(place: JavaPlace, body: str) -> str:
    """Strip from a restated body the part that the prompt already has."""
    begun = code_only(place.before)[place.body_start :].split()
    if repeated := re.match("".join(rf"\s*{re.escape(word)}" for word in begun), code_only(body)):
        body = body[repeated.end() :]
    if place.before.endswith("\n"):
        return body.lstrip("\n")
    return body.lstrip() if place.before[-1].isspace() else body


def _helpers(place: JavaPlace, above: str) -> Iterator[str]:
    """Yield the members and types in `above` that the prompt lacks, to go below its method."""
    known = set(map(syntax.signature, syntax.descendants(place.tree(place.closed("")))))
    for node in syntax.parse(above + "}" * len(unclosed(above))).named_children:
        is_around_method = node.end_byte > len(syntax.encoded(above))
        body = node.child_by_field_name("body") if is_around_method else None
        for member in body.named_children if body else [node]:
            is_member = syntax.declared(member) or member.type == "static_initializer"
            if is_member and not member.has_error and syntax.signature(member) not in known:
                yield " " * member.start_point.column + syntax.source(member)


def match_indentation(place: JavaPlace, candidate: Candidate) -> Candidate:
    """Restore the first line's indentation, which chat models trim from their replies."""
    header = place.before.rstrip()
    gap = place.before[len(header) :]
    if not header.endswith("{") or gap.strip("\n") or candidate.text[:1].isspace():
        return candidate
    indent = indent_of(header[line_start(header, len(header)) :])
    deeper = indent + ("\t" if "\t" in indent else "    ")
    return replace(candidate, text=("" if gap else "\n") + deeper + candidate.text)
