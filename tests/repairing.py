"""Cases for repairs: a diff that must be made, a text that must stay, a program that must run."""

import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest

from check_project import write
from wellform.app import engine
from wellform.core.findings import Finding
from wellform.core.fixes import Fix, Safety
from wellform.core.text import Snapshot, apply_edits
from wellform.engine.fixer import Fixer
from wellform.settings import Settings

FIXER = engine(Settings(severity="notice")).fixer
CHECKER = FIXER.checker


def source(text: str) -> str:
    return textwrap.dedent(text).lstrip("\n").rstrip(" ")


def findings(text: str, *, harmless: bool = False) -> list[Finding]:
    report = CHECKER.diagnose(Snapshot(text), FIXER.factors)
    assert not report.gaps
    return [f for f in report.findings if not f.notice or (harmless and "Harmless" in f.message)]


def fixed(text: str, *, unsafe: bool = True, fixer: Fixer = FIXER, path: Path | None = None) -> str:
    return apply_edits(text, fixer.fix_all(Snapshot(text, path), unsafe=unsafe).edits)


def offers(text: str, path: Path | None = None) -> list[Fix]:
    """The verified fixes for the first finding."""
    snapshot = Snapshot(text, path)
    return FIXER.fixes(
        snapshot, findings(text, harmless=True)[0], CHECKER.diagnose(snapshot, FIXER.factors)
    )


def check(diff: str, safety: Safety = Safety.UNSAFE) -> None:
    """Fixing everything turns the lines marked `- ` into those marked `+ `, and then rests."""
    lines = source(diff).split("\n")
    before = "\n".join(line[2:] for line in lines if not line.startswith("+"))
    after = "\n".join(line[2:] for line in lines if not line.startswith("-"))
    assert fixed(before) == after
    assert fixed(after) == after
    assert fixed(before, unsafe=False) == (after if safety == Safety.SAFE else before)


def declines(text: str) -> None:
    """There is a finding, and no rule so much as proposes a fix."""
    text = source(text)
    found = findings(text, harmless=True)
    assert found
    assert [fix for f in found for fix in CHECKER.fixes(Snapshot(text), f)] == []


def run(text: str) -> SimpleNamespace:
    namespace = {"__name__": "program"}
    exec(compile(text, "program.py", "exec"), namespace)
    return SimpleNamespace(**namespace)


def before_and_after(text: str) -> tuple[SimpleNamespace, SimpleNamespace]:
    """A program, run as it is and run again with every finding repaired."""
    before = source(text)
    after = fixed(before)
    assert findings(before)
    assert not findings(after)
    return run(before), run(after)


def fixed_project(
    folder: Path, main: str, others: dict[str, str], flagged: str = "app.py"
) -> tuple[SimpleNamespace, SimpleNamespace, list[str]]:
    """Run `app.py` before and after the fixes for one file, and name the files that changed."""
    old = others | {"app.py": main}
    write(folder, {"pyproject.toml": ""} | old)
    result = FIXER.fix_all(Snapshot(old[flagged], folder / flagged), unsafe=True, tidy=True)
    new = old | {each.path.name: each.after.text for each in result.elsewhere}
    new[flagged] = apply_edits(old[flagged], result.edits)

    def started(files: dict[str, str]) -> SimpleNamespace:
        with pytest.MonkeyPatch.context() as patch:
            for name in others:
                patch.setitem(sys.modules, Path(name).stem, run(files[name]))
            return run(files["app.py"])

    return started(old), started(new), sorted(name for name in old if old[name] != new[name])
