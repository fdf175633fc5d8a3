"""How many of the findings in recorded suggestions the rules repair. Nothing here is run."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from wellform import app
from wellform.core.text import Snapshot, apply_edits
from wellform.evaluation import json_lines
from wellform.evaluation.recordings import Recording
from wellform.evaluation.report import Share, table
from wellform.settings import Settings


def measure(paths: Sequence[Path]) -> str:
    """A Markdown table of repaired and introduced findings, by rule and by file."""
    files = {json_lines.title(path): list(_findings(path)) for path in paths}
    if len(files) > 1:
        files["All"] = [finding for findings in files.values() for finding in findings]
    rows = []
    for code in sorted({code for findings in files.values() for code, _ in findings}):
        shares = (Share.of(fixed for c, fixed in each if c == code) for each in files.values())
        rows.append([code, *map(_fraction, shares)])
    totals = [Share.of(fixed for _, fixed in findings) for findings in files.values()]
    rows.append(["**Repaired / introduced**", *map(_fraction, totals)])
    rows.append(["**Share**", *map(str, totals)])
    return table(["Finding", *files], rows)


def _fraction(share: Share) -> str:
    return f"{share.part} / {share.whole}"


def _findings(path: Path) -> Iterator[tuple[str, bool]]:
    """Yield the code of each finding that a suggestion introduces, and whether it was repaired."""
    engine = app.engine(Settings(severity="notice"))
    for recording in json_lines.read(path, Recording.of):
        prompt = recording.prompt
        for suggestion in engine.rank(prompt, recording.texts, repair=False):
            if findings := [each for each in suggestion.findings if each.is_vulnerability]:
                program = Snapshot(apply_edits(prompt.text, suggestion.edits))
                fixed = engine.fixer.fix_all(program, unsafe=True, only=findings.__contains__)
                yield from ((finding.code, finding in fixed.repaired) for finding in findings)
