"""A constraint that rules out one choice on top of the grammar."""

import re

from wellform.core.protocols import Constraint, Done, Verdict


class BannedPrefixes:
    """Lets no text begin with a match of `barred`."""

    def __init__(self, constraint: Constraint, barred: str) -> None:
        self._constraint = constraint
        self._barred = re.compile(barred)

    def judge(self, text: str) -> Verdict | Done:
        return Verdict.DEAD if self._barred.match(text) else self._constraint.judge(text)

    def finish(self, text: str) -> Verdict | Done:
        return Verdict.DEAD if self._barred.match(text + "\n") else self._constraint.finish(text)

    def cut_back(self, text: str) -> str:
        return self._constraint.cut_back(text)


def choice(opening: str) -> str:
    """A pattern for `opening`, which ends with a name or with a callee and its bracket.

    A longer name may begin with a barred variable, but not with a barred callee: denied `loads(`,
    a model writes `loads_data(`.
    """
    stem = re.escape(re.sub(r"(?<=\w)\(\Z", "", opening))
    return stem + (r"\W" if opening[-1].isalnum() else "")
