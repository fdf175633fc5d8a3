"""SARIF 2.1.0, for code scanning services."""

import os
import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

from wellform import __version__
from wellform.checking import codes
from wellform.checking.file_settings import in_repository
from wellform.checking.outcome import Failure, FileLocation, Outcome, ReportedFinding
from wellform.cli.reports.fingerprints import with_fingerprints
from wellform.cli.reports.json_list import streamed
from wellform.cli.terminal import printable_json
from wellform.core.findings import GRADES, Factor, Finding, Step
from wellform.core.text import Span

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {"notice": "note", "low": "note", "medium": "warning", "high": "error"}
_SCORES = {"notice": "0.1", "low": "3.0", "medium": "5.5", "high": "8.0"}
"""GitHub calls a score under 4 low, and one from 7 high."""
_LONGEST_DESCRIPTION, _CWE_TAGS = 1000, 9
_BRACES = str.maketrans({"{": "{{", "}": "}}"})
_BRACKET = re.compile(r"[][\\]")

_Object = dict[str, object]


def render(outcomes: Iterable[Outcome]) -> Iterator[str]:
    """The results come first, so that they can be written before the rest is known."""
    gravest: dict[str, Finding] = {}
    notifications: list[_Object] = []

    def results() -> Iterator[_Object]:
        for outcome in outcomes:
            notifications.extend(_notification(outcome.path, each) for each in outcome.failures)
            for entry, fingerprint in with_fingerprints(outcome, in_repository(outcome.path)):
                alike = gravest.get(entry.finding.code, entry.finding), entry.finding
                gravest[entry.finding.code] = max(alike, key=lambda f: GRADES.index(f.grade))
                yield _result(outcome.path, entry, fingerprint)

    yield f'{{"$schema": "{_SCHEMA}", "version": "2.1.0", "runs": [{{"results": '
    yield from streamed(results())
    driver = {"name": "Wellform", "version": __version__, "rules": [*map(_rule, gravest.values())]}
    # For a run that did not succeed, GitHub would drop the results of the other files too.
    ending = {"executionSuccessful": True, "toolExecutionNotifications": notifications}
    rest = {"columnKind": "unicodeCodePoints", "tool": {"driver": driver}, "invocations": [ending]}
    yield f",{printable_json(rest, indent=2).removeprefix('{')}]}}\n"


def _rule(finding: Finding) -> _Object:
    """GitHub grades all alerts of a rule alike, so `finding` is the gravest with its code."""
    rule, level = codes.rule(finding.code), _LEVELS[finding.grade]
    tags = [
        finding.factor,
        *(f"external/cwe/cwe-{number:03}" for number in finding.cwe[:_CWE_TAGS]),
    ]
    properties: _Object = {"tags": tags, "precision": finding.confidence.name.lower()}
    if finding.factor == Factor.SECURITY:
        properties["security-severity"] = _SCORES[finding.grade]
    else:
        properties["problem.severity"] = "recommendation" if level == "note" else level
    page = "\n\n".join(filter(None, (rule.description, rule.details, f"[More]({rule.url})")))
    summary = " ".join(filter(None, (rule.description, finding.advice, f"More: {rule.url}")))
    return {
        "id": rule.code,
        "shortDescription": _message(rule.title),
        "fullDescription": _message(textwrap.shorten(rule.description, _LONGEST_DESCRIPTION)),
        "help": _message(summary) | {"markdown": page.translate(_BRACES)},
        "helpUri": finding.url or rule.url,
        "defaultConfiguration": {"level": level},
        "properties": properties,
    }


def _result(path: Path, entry: ReportedFinding, fingerprint: str) -> _Object:
    finding = entry.finding
    confidence = finding.confidence.name.lower()
    result: _Object = {
        "ruleId": finding.code,
        "level": _LEVELS[finding.grade],
        "message": _message(finding.message),
        "locations": [_location(path, entry.place)],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "properties": {"confidence": confidence, "cwe": finding.cwe, "notice": finding.notice},
    }
    if steps := [{"location": _step(path, step)} for step in finding.trace]:
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    return result


def _message(text: str) -> _Object:
    """Braces would be placeholders (SARIF 3.11.5), and `[a](b)` a link (3.11.6)."""
    return {"text": (_BRACKET.sub(r"\\\g<0>", text) if "](" in text else text).translate(_BRACES)}


def _step(path: Path, step: Step) -> _Object:
    physical: _Object = {"artifactLocation": {"uri": _uri(step.path or path)}}
    if step.cell:
        message = f"{step.message} (cell {step.cell}, line {step.span.start.line})"
        return {"physicalLocation": physical, "message": _message(message)}
    physical["region"] = _region(step.span)
    return {"physicalLocation": physical, "message": _message(step.message)}


def _notification(path: Path, failure: Failure) -> _Object:
    return {
        "descriptor": {"id": failure.stage},
        "level": "error",
        "message": _message(failure.reason),
        "locations": [_location(path, failure.place)],
    }


def _location(path: Path, place: FileLocation | None) -> _Object:
    physical: _Object = {"artifactLocation": {"uri": _uri(path)}}
    if place is None:
        return {"physicalLocation": physical}
    location: _Object = {"physicalLocation": physical | {"region": _region(place.saved)}}
    if place.cell:  # the region counts in the saved JSON
        start = place.span.start
        location["message"] = _message(
            f"cell {place.cell}, line {start.line}, column {start.column}"
        )
    return location


def _region(span: Span) -> _Object:
    start = {"startLine": span.start.line, "startColumn": span.start.column}
    return {**start, "endLine": span.end.line, "endColumn": span.end.column}


def _uri(path: Path) -> str:
    """Make a URI, relative if possible, since services match it against the repository's files."""
    path = in_repository(path)
    return path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
