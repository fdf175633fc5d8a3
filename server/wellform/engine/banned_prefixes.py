"""A constraint that bans some openings on top of the grammar."""

import re

from wellform.core.protocols import Constraint, Done, Verdict


class BannedPrefixes:
    """Rejects every text that begins with a match of the pattern `banned`."""

    def __init__(self, constraint: Constraint, banned: str) -> None:
        self._constraint = constraint
        self._banned = re.compile(banned)

    def judge(self, text: str) -> Verdict | Done:
        return Verdict.DEAD if self._banned.match(text) else self._constraint.judge(text)

    def finish(self, text: str) -> Verdict | Done:
        return Verdict.DEAD if self._banned.match(text + "\n") else self._constraint.finish(text)

    def cut_back(self, text: str) -> str:
        return self._constraint.cut_back(text)


def pattern_for(opening: str) -> str:
    """A pattern for `opening`, which ends with a name or with a callee and its bracket.

    A longer name may begin with a banned variable, but not with a banned callee: denied `loads(`,
    a model writes `loads_data(`.
    """
    stem = re.escape(re.sub(r"(?<=\w)\(\Z", "", opening))
    return stem + (r"\W" if opening[-1].isalnum() else "")
