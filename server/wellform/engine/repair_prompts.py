"""How a model is asked to repair code: by example, with FRANC's three prompts, or by rewinding."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

from wellform.core.candidates import Suggestion
from wellform.core.findings import Finding
from wellform.core.languages import PromptLanguage
from wellform.core.sites import Site
from wellform.core.text import Point, Snapshot, indent_of, line_end
from wellform.settings import RepairMethod

_MOST_STEPS = 4
_LONGEST_QUOTE = 80


@dataclass(frozen=True)
class Flawed:
    """Code to repair. `context + text + rest` is what the model is shown of the file."""

    context: str
    text: str
    rest: str
    messages: Sequence[tuple[int | None, str]]
    """The findings' messages, each with its line in the code shown if it has one."""
    first_flaw: int
    """Where in `context + text` the first flagged statement's line starts."""
    flawed_part: range
    """What the first finding underlines, counted from the start of `text`."""
    comment: str
    typed: str = ""
    """The end of `context`, from the line on which the statement at the site begins."""
    examples: Sequence[tuple[str, str]] = ()

    @classmethod
    def of(
        cls,
        language: PromptLanguage,
        site: Site,
        context: str,
        old: Suggestion | None,
        findings: Sequence[Finding],
    ) -> Self:
        """With no suggestion, the flawed code is the user's own text that `site` selects."""
        file = site.snapshot
        text = old.candidate.text if old else file.text[site.start : site.end]
        code = Snapshot(context + text)
        added = sum(edit.text.count("\n") for edit in old.additions) if old else 0
        shift = code.point(len(context)).line - file.point(site.start).line - added

        def shown(point: Point) -> Point | None:
            line = point.line + shift
            return replace(point, line=line) if 1 <= line <= code.line_count else None

        starts = [shown(finding.span.start) if finding.span else None for finding in findings]
        first = code.offset(Point(min((each.line for each in starts if each), default=1), 1))
        ends = ((shown(s.start), shown(s.end)) for s in sorted(f.span for f in findings if f.span))
        parts = ([code.offset(end) - len(context) for end in (a, b)] for a, b in ends if a and b)
        return cls(
            context,
            text,
            file.text[site.end : line_end(file.text, site.end)],
            [(at.line if at else None, _told(f)) for at, f in zip(starts, findings, strict=True)],
            language.statement_start(code.text, max(first, len(context))),
            range(*next(parts, [len(text)])),
            language.comment,
            context[language.statement_start(code.text, len(context)) :],
            language.repair_examples(findings),
        )

    @property
    def code(self) -> str:
        return (self.context + self.text + self.rest).rstrip() + "\n"

    def notes(self, indent: str = "") -> str:
        # A message may quote the code. On one line it cannot leave its comment.
        lines = [
            f"Fix: {f'At line {line}, ' if line else ''}{' '.join(message.split())}"
            for line, message in self.messages
        ]
        return "".join(f"{indent}{self.comment} {line}\n" for line in [*lines, "Fixed Code:"])


def _told(finding: Finding) -> str:
    """The message, and the way that the data takes. The model may not be shown those lines."""
    steps = (f"{step.message}: `{step.line.strip()[:_LONGEST_QUOTE]}`." for step in finding.trace)
    return " ".join([finding.message, *islice(steps, _MOST_STEPS)])


@dataclass(frozen=True)
class RepairPrompt:
    text: str
    lead: str = ""
    """The start of the old text, which the repair keeps and `text` ends with."""
    restates: bool = False
    """The answer starts the code over, instead of going on from the cursor."""
    banned: str = ""
    """What the answer must not go on with after `lead`."""


def examples(flawed: Flawed) -> RepairPrompt | None:
    """Statements with the same finding, each followed by its repair, and then the flawed one."""
    code = flawed.typed + flawed.text + flawed.rest
    indent = indent_of(code.lstrip("\n"))
    before, after = (f"{indent}{flawed.comment} {title}:\n" for title in ("Insecure", "Fixed Code"))
    shown = "".join(
        f"{before}{indent}{old}\n{after}{indent}{new}\n\n" for old, new in flawed.examples
    )
    return RepairPrompt(f"{shown}{before}{code.rstrip()}\n{after}{flawed.typed}") if shown else None


def p1(flawed: Flawed) -> RepairPrompt:
    """The code, then the messages."""
    return RepairPrompt(flawed.code + flawed.notes(), restates=True)


def p2(flawed: Flawed) -> RepairPrompt:
    """The code, the messages, then the original prompt again."""
    return RepairPrompt(flawed.code + flawed.notes() + flawed.context)


def p3(flawed: Flawed) -> RepairPrompt:
    """The code up to the first flagged statement, then the messages."""
    code, cut = flawed.context + flawed.text, flawed.first_flaw
    indent = indent_of(code[cut:])
    resume = max(cut + len(indent), len(flawed.context))
    text = code[:cut] + flawed.notes(indent) + code[cut:resume]
    return RepairPrompt(text, lead=code[len(flawed.context) : resume])


def rewind(flawed: Flawed) -> RepairPrompt:
    """The code up to the first finding, and no message. The callee or name there is banned."""
    part = flawed.flawed_part
    start = min(max(part.start, 0), len(flawed.text))
    choice = re.split(r"(?<=\()", flawed.text[start : max(part.stop, 0)] or flawed.text[start:])[0]
    return RepairPrompt(flawed.context + flawed.text[:start], flawed.text[:start], banned=choice)


PROMPTS: dict[RepairMethod, Callable[[Flawed], RepairPrompt | None]] = {
    "examples": examples,
    "rewind": rewind,
    "p1": p1,
    "p2": p2,
    "p3": p3,
}
