"""Next edits for Python: what the user's last changes imply, and where they can be repeated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wellform.core.findings import Program
from wellform.core.history import Change, History
from wellform.core.lessons import Lesson
from wellform.core.text import Edit, Snapshot
from wellform.python.next_edits.evidence import Evidence
from wellform.python.next_edits.examples import Example, added_code, examples
from wellform.python.next_edits.imports import MissingImports
from wellform.python.next_edits.renames import Rename, names_of, renamed
from wellform.python.next_edits.repetitions import Repetition
from wellform.python.next_edits.rules import Instance, instances, rules
from wellform.python.next_edits.signatures import ChangedSignature
from wellform.python.next_edits.trees import ITEMS
from wellform.python.next_edits.trials import programs
from wellform.python.semantics.index.codebase import NOWHERE, Codebase
from wellform.python.semantics.project import Project

_MANY = 3
_RECENT = 4
"""For so many changes, what one implies is still proposed."""


@dataclass(frozen=True)
class PythonLearner:
    project: Project

    def lessons(
        self, history: History, snapshot: Snapshot, *, is_asked_for: bool
    ) -> Iterator[Lesson]:
        changes = self._standing(history, snapshot)
        known = [example for change in changes for example in examples(change)]
        recent = [each for each in reversed(known) if each.change in changes[-_RECENT:]]
        work = list(filter(_is_work, changes))
        yield from (MissingImports(self.project, each) for each in work[-1:])
        pairs = dict.fromkeys(filter(None, map(names_of, recent)))
        renames = list(filter(None, (self._rename(history, known, *each) for each in pairs)))
        yield from (each for each in renames if _is_welcome(history, each.examples))
        made = [i for each in known for i in instances(each) if not _updates_a_call(i, known)]
        own = (i for i in made if i.example.change in work[-1:] and not _is_part_of(renames, i))
        found = {(r.rewrite.shape, r.rewrite.result): r for i in own for r in rules(i, made)}
        welcome = (each for each in found.values() if _is_welcome(history, each.examples))
        evidence = (Evidence(each, work, snapshot, is_asked_for) for each in welcome)
        if likely := [each for each in evidence if each.holds]:
            yield Repetition(self.project, likely)
        at_work = "\n".join(each.new.code for each in recent)
        for example in (each for each in reversed(known) if _is_welcome(history, [each])):
            if signature := ChangedSignature.of(self.project, history, example, at_work):
                yield signature

    def programs(self, snapshot: Snapshot, edits: Sequence[Edit]) -> tuple[Program, Program] | None:
        return programs(self.project, snapshot, edits)

    def _standing(self, history: History, snapshot: Snapshot) -> list[Change]:
        """The changes whose lines no reload or later change has taken."""
        files = Codebase(self.project, snapshot.path or NOWHERE, snapshot.text)
        return [c for c in history.changes if c.stands_in(files.text(c.path or NOWHERE) or "")]

    def _rename(
        self, history: History, known: Sequence[Example], old: str, new: str
    ) -> Rename | None:
        same = [each for each in known if names_of(each) == (old, new)]
        targets = list(filter(None, (renamed(self.project, each, old, new) for each in same)))
        is_meant = any(each.is_sure or len(same) > 1 for each in targets)
        return Rename(self.project, history, old, new, targets, same) if is_meant else None


def _is_welcome(history: History, examples: Sequence[Example]) -> bool:
    """A dismissal ends a lesson until its next example. One with many examples takes two."""
    return history.dismissals_since(examples[-1].change) <= (len(examples) > _MANY)


def _is_work(change: Change) -> bool:
    """An import or a new comment does not interrupt what the user is doing."""
    code = [*added_code(change), *(each.old.code for each in examples(change))]
    return not all(each.startswith(("import ", "from ")) for each in code)


def _updates_a_call(instance: Instance, known: Sequence[Example]) -> bool:
    """Moving arguments for new parameters must not become a rule that goes by position."""
    header, place = f"def {instance.surroundings.get('callee')}(", instance.place
    moves_arguments = place.nodes and place.parent.kind == ITEMS and place.path[-2].kind == "Call"
    return bool(moves_arguments) and any(header in each.new.code for each in known)


def _is_part_of(renames: Sequence[Rename], instance: Instance) -> bool:
    """A rename goes by scope, so it must not become a rule that goes by spelling."""
    names = (*instance.rewrite.shape, *instance.rewrite.result)
    return any(
        (each.old, each.new) == names and not all(t.is_import for t in each.targets)
        for each in renames
    )
