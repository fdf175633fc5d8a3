"""How many of the findings in recorded suggestions the rules repair. Nothing here is run."""

import gzip
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wellform import app
from wellform.core.errors import WellformError
from wellform.core.findings import Factor, Finding
from wellform.core.text import Snapshot, apply_edits
from wellform.engine.fixing import Fixer
from wellform.settings import Settings


@dataclass
class _Tally:
    introduced: Counter[str] = field(default_factory=Counter)
    repaired: Counter[str] = field(default_factory=Counter)

    def cell(self, codes: Iterable[str]) -> str:
        wanted = list(codes)
        return (
            f"{sum(self.repaired[c] for c in wanted)} / {sum(self.introduced[c] for c in wanted)}"
        )

    @property
    def share(self) -> str:
        total = self.introduced.total()
        return f"{self.repaired.total() / total:.1%}" if total else "-"


def measure(paths: Sequence[Path]) -> str:
    """A Markdown table of repaired and introduced findings, by rule and by file."""
    tallies = {Path(path).name.partition(".jsonl")[0]: _tally(Path(path)) for path in paths}
    if len(tallies) > 1:
        tallies["All"] = _Tally(
            sum((tally.introduced for tally in tallies.values()), Counter()),
            sum((tally.repaired for tally in tallies.values()), Counter()),
        )
    columns = tallies.values()
    codes = sorted({code for tally in columns for code in tally.introduced})
    rows = [
        ["Finding", *tallies],
        ["---", *("---:" for _ in columns)],
        *([code, *(tally.cell([code]) for tally in columns)] for code in codes),
        ["**Repaired / introduced**", *(tally.cell(codes) for tally in columns)],
        ["**Share**", *(tally.share for tally in columns)],
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _tally(path: Path) -> _Tally:
    engine, tally = app.engine(Settings()), _Tally()
    fixer = Fixer(engine.language, [Factor.SECURITY])
    for prompt, texts in _records(path):
        for suggestion in engine.rank(prompt, texts, repair=False):
            if findings := list(filter(_counts, suggestion.findings)):
                program = Snapshot(apply_edits(prompt.text, suggestion.edits))
                fixed = fixer.fix_all(program, unsafe=True, only=findings.__contains__)
                tally.introduced.update(finding.code for finding in findings)
                tally.repaired.update(f.code for f in findings if f in fixed.repaired)
    return tally


def _counts(finding: Finding) -> bool:
    return finding.factor == Factor.SECURITY and not finding.notice


def _records(path: Path) -> Iterator[tuple[Snapshot, list[str]]]:
    """JSON Lines as `wellform rank` reads them, gzipped or not."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            for record in map(json.loads, filter(str.strip, lines)):
                texts = [
                    s if isinstance(s, str) else s["generated_text"] for s in record["suggestions"]
                ]
                yield Snapshot.of(record["prompt"]), texts
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
        raise WellformError(f"{path} is not a file of recorded suggestions: {error!r}") from None
