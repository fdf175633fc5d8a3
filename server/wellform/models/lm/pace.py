"""What one more token adds to a pass, which differs threefold between processors."""

import math

LEAST_TOKEN_SHARE = 0.08


class Pace:
    """Goes by the quickest passes so far, since other programs can only slow one down."""

    def __init__(self) -> None:
        self._pass_seconds = self._token_seconds = math.inf
        self.passes = 0

    def record(self, tokens: int, seconds: float) -> None:
        self.passes += 1
        self._pass_seconds = min(self._pass_seconds, seconds)
        self._token_seconds = min(self._token_seconds, seconds / tokens)

    @property
    def token_share(self) -> float:
        """The time of one more token, as a share of a short pass."""
        is_known = 0 < self._pass_seconds < math.inf
        return max(self._token_seconds / self._pass_seconds if is_known else 0, LEAST_TOKEN_SHARE)
