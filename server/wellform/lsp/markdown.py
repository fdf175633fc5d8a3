"""What a completion item says of a suggestion. Code and messages stay text."""

import re

from wellform.core.candidates import Suggestion
from wellform.core.findings import Finding

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def documentation(suggestion: Suggestion, code: str) -> str:
    notes = [
        *(f"Adds {_escaped(statement)}" for statement in suggestion.candidate.imports),
        *map(_finding, suggestion.findings),
        *(f"Unchecked: {_escaped(gap.reason)}" for gap in suggestion.gaps),
    ]
    bullets = "".join(f"- {note}\n" for note in notes)
    return f"{_fenced(code)}\n\n**{suggestion.verdict}**\n\n{bullets}".rstrip()


def plain_documentation(suggestion: Suggestion, code: str) -> str:
    return "\n".join([code, "", suggestion.verdict, *suggestion.notes])


def _finding(finding: Finding) -> str:
    code = f"[{finding.code}]({finding.url})" if finding.url else finding.code
    return f"{code} ({finding.severity.name.lower()}): {_escaped(finding.message)}"


def _escaped(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", " ".join(text.split()))


def _fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}python\n{code}\n{fence}"
