"""Which issues the user's `# nosec` and `# noqa` comments hide."""

import ast
import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from bandit.core import manager, utils

from wellform.core.text import Snapshot
from wellform.python.syntax.lexer import comments

_DIRECTIVE = re.compile(r"#\s*no(?:sec|qa)", re.IGNORECASE)
_NOQA_CODES = re.compile(r"#\s*noqa:\s*((?:[A-Z]+\d+[\s,]*)+)", re.IGNORECASE)
_OWN_CODE = re.compile(r"\bWF\d+\b")
"""Bandit passes over a code that it does not know, and takes the comment for a bare one."""
BARE = "*"
"""Stands among a line's codes for a `# nosec` that names none."""
_COLLECTION = ast.Dict | ast.List | ast.Set | ast.Tuple


def unsuppressed(issues: Sequence[Any], snapshot: Snapshot) -> list[Any]:
    """Bandit reads the first comment in the flagged code, and that on a line which the check names.

    Here, the comment on one flagged entry of a collection does not hide the other entries.
    """
    by_line = codes_by_line(snapshot) if issues else {}
    entries = {issue.lineno for issue in issues if _is_entry(issue.node)}
    lines = sorted(by_line)
    unclaimed = [line for line in lines if line not in entries]

    def is_hidden(issue: Any) -> bool:
        around, shared = _lines_around(issue), unclaimed if _is_entry(issue.node) else lines
        at = bisect_left(shared, around.start)
        own = [issue.lineno] if issue.lineno in by_line else []
        first = sorted(line for line in (*shared[at : at + 1], *own) if line in around)[:1]
        listed = [by_line[line] for line in (own if issue.chosen_line else []) + first]
        is_bare = bool(listed) and all(BARE in codes for codes in listed)
        return is_bare or any(issue.test_id in codes for codes in listed)

    return [issue for issue in issues if not (by_line and is_hidden(issue))]


def _is_entry(node: Any) -> bool:
    """Whether `node` is a string in a collection, below the line of the opening bracket."""
    parent = isinstance(node, ast.Constant) and vars(node)["_bandit_parent"]
    return isinstance(parent, _COLLECTION) and node.lineno > parent.lineno


def _lines_around(issue: Any) -> range:
    if (node := issue.node) is None:
        return range(0)
    if isinstance(node, ast.Constant):
        node = vars(node)["_bandit_parent"]
    lines = (node.lineno, node.end_lineno) if hasattr(node, "lineno") else utils.linerange(node)
    return range(lines[0], lines[-1] + 1)


def codes_by_line(snapshot: Snapshot) -> dict[int, set[str]]:
    """Map each line with a suppression comment to the codes that it names."""
    hidden = {}
    for comment in comments(snapshot.text) if _DIRECTIVE.search(snapshot.text) else ():
        parts = (_nosec_codes(f"#{part}") for part in comment[0].split("#"))
        if codes := _noqa_codes(comment[0]).union(*parts):
            hidden[snapshot.point(comment.start()).line] = codes
    return hidden


def _nosec_codes(part: str) -> set[str]:
    # Of `B602,B607`, Bandit would read only the last.
    codes: set[str] | None = manager._parse_nosec_comment(part.replace(",", ", "))
    return set() if codes is None else {*codes, *_OWN_CODE.findall(part)} or {BARE}


def _noqa_codes(comment: str) -> set[str]:
    """The Bandit codes that a `# noqa: S307` names in Ruff's spelling.

    A bare `# noqa` names none: it is usually there for a long line, and Bandit ignores it.
    """
    listed = _NOQA_CODES.search(comment)
    return {f"B{number}" for number in re.findall(r"\bS(\d+)", listed[1])} if listed else set()
