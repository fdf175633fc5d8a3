"""Names by which a code host knows a finding again in a later run."""

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from wellform.checking.outcome import Outcome, ReportedFinding


def with_fingerprints(outcome: Outcome, path: Path) -> Iterator[tuple[ReportedFinding, str]]:
    """Copies of one statement are numbered, since a host merges findings of the same name."""
    seen = Counter[tuple[str, ...]]()
    for entry in outcome.entries:
        identity = entry.finding.identity
        seen[key := (entry.finding.code, identity.scope, identity.fingerprint)] += 1
        yield entry, fingerprint(path, *key, seen[key])


def fingerprint(path: Path, *parts: object) -> str:
    return sha256(ascii((path.as_posix(), *parts)).encode()).hexdigest()[:32]
