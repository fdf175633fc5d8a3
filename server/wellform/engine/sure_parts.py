"""Cuts a checked statement into the parts that are shown one after the other."""

from dataclasses import dataclass, replace
from itertools import accumulate

from wellform.core.candidates import Candidate, Part, Suggestion
from wellform.core.findings import Factor, Finding
from wellform.core.sites import PartialSite
from wellform.core.text import Edit, Snapshot, apply_edits, squeezed
from wellform.engine import showing
from wellform.engine.ranker import Ranker


@dataclass(frozen=True)
class SureParts:
    site: PartialSite
    ranker: Ranker

    def is_worth_showing(self, part: Part, taken: str = "") -> bool:
        before = self.site.snapshot.text[self.site.start - 1 : self.site.start] + taken
        return showing.is_worth_showing(
            part, before, in_string=self.site.in_prose, confidence=self.ranker.settings.confidence
        )

    def stop_early(self, candidate: Candidate) -> bool:
        """Whether only a start of the candidate is sure enough."""
        sure = [each.text for each in candidate.parts if self.is_worth_showing(each)]
        is_short = sure and len(squeezed(sure[-1])) < len(squeezed(candidate.text))
        return bool(is_short) or candidate.is_unfinished

    def closed(self, candidate: Candidate) -> Candidate:
        """Make a statement of a text that the model has not finished, so that it can be checked."""
        whole = candidate.is_unfinished and self.site.closed(candidate.text)
        return replace(candidate, text=whole) if whole else candidate

    def first(self, whole: Suggestion, written: str) -> Suggestion | None:
        """The first part of `whole`, which the model wrote as `written`. It links to the next.

        A statement with a security finding is not handed over in parts, since each part would
        lead the user further into it. If it is unfinished, its rest may turn a notice into one.
        """
        risks = (each for each in whole.findings if each.factor == Factor.SECURITY)
        if any(whole.candidate.is_unfinished or not each.notice for each in risks):
            return None
        ends = self._ends(whole.candidate, written)
        if whole.candidate.is_unfinished:  # a later part would be judged by too little of its rest
            ends = [end for end in ends[:1] if end < len(whole.edit.text)]
        following, starts = None, [0, *ends]
        for start, end in reversed(list(zip(starts, ends, strict=False))):
            part = self._part(whole, start, end)
            is_fit = part and part.may_show_unasked
            following = replace(part, next_part=following) if part and is_fit else None
        return following

    def _ends(self, candidate: Candidate, written: str) -> list[int]:
        """List where the parts end. Each is the best to show after those before it."""
        ends, taken = [0], Part("", 1)
        while True:
            later = [each for each in candidate.parts if len(each.text) > len(taken.text)]
            for part in showing.preferred([e for e in later if self._is_sure_after(taken, e)]):
                end = self.site.pause(candidate.text, _end_in(candidate.text, written, part.text))
                is_last = end == len(candidate.text)
                if end > ends[-1] and (is_last or self.site.partial(candidate, end)):
                    ends.append(end)
                    taken = part
                    break
            else:
                return ends[1:]

    def _is_sure_after(self, taken: Part, part: Part) -> bool:
        probability = min(part.probability / taken.probability, 1) if taken.probability else 0
        return self.is_worth_showing(Part(part.text[len(taken.text) :], probability), taken.text)

    def _part(self, whole: Suggestion, start: int, end: int) -> Suggestion | None:
        site, edit = self.site, whole.edit
        is_last = end == len(edit.text) and not whole.candidate.is_unfinished
        candidate = whole.candidate if is_last else site.partial(whole.candidate, end)
        if candidate is None:
            return None
        earlier = start and site.partial(whole.candidate, start)
        if start and (not earlier or earlier.imports or candidate.imports):
            return None  # imports move the text, so this part is worked out when it is due
        replaced = edit.end - edit.start if is_last else 0
        own = Edit(edit.start + start, edit.start + start + replaced, edit.text[start:end])
        part = replace(whole, candidate=candidate, edit=own, additions=site.additions(candidate))
        return part if is_last else self.ranker.rescored(part, self._findings_up_to(whole, end))

    def _findings_up_to(self, whole: Suggestion, end: int) -> tuple[Finding, ...]:
        """Leave out slips in the rest of the statement, which is only a guess."""
        above = self.site.snapshot.text[: whole.edit.start]
        text = apply_edits(above, whole.additions) + whole.edit.text[:end]
        limit = Snapshot(text).point(len(text))
        return tuple(
            each
            for each in whole.findings
            if each.factor == Factor.SECURITY or (each.span and each.span.end <= limit)
        )


def _end_in(text: str, written: str, part: str) -> int:
    """Where a start of `written` ends in `text`, which cleaning or a repair has made of that."""
    new, old, head = squeezed(text), squeezed(written), squeezed(part)
    rest = old[len(head) :]
    if new.startswith(head):
        count = len(head)
    else:
        count = len(new) - len(rest) if new.endswith(rest) else len(new)
    counts = accumulate(not character.isspace() for character in text)
    end = next((at for at, seen in enumerate(counts, 1) if seen == count), 0)
    while 0 < end < len(text) and f"_{text[end - 1 : end + 1]}".isidentifier():
        end += 1
    return end
