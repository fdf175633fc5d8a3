"""Comments that silence an analyzer."""

import re

from wellform.core.text import Edit, apply_edits
from wellform.python.lexer import comments

_DIRECTIVE = re.compile(r"#\s*(?:nosec\b|noqa\b|(?:ruff|flake8)\s*:)[^#]*", re.IGNORECASE)
_NOQA_CODES = re.compile(r"#\s*noqa:\s*((?:[A-Z]+\d+[\s,]*)+)", re.IGNORECASE)


def without_directives(text: str, start: int = 0) -> str:
    """`text` less the suppression comments from `start` on."""
    edits = []
    for comment in comments(text):
        kept = _DIRECTIVE.sub("", comment[0]).rstrip()
        if comment.start() >= start and _DIRECTIVE.search(comment[0]):
            code_end = max(len(text[: comment.start()].rstrip(" \t")), start)
            edits.append(Edit(comment.start() if kept else code_end, comment.end(), kept))
    return apply_edits(text, edits)


def noqa_for_bandit(comment: str) -> set[str]:
    """The Bandit codes that a `# noqa: S307` names in Ruff's spelling.

    A bare `# noqa` names none: it is usually there for a long line, and Bandit ignores it.
    """
    listed = _NOQA_CODES.search(comment)
    return {f"B{number}" for number in re.findall(r"\bS(\d+)", listed[1])} if listed else set()
