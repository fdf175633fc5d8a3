"""What one more token adds to a pass, which differs threefold between processors."""

import math

_LEAST_SHARE = 0.08
_CAUTIOUS_SHARE = 0.3
"""Holds until a short pass has been timed. With long drafts from the start, none might be."""
_SHORT_PASS_TOKENS = 3


class Pace:
    """Goes by the quickest passes so far, since other programs can only slow one down."""

    def __init__(self) -> None:
        self._pass_seconds = self._token_seconds = math.inf
        self.passes = 0

    def record(self, tokens: int, seconds: float) -> None:
        self.passes += 1
        if tokens <= _SHORT_PASS_TOKENS:
            self._pass_seconds = min(self._pass_seconds, seconds)
        self._token_seconds = min(self._token_seconds, seconds / tokens)

    @property
    def token_share(self) -> float:
        """The time of one more token, as a share of a short pass."""
        if not 0 < self._pass_seconds < math.inf:
            return _CAUTIOUS_SHARE
        return max(self._token_seconds / self._pass_seconds, _LEAST_SHARE)
