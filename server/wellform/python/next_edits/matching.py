"""The edits that a rule gives in a statement."""

import re
from collections.abc import Iterator

from wellform.core.text import Edit, apply_edits
from wellform.python.next_edits.examples import Difference, Place, differences, enclosing
from wellform.python.next_edits.rewrites import Rewrite
from wellform.python.next_edits.rules import Rule
from wellform.python.next_edits.statements import Statement
from wellform.python.next_edits.surroundings import role, surroundings
from wellform.python.next_edits.trees import ITEMS, tree
from wellform.python.syntax.lexer import comments


class Matcher:
    def __init__(self, rule: Rule) -> None:
        self._rule, self._role = rule, rule.conditions.get("role")
        self._uses = {each.surroundings["use"] for each in rule.instances}
        last = rule.instances[-1]
        self._gives_one_node = _gives_one_node(last.place.code, last.rewrite.edit(last.place))
        self.needles = _needles(rule)
        """Texts that a statement must hold for the rule to apply there, the longest first."""

    def candidates(self, text: str) -> Iterator[int]:
        """Offsets in the statements that may match, found without parsing."""
        if self.needles:
            yield from (each.start() for each in re.finditer(re.escape(self.needles[0]), text))

    def edits(self, statement: Statement) -> Iterator[Edit]:
        """Where the pattern matches, and the conditions hold. Offsets count from the statement."""
        if not (all(each in statement.code for each in self.needles) and statement.tree):
            return
        for path in statement.tree.paths():
            if self._role is None or self._role.startswith(path[-1].kind):
                places = self._rule.rewrite.places(statement.code, path)
                yield from map(self._rule.rewrite.edit, filter(self._holds_at, places))

    def does_the_same(self, code: str, edit: Edit) -> bool:
        """Whether the result parses as the examples' did, and keeps the comments."""
        new = apply_edits(code, [edit])
        if len([*comments(code)]) != len([*comments(new)]) and not code.startswith("#"):
            return False
        if _is_wrapped_already(code, edit) or not (found := differences(code, new)):
            return False
        if self._gives_one_node and not _gives_one_node(code, edit):
            return False  # it would need brackets
        done = enclosing(found)
        return Rewrite.of(done).result == self._rule.rewrite.result and not _is_there_already(done)

    def _holds_at(self, place: Place) -> bool:
        if self._role not in (None, role(place)):
            return False
        around = surroundings(place, self._rule.rewrite.copied(place))
        return around["use"] in self._uses and self._rule.conditions.items() <= around.items()


def _needles(rule: Rule) -> list[str]:
    kind, *marks = rule.conditions.get("role", "").split(" ")
    names = (rule.conditions.get(key, "") for key in ("callee", "head 0") if not rule.words)
    found = {*(e.shape for e in rule.rewrite.leaves), *(marks if kind != ITEMS else ()), *names}
    return sorted(found - {"", "_", "$", '"'}, key=lambda each: (-len(each), each))


def _gives_one_node(code: str, edit: Edit) -> bool:
    root, span = tree(apply_edits(code, [edit])), (edit.start, edit.start + len(edit.text))
    return bool(root and any((n.start, n.end) == span for n in root.walk() if n is not root))


def _is_wrapped_already(code: str, edit: Edit) -> bool:
    around = code[max(edit.start - edit.growth, 0) : edit.end + edit.growth]
    return edit.start < edit.end and edit.growth > 0 and edit.text in around


def _is_there_already(done: Difference) -> bool:
    """Whether it inserts what stands beside it, or a keyword that the call has."""
    beside = {each.shape for each in (done.new.left, done.new.right) if each}
    keywords = [n.children[0].shape for n in done.new.parent.children if n.kind == "keyword"]
    is_doubled = not done.old.nodes and not beside.isdisjoint(done.shapes[1])
    return is_doubled or any(keywords.count(each) > 1 for each in keywords if each != "**")
