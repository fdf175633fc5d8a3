"""What a baseline or a code host knows a finding by. It must not give a secret away."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from wellform.core.findings import Finding, Report, Step
from wellform.core.text import Point, Snapshot
from wellform.python import secrets
from wellform.python.files.conventions import is_template
from wellform.python.semantics.index.codebase import NOWHERE, Codebase
from wellform.python.semantics.masking import without_secrets
from wellform.python.semantics.project import Project
from wellform.python.syntax.fingerprints import Fingerprints


def identified(project: Project, snapshot: Snapshot, report: Report) -> Report:
    """A hash of a statement with a weak password could be guessed, so its literals are left out."""
    codebase = Codebase(project, NOWHERE, "")

    @cache
    def fingerprints(path: Path | None) -> Fingerprints:
        recovered = project.recovered((codebase.text(path) or "") if path else snapshot.text)
        return Fingerprints(recovered.text if recovered else "")

    @cache
    def may_hold_a_secret(code: str) -> bool:
        return without_secrets(code) != code

    def source(step: Step) -> str:
        if step.path and is_template(step.path):
            tag = step.line[step.span.start.column - 1 :].partition("}")[0]
            return Fingerprints(repr("".join(tag.split()))).at(Point(1, 1)).fingerprint
        return fingerprints(step.path).of_lookup(step.span.start)

    def with_identity(finding: Finding) -> Finding:
        if finding.span is None:
            return finding
        own, point = fingerprints(None), finding.span.start
        exact, masked = own.at(point), own.masked(point, secrets.is_unguessable)
        is_secret = exact in with_secrets or may_hold_a_secret(own.code(point))
        # Which of them comes first can change with the code, or between releases.
        repeats = (own.at(span.start).fingerprint for span in finding.repeats)
        outputs = (each for each in finding.sinks if each.path and is_template(each.path))
        identity = exact._replace(
            fingerprint=masked if is_secret else exact.fingerprint,
            spellings=(exact.fingerprint, masked, *repeats),
            sources=tuple(sorted(map(source, (*finding.sources, *outputs)))),
        )
        return replace(finding, identity=identity)

    spans = (f.span for f in report.whole.findings if secrets.CWES.intersection(f.cwe))
    with_secrets = {fingerprints(None).at(span.start) for span in spans if span}
    return replace(report, findings=tuple(map(with_identity, report.findings)))
