"""What "repaired" means: for rules and models, in suggestions and in the user's own code."""

from collections.abc import Collection, Mapping

from wellform.core.findings import Factor, Finding, Report
from wellform.core.protocols import Checker
from wellform.engine.change import Change


def verify(
    checker: Checker, change: Change, old: Report, new: Report, targets: Collection[Finding]
) -> Mapping[Finding, Finding] | None:
    """Check that a change removes `targets` and brings nothing as bad; None if it does not.

    `old` and `new` are the reports before and after. The result maps each finding that is still
    there to what it was before.
    """
    kept = change.predecessors(old.findings, new.findings, targets)
    worse = (f for f in new.findings if f not in kept or f.severity > kept[f].severity)
    # What could not be checked before may stay so, as long as the change is clear of it.
    excused = {gap.reason for gap in old.gaps if gap.span}
    excused -= {gap.reason for gap in old.gaps if gap.span and change.touches(gap.span)}
    # An analyzer may pass over an undefined name, as Ruff does under `except NameError`.
    undefined = checker.undefined_names
    is_verified = (
        all(gap.reason in excused for gap in new.gaps)
        and not any(finding in targets for finding in kept.values())
        and not any(_is_as_bad(finding, targets) for finding in worse)
        and all(name in undefined(change.before.text) for name in undefined(change.after.text))
    )
    return kept if is_verified else None


def _is_as_bad(new: Finding, targets: Collection[Finding]) -> bool:
    """One hole or bug for another is no repair, however small the new one is."""
    if new.notice or new.provisional or new.factor == Factor.STYLE:
        return False
    return new.factor != Factor.SMELLS or any(new.severity >= old.severity for old in targets)
