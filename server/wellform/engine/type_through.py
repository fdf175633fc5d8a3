"""Remember recent suggestions, so that typing along one needs no model."""

import re
from collections import deque
from dataclasses import dataclass, replace

from wellform.core.candidates import Suggestion
from wellform.core.text import Edit, apply_edits

_REMEMBERED = 16
_DEEPEST = 16
_CLOSED_BY_THE_EDITOR = re.compile(r"""[)\]}'"]*""")


@dataclass(frozen=True)
class _Offer:
    context: object
    goal: str
    """The text with the suggestion in it."""
    suggestion: Suggestion

    def rest(self, text: str, offset: int) -> Suggestion | None:
        """What is still to be typed, if `text` is on its way to the goal."""
        edit = self.suggestion.edit
        end = edit.start + len(edit.text)
        if not (edit.start <= offset < end and self.goal.startswith(text[:offset])):
            return None
        closers = _CLOSED_BY_THE_EDITOR.findall(text[offset : offset + _DEEPEST])[0]
        for kept_from in range(offset, offset + len(closers) + 1):
            kept = text[kept_from:]
            if self.goal.endswith(kept) and offset <= len(self.goal) - len(kept) <= end:
                rest = Edit(offset, kept_from, self.goal.removesuffix(kept)[offset:])
                return replace(self.suggestion, edit=rest) if rest.text.strip() else None
        return None


class RecentSuggestions:
    """`context` is all else that a suggestion depends on, such as its file and the settings."""

    def __init__(self) -> None:
        self._offers: deque[_Offer] = deque(maxlen=_REMEMBERED)

    def add(self, context: object, text: str, suggestion: Suggestion) -> None:
        if suggestion.may_show_unasked:
            goal = apply_edits(text, [suggestion.edit])
            if suggestion.next_part:
                self.add(context, goal, suggestion.next_part)
            self._offers.appendleft(_Offer(context, goal, suggestion))

    def rest(self, context: object, text: str, offset: int) -> Suggestion | None:
        """The rest of the latest suggestion that the user is typing along, or deleting from."""
        rests = (offer.rest(text, offset) for offer in self._offers if offer.context == context)
        return next(filter(None, rests), None)
