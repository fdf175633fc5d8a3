"""Ruff, as one process for a batch of programs."""

import json
import re
import subprocess
import sys
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ruff import find_ruff_bin

from wellform.core.errors import ToolError
from wellform.core.findings import Factor, Finding, Gap, Level, Program, Report, Rule, Subject
from wellform.core.fixes import Fix, Safety, minimal
from wellform.core.text import Edit, Point, Snapshot, Span
from wellform.python.analyzers.analyzer import Analyzer
from wellform.python.analyzers.unused_imports import reviewed
from wellform.python.semantics.project_file import ProjectFile
from wellform.settings import Settings

# Ruff's security rules (S) are Bandit's again, so they stay out. So do the rules on indentation
# and blank lines, where a suggestion follows its file rather than PEP 8.
RULES = {
    Factor.BUGS: "F402 F5 F6 F7 F811 F821 F822 F823 F901 PLE B002 B003 B012 B015 B016 B020 B030",
    Factor.SMELLS: "F401 F403 F541 F841 B004 B005 B006 B007 B018 B023 B025 E711 E712 E722 W605",
    Factor.STYLE: "E20 E21 E22 E23 E25 E26 E27 E401 E501 E701 E702 E703 E713 E714 E721 E731 E74 "
    "N801 N802 N803 N806 W291 W293",
}
_SEVERITY = {Factor.BUGS: Level.MEDIUM, Factor.SMELLS: Level.LOW, Factor.STYLE: Level.LOW}
_CODE, _BANDITS = re.compile(r"[A-Z]+\d+"), re.compile(r"S\d+")
_ABOUT_STYLE = re.compile(r"(?:ANN|COM|D|E|I|N|Q|UP|W)\d")
"""Which of the rules that a project turns on itself are style. The others count as smells."""
_CHECK = ("check", "--no-cache", "--exit-zero")
_UNNAMED = "--stdin-filename=m.py"
_UNUSED_SO_FAR = frozenset({"B007", "F401", "F841"})
_ABOUT_A_MODULE = "CPY001 D100 E302 E303 E305 E402 I001 I002 INP001 N999 W292 W391"
_SUBJECTS = {
    "B015": Subject.UNUSED_VALUE,
    "B018": Subject.UNUSED_VALUE,
    "E703": Subject.SEMICOLON,
    "F821": Subject.UNDEFINED_NAME,
    **dict.fromkeys(_ABOUT_A_MODULE.split(), Subject.WHOLE_MODULE),
}
_SAFETY = {"safe": Safety.SAFE, "unsafe": Safety.UNSAFE}
_TIMEOUT_SECONDS = 30
_FAILURES = (OSError, ValueError, ToolError, subprocess.SubprocessError)

_Messages = list[dict[str, Any]]


class Ruff(Analyzer):
    name = "Ruff"
    factors = frozenset(RULES)
    directive = "noqa:"

    @staticmethod
    @cache
    def rules() -> Sequence[Rule]:
        known = _output(_start(["rule", "--all"]))
        described = (each for each in known if each["code"] and "Removed" not in each["status"])
        return [_rule(each) for each in described if not _BANDITS.fullmatch(each["code"])]

    def analyze(self, programs: Sequence[Program], *, as_user: bool) -> list[Report]:
        return self.begin(programs, as_user=as_user)()

    def begin(self, programs: Sequence[Program], *, as_user: bool) -> Callable[[], list[Report]]:
        if as_user:
            return lambda: [_report(p, _check(self._options(p.path), p.text)) for p in programs]
        results = _batch(programs, self.settings.line_length)
        return lambda: list(map(_report, programs, results()))

    def _options(self, path: Path | None) -> tuple[str, ...]:
        """Ruff's options for a user's file. With `ruff-diagnostics`, the project's own apply."""
        settings = self.settings
        chosen = settings.select if settings.ruff_diagnostics else ()
        extra = [f"--extend-select={c}" for c in chosen if any(c == r.code for r in self.rules())]
        if not (settings.ruff_diagnostics and path and _is_configured(path)):
            return (*_own_options(settings.line_length), *extra, _UNNAMED)
        if "line_length" in settings.model_fields_set:
            extra.append(f"--line-length={settings.line_length}")
        return (
            *("--no-fix", "--no-fix-only", "--force-exclude", "--extension=ipynb:python", *extra),
            f"--stdin-filename={path.absolute()}",
        )

    def fixes(self, snapshot: Snapshot, finding: Finding) -> list[Fix]:
        try:
            fixes = self.project.facts.recent(
                _fixes_in, snapshot.text, self._options(snapshot.path)
            )
        except _FAILURES:
            return []  # the diagnosis reports the failure
        fix = fixes.get((finding.code, finding.span, finding.message))
        if fix and finding.span and finding.code == "F401":
            fix = reviewed(fix, ProjectFile.of(self.project, snapshot), finding.span.start.line)
        return [fix] if fix else []


def newer_syntax(text: str) -> Gap | None:
    """The first syntax in `text` that a later Python added. Ruff parses every version."""
    try:
        [messages] = _batch([program := Program(text)], Settings().line_length)()
        gaps = _report(program, messages).gaps
    except _FAILURES:
        return None
    newer = [gap for gap in gaps if "syntax was added in" in gap.reason]
    # `except A, B:` is both 3.14's and Python 2's, so it tells only if nothing else is wrong.
    telling = (gap for gap in newer if len(newer) == len(gaps) or "exception" not in gap.reason)
    return next(telling, None)


def _fixes_in(text: str, options: Sequence[str]) -> dict[tuple[str, Span | None, str], Fix]:
    snapshot = Snapshot(text)
    return {
        (message["code"], _span(message), message["message"]): _fix(message, snapshot)
        for message in _check(options, text)
        if message["fix"]
    }


def _batch(programs: Sequence[Program], line_length: int) -> Callable[[], list[_Messages]]:
    """Start Ruff on all programs. The function waits for the messages about each."""
    options = [*_own_options(line_length), "--ignore-noqa"]
    if len(programs) < 2:  # with no files, a killed process leaves nothing behind
        return lambda: [_check([*options, _UNNAMED], each.text) for each in programs]
    folder = TemporaryDirectory(prefix="wellform-")
    paths = [Path(folder.name, f"m{index}.py") for index in range(len(programs))]
    for path, program in zip(paths, programs, strict=True):
        path.write_bytes(program.text.encode())
    process = _start([*_CHECK, *options, *map(str, paths)])

    def results() -> list[_Messages]:
        found: list[_Messages] = [[] for _ in programs]
        with folder:
            for message in _output(process):
                found[int(Path(message["filename"]).stem[1:])].append(message)
        return found

    return results


def _own_options(line_length: int) -> list[str]:
    return [
        *("--isolated", "--preview", f"--line-length={line_length}"),
        f"--target-version=py3{sys.version_info.minor}",
        f"--select={','.join(' '.join(RULES.values()).split())}",
    ]


def _is_configured(path: Path) -> bool:
    for folder in path.absolute().parents:
        if (folder / "ruff.toml").is_file() or (folder / ".ruff.toml").is_file():
            return True
        if (pyproject := folder / "pyproject.toml").is_file():
            with suppress(ValueError):  # the reader of the settings reports it
                if "ruff" in tomllib.loads(pyproject.read_text("utf-8-sig")).get("tool", ()):
                    return True
    return False


def _check(arguments: Sequence[str], stdin: str) -> _Messages:
    return _output(_start([*_CHECK, *arguments]), stdin)


def _start(arguments: Sequence[str]) -> subprocess.Popen[bytes]:
    command, pipe = [find_ruff_bin(), *arguments, "--output-format=json"], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)


def _output(process: subprocess.Popen[bytes], stdin: str = "") -> _Messages:
    with process:
        try:
            output, errors = process.communicate(stdin.encode(), _TIMEOUT_SECONDS)
        finally:
            process.kill()
    if process.returncode:
        cause = " ".join(errors.decode(errors="replace").split())
        raise ToolError(cause or f"exit status {process.returncode}")
    messages: _Messages = json.loads(output or "[]")  # none for an excluded file
    return messages


def _rule(described: dict[str, Any]) -> Rule:
    name, text = described["name"], described["explanation"] or ""
    what, heading, rest = text.removeprefix("## What it does\n").partition("\n## ")
    title, url = name.replace("-", " ").capitalize(), f"https://docs.astral.sh/ruff/rules/{name}"
    return Rule(described["code"], title, " ".join(what.split()), (heading + rest).strip(), url)


def _factor(code: str) -> Factor:
    other = Factor.STYLE if _ABOUT_STYLE.match(code) else Factor.SMELLS
    return next((f for f in RULES if code.startswith(tuple(RULES[f].split()))), other)


def _report(program: Program, messages: _Messages) -> Report:
    findings, gaps, snapshot = [], [], Snapshot(program.text)
    for message in messages:
        code, text, span = message["code"] or "", message["message"], _span(message)
        if not _CODE.fullmatch(code):
            gaps.append(Gap(text, Ruff.factors, span))
            continue
        if _BANDITS.fullmatch(code):
            continue
        factor = _factor(code)
        # Error recovery puts `pass` after a header whose body is still to come.
        awaits_body = code == "E701" and ": pass" in snapshot.line(span.start.line)
        findings.append(
            Finding(
                code,
                text,
                factor,
                _SEVERITY[factor],
                span=span,
                url=message["url"],
                provisional=awaits_body
                or code in _UNUSED_SO_FAR
                or _hides_import(message, snapshot),
                subject=_SUBJECTS.get(code, Subject.OTHER),
            )
        )
    return Report(tuple(findings), tuple(gaps))


def _span(located: dict[str, Any]) -> Span:
    ends = (located["location"], located["end_location"])
    return Span(*(Point(end["row"], end["column"]) for end in ends))


def _fix(message: dict[str, Any], snapshot: Snapshot) -> Fix:
    fix, edits = message["fix"], []
    for edit in fix["edits"]:
        span = _span(edit)
        edits.append(Edit(snapshot.offset(span.start), snapshot.offset(span.end), edit["content"]))
    safety = _SAFETY.get(fix["applicability"], Safety.MANUAL)
    return Fix(fix["message"] or message["message"], minimal(snapshot.text, edits), safety)


def _hides_import(message: dict[str, Any], snapshot: Snapshot) -> bool:
    """Whether this reports a redefined import, whose uses may be in code that was elided."""
    cited = re.search(r"from line (\d+)", message["message"]) if message["code"] == "F811" else None
    return bool(cited and not re.match(r"\s*(?:async|def|class)\b", snapshot.line(int(cited[1]))))
