"""Patterns over source text that both choose what to interpret and decide what is a source there.

A library has no requests, so its sources are followed only where these show a likely fault.
"""

import re

from wellform.python.library_models import kinds

CLIMBS = re.compile(r"""\.\./?["'](?: in | not in |, ?["']|\))""")
"""A test for `..`, or its removal."""
CLONES = re.compile(r"""["'](?:clone|ls-remote)["'],""")
NAMES_A_PATTERN = re.compile(r"(?i)(?:\w*_)?(?:re|regexp?|pattern)")
FOREIGN_TEXT = re.compile(
    r"(?:\w*_)?(?:ur[il]|headers?|html|xml|svg|css|markdown|e?mail|cookie|agent|body|response"
    r"|(?:web)?page|feed|content|text|value)(?:_(?:string|str|data))?"
)
"""The name of a variable whose text an outsider may have written."""
_RUN = r"(?:\((?:\?P<\w+>|\?:)?)*(?:\.|\\[sSw]|\[[^\]\n]*\])[*+]\??\)*"
ADJACENT_REPEATS = re.compile(rf"[*+]\??\)*{_RUN}{_RUN}")
"""As in `\\s*(.*?)\\s*`, which is how most patterns come to take cubic time."""

SINK_WORDS = {
    kinds.CODE: frozenset({"eval", "exec"}),
    kinds.COMMAND: frozenset({"shell", ".system", ".popen"}),
    kinds.DESERIALIZATION: frozenset({"pickle", "dill", "cloudpickle", "jsonpickle"}),
}
"""What a server answers is followed for a kind only from a module with one of its words."""
WRITING_WORDS = frozenset({"wb", ".write_bytes", ".write_text"})
"""And as a path only from a function with one of these."""
