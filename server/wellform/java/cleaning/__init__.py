"""FRANC's rules for Java, under the names that Python's rules have."""

from collections.abc import Callable, Collection

from wellform.core.candidates import Candidate
from wellform.java.cleaning import imports, joining, trimming
from wellform.java.place import JavaPlace

RULES: dict[str, Callable[[JavaPlace, Candidate], Candidate | None]] = {
    "line-ends": joining.match_line_ends,
    "fences": joining.unwrap_fences,
    "end-markers": joining.cut_at_end_marker,
    "restore-prompt": joining.restore_prompt,
    "indentation": joining.match_indentation,
    "cut-back": trimming.cut_back,
    "suppressions": trimming.drop_suppressions,
    "extra-code": trimming.drop_extra_code,
    "empty-bodies": trimming.drop_empty_body,
    "imports": imports.add_imports,
}
"""The rules run in this order."""


def clean(place: JavaPlace, candidate: Candidate, disabled: Collection[str]) -> Candidate | None:
    """Apply the rules that are not disabled. The result has not been compiled yet."""
    for rule in (rule for name, rule in RULES.items() if name not in disabled):
        if (cleaned := rule(place, candidate)) is None:
            return None
        candidate = cleaned
    return candidate if candidate.text.strip() else None
