"""What a random number is for."""

import re

DELAY = re.compile(r"(?:\w*_)?(?:sleep|delay|jitter|backoff)(?:_(?:ms|s|secs|seconds|time))?", re.I)
"""A name for a time to wait."""
