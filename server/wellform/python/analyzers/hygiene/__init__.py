"""Tells hygiene, which is true but seldom worth acting on, from the findings that are.

This only decides what is shown by default. Unlike a notice, it claims no proof, so ranking and the
verifier still count the finding.
"""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from wellform.core.findings import Factor, Finding, Level
from wellform.python import secrets
from wellform.python.analyzers.hygiene import calls, credentials, flows, safeguards, settings
from wellform.python.analyzers.hygiene.inputs import has_neighbours, is_inner
from wellform.python.analyzers.hygiene.places import Place, is_test_support, is_under_main, place
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import UnsureError

_Test = Callable[[ProjectFile, ast.AST], bool]

_NEEDS_A_TRACE = frozenset({"B310", "B603", "B606"})
"""Every such call is flagged, and nearly all are for the project's own URL or program."""
_NO_ATTACK = frozenset({"B615"})
"""A download that is not pinned to a revision."""
_RUNS_ITS_INPUT = frozenset({"B102", "B301", "B307", "B506", "B602", "B605"})
"""Even code that serves no outsider must not offer these to any caller."""
_LOW_BUT_TELLING: dict[str, _Test] = {
    **dict.fromkeys(("B105", "B106", "B107"), credentials.is_secret),
    "B311": safeguards.draws_a_safeguard,
    "WF121": safeguards.holds_a_login,
}
"""The findings of low severity that are worth acting on where their test holds."""
_MATTERS: dict[str, _Test] = {
    **_LOW_BUT_TELLING,
    **dict.fromkeys(("B102", "B307"), calls.runs_text),
    **dict.fromkeys(("B301", "B302", "B614"), calls.loads_foreign_data),
    "B201": settings.is_deployed,
    "B202": calls.extracts_unchecked,
    "B506": calls.loads_unsafe_yaml,
    **dict.fromkeys(("B601", "B602", "B605"), calls.runs_a_command),
    "B608": calls.splices_a_value,
    "B611": calls.builds_raw_sql,
    **dict.fromkeys(("B308", "B703", "B704"), calls.marks_text_safe),
    **dict.fromkeys(("B303", "B324"), safeguards.hash_protects),
    **dict.fromkeys(("B304", "B305", "WF119"), safeguards.is_own_cipher),
    **dict.fromkeys(("B323", "B501", "B507"), settings.never_verifies),
    "B701": settings.may_render_html,
    "WF115": safeguards.logs_text,
    "WF301": settings.may_show_errors,
    "WF303": settings.is_final,
}
_SPEAKS_FOR_ITSELF = frozenset({"B103", "B306", "B502", "B505", "B613"})
"""In a package, a code of Bandit's is shown only if it is here, has a test above, or is traced.

The others mostly name a feature, a protocol's demand or a hardening there.
"""
_MATTERS_ALONE: dict[str, _Test] = {
    "B104": settings.is_fixed_address,
    "B108": settings.is_predictable_path,
    **dict.fromkeys(("B113", *(f"B{n}" for n in range(313, 321))), calls.is_given_its_input),
    "B604": calls.runs_a_command,
    "B610": calls.has_unknown_input,
}


def worth_acting_on(
    findings: Iterable[Finding], path: Path | None, read: Callable[[], ProjectFile]
) -> Iterator[Finding]:
    """`read` parses the file, which most findings do not need.

    In an application, the surest of the findings with one cause stands for all.
    """
    causes = set[int]()
    for finding in sorted(findings, key=lambda each: (-each.severity, -each.confidence)):
        is_repeat = finding.cause in causes and has_neighbours(read())
        if not (is_repeat or finding.notice or _is_hygiene(finding, path, read)):
            causes |= {finding.cause} - {0}
            yield finding


def _is_hygiene(finding: Finding, path: Path | None, read: Callable[[], ProjectFile]) -> bool:
    if finding.factor != Factor.SECURITY:
        return False
    code = finding.code
    if (flow := finding.flow) and flows.is_injection(finding, flow):
        if flows.is_minor(finding, flow, place(path)):
            return True
        try:
            if not flows.is_open_to_attack(read(), finding, flow):
                return True
            if not flows.is_far_fetched(read(), finding, flow):
                return False
        except (UnsureError, RecursionError):
            return False
        if not flows.is_dangerous_in_itself(finding):
            return True
    is_low = finding.severity is Level.LOW and code not in _LOW_BUT_TELLING
    if is_low or code in _NEEDS_A_TRACE | _NO_ATTACK or flows.is_roundabout(finding):
        return True
    is_secret = finding.confidence is Level.HIGH and not secrets.CWES.isdisjoint(finding.cwe)
    if (where := place(path)) is Place.TEST:
        return True
    is_unexposed = where is Place.ASIDE or (where is Place.CHORE and not is_secret)
    if is_unexposed and not (
        code in _RUNS_ITS_INPUT and _holds(calls.is_given_its_input, finding, read)
    ):
        return True
    if code == "B103" and finding.severity < Level.HIGH:  # only the file's group gains a right
        return True
    if not _holds(_serves_the_product, finding, read):
        return True
    if is_secret:
        return not _holds(credentials.is_used_as_one, finding, read)
    if code not in ("B201", "WF301") and not _holds(_is_in_use, finding, read):
        return True
    if finding.flow and code in ("B303", "B324", "WF118"):  # a password is known to get there
        return not _holds(safeguards.is_own_choice, finding, read)
    is_judged = code in _MATTERS or code in _SPEAKS_FOR_ITSELF or not code.startswith("B")
    if not (is_judged or _holds(lambda source, _: not has_neighbours(source), finding, read)):
        return True
    if (
        flow
        and flow.weakness == "pasted-sql"
        and _holds(partial(_is_pasted, finding), finding, read)
    ):
        return False
    test = _MATTERS.get(code) or _MATTERS_ALONE.get(code)
    return test is not None and not _holds(test, finding, read)


def _is_pasted(finding: Finding, source: ProjectFile, _: ast.AST) -> bool:
    """A piece of a query is judged where it is built, which may be far from where it is run."""
    step = finding.trace[0]
    file = source.file(step.path)
    piece = file.flagged(step.span, ast.expr)
    return piece is not None and calls.splices_a_value(file, piece)


def _serves_the_product(source: ProjectFile, node: ast.AST) -> bool:
    return not is_test_support(source, node)


def _is_in_use(source: ProjectFile, node: ast.AST) -> bool:
    """What a module of an application does when it is run by itself is mostly to test itself."""
    return not (is_under_main(source, node) and is_inner(source))


def _holds(test: _Test, finding: Finding, read: Callable[[], ProjectFile]) -> bool:
    """What cannot be judged is shown."""
    try:
        source, span = read(), finding.span
        node = span and (source.flagged(span, ast.expr) or source.flagged(span, ast.stmt))
        # Before Python 3.12, what is inside an f-string has no place of its own.
        beside = source.on_line(span.start.line) if span else ()
        node = node or next((each for each in beside if isinstance(each, ast.JoinedStr)), None)
        return not node or test(source, node)
    except (UnsureError, RecursionError):
        return True
