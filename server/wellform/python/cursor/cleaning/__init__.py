"""The rules that turn any model's output into text that fits its place."""

from collections.abc import Callable, Collection

from wellform.core.candidates import Candidate
from wellform.python.cursor.cleaning import fitting, franc
from wellform.python.cursor.place import Place

CleaningFunction = Callable[[Place, Candidate], Candidate | None]

RULES: dict[str, CleaningFunction] = {
    "line-ends": fitting.match_line_ends,
    "fences": franc.unwrap_fences,
    "end-markers": franc.cut_at_end_marker,
    "replace-old-code": franc.replace_old_code,
    "restore-prompt": franc.restore_prompt,
    "indentation": fitting.match_indentation,
    "extra-code": franc.drop_extra_code,
    "suppressions": fitting.drop_suppressions,
    "echoes": fitting.drop_echoes,
    "cut-back": fitting.cut_back,
    "empty-bodies": fitting.drop_empty_body,
    "imports": fitting.add_imports,
}
"""In the order in which they run."""


def clean(place: Place, candidate: Candidate, disabled: Collection[str]) -> Candidate | None:
    """Run the enabled rules. A result that is blank or breaks the file is always rejected."""
    enabled = (rule for name, rule in RULES.items() if name not in disabled)
    for rule in enabled:
        cleaned = rule(place, candidate)
        if cleaned is None:
            return None
        candidate = cleaned
    return candidate if candidate.text.strip() and place.accepts(candidate.text) else None
