"""Whether the user is likely to want a rule carried on.

Most edits are made once, so most rules need examples in a row. The thresholds were chosen with
`wellform eval edits --half tuning`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice, takewhile

from wellform.core.history import Change
from wellform.core.text import Snapshot
from wellform.python.next_edits.examples import examples
from wellform.python.next_edits.matching import Matcher
from wellform.python.next_edits.rules import Rule
from wellform.python.next_edits.statements import statements_at
from wellform.python.next_edits.trees import LITERAL, NAME, Node

_SURE = 3
"""With so many examples in a row, it no longer counts that other matches were left alone."""
_SIMILAR = 0.7
_MOST_PASSED = 100


@dataclass(frozen=True)
class Evidence:
    rule: Rule
    work: Sequence[Change]
    """The user's changes, up to the rule's last example."""
    snapshot: Snapshot
    """The file that the user is in."""
    is_asked_for: bool

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.rule)

    @cached_property
    def holds(self) -> bool:
        rule = self.rule
        is_repeated = len(rule.examples) > 1
        if not rule.instances[-1].is_whole:
            return self.is_asked_for and is_repeated and bool(rule.words)
        if rule.is_in_prose and not rule.words:
            return False
        if self.is_asked_for:
            is_specific = rule.is_distinctive or rule.is_at_an_attribute
            return is_repeated or is_specific or self._is_about_a_function
        if self._streak >= _SURE:
            return True
        if self._streak > 1 and rule.examples[-1].new.code:
            return rule.is_anchored and self._left_alone <= bool(rule.words)
        is_strong = self._is_about_a_function and (
            is_repeated or self._is_routine or self._follows_the_definition
        )
        return is_strong and not self._left_alone

    @cached_property
    def spreads(self) -> bool:
        """Whether other files are likely to need it too."""
        is_shared = self._is_about_a_function and self._streak > 1
        return self.is_asked_for or (is_shared and not self._left_alone)

    def admits(self, snapshot: Snapshot, offset: int) -> bool:
        """Unasked, a match that the user has passed by is left alone."""
        is_passed = snapshot.path == self.snapshot.path and offset in self._passed
        return self.is_asked_for or not is_passed

    @cached_property
    def _streak(self) -> int:
        """How many examples the last changes have given, with no other change between them."""
        changes = [each.change for each in self.rule.examples]
        return sum(map(changes.count, takewhile(changes.__contains__, reversed(self.work))))

    @cached_property
    def _passed(self) -> range:
        """The stretch that the user has come down in this file, from change to change."""
        own = takewhile(lambda each: each.path == self.snapshot.path, reversed(self.work))
        starts = [each.hunks[0].start for each in own] or [0]
        top = starts[0]
        for start in starts:
            if start > top:
                break
            top = start
        return range(top, starts[0])

    @cached_property
    def _left_alone(self) -> int:
        """How many matches the user has passed on the way, up to two."""
        matcher, text = self.matcher, self.snapshot.text
        offsets = (at for at in matcher.candidates(text) if at in self._passed)
        passed = (
            edit
            for each in islice(statements_at(text, offsets), _MOST_PASSED)
            for edit in matcher.edits(each)
            if each.start + edit.end in self._passed and matcher.does_the_same(each.code, edit)
        )
        return len([*islice(passed, 2)])

    @cached_property
    def _is_about_a_function(self) -> bool:
        """Whether it applies to the calls of one function, which it names."""
        rule, place = self.rule, self.rule.instances[-1].place
        nodes = (node for each in rule.rewrite.pattern for node in each.walk())
        callees = [each.children[0] for each in nodes if each.kind == "Call"]
        if place.parent.kind == "Call" and not place.left:
            callees += rule.rewrite.pattern[:1]
        is_named = any(node.kind == NAME for each in callees for node in each.walk())
        return is_named or rule.is_at_a_callee or rule.is_in_arguments

    @property
    def _follows_the_definition(self) -> bool:
        """Whether it changes the arguments of a function whose parameters have just changed."""
        header = f"def {self.rule.conditions.get('callee')}("
        before = (each for change in self.work[-_SURE:] for each in examples(change))
        return self.rule.is_in_arguments and any(header in each.new.code for each in before)

    @property
    def _is_routine(self) -> bool:
        """Whether a constant option comes, an option goes, or `warn` is respelt `warning`."""
        example = self.rule.examples[-1]
        match [*{d.shapes: (d.old.nodes, d.new.nodes) for d in example.differences}.values()]:
            case [([], [Node("keyword", children=[_, _, value])])]:
                return value.kind in (LITERAL, "string")
            case [([Node("keyword", children=[_, _, _])], [])]:
                return True
            case [([old], [new])] if old.kind == new.kind == NAME and self.rule.is_at_a_callee:
                return SequenceMatcher(None, old.shape, new.shape).ratio() >= _SIMILAR
        return False
