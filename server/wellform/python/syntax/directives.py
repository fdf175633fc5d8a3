"""Comments that silence an analyzer."""

import re
from collections.abc import Iterator

from wellform.core.text import Edit, Snapshot, Span, apply_edits
from wellform.python.syntax.lexer import LEXEME, comments

_DIRECTIVE = re.compile(r"#\s*(?:nosec\b|noqa\b|(?:ruff|flake8)\s*:)[^#]*", re.IGNORECASE)


def without_directives(text: str, start: int = 0) -> str:
    """Remove the suppression comments in `text` from `start` on."""
    edits = []
    for comment in comments(text):
        kept = _DIRECTIVE.sub("", comment[0]).rstrip()
        if comment.start() >= start and _DIRECTIVE.search(comment[0]):
            code_end = max(len(text[: comment.start()].rstrip(" \t")), start)
            edits.append(Edit(comment.start() if kept else code_end, comment.end(), kept))
    return apply_edits(text, edits)


def directives(snapshot: Snapshot, span: Span, word: str, code: str) -> Iterator[Edit]:
    """Yield an edit that adds `# word code` to each line of `span`, or the next that allows one."""
    text, start, end = snapshot.text, snapshot.offset(span.start), snapshot.offset(span.end)
    comment = None
    for lexeme in LEXEME.finditer(text + "\n"):
        if lexeme["newline"] and lexeme.start() >= start:
            yield _directive(comment, lexeme.start(), word, code)
            if lexeme.start() >= end:
                return
        comment = lexeme if lexeme["comment"] else None


def _directive(comment: re.Match[str] | None, line_end: int, word: str, code: str) -> Edit:
    listed = comment and re.search(rf"#\s*{word.rstrip(':')}:?(?:[\s,]*[A-Z]+\d+\b)+", comment[0])
    if comment and listed:
        at = comment.start() + listed.end()
        return Edit(at, at, f", {code}")
    return Edit(line_end, line_end, f"  # {word} {code}")
