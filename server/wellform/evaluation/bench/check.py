"""`wellform check` against Bandit's own command, and a quick fix against a scan."""

import ast
import inspect
import random
import shutil
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from wellform.app import engine
from wellform.core.errors import WellformError
from wellform.core.findings import Program
from wellform.core.progress import Progress
from wellform.core.text import Snapshot
from wellform.evaluation import releases
from wellform.evaluation.bench import Figure
from wellform.settings import Settings

_PACKAGES = ("asyncio", "concurrent", "email", "http", "json", "urllib")
"""Packages of the standard library. One copy of them is the small tree."""
_COPIES = 10
_PROJECT_FILES, _CHANGED_FILES = 1000, 21
_CORES = 2
_CHECK = ("wellform", "check", f"--jobs={_CORES}", "--output-format=json", ".")
_BANDIT = ("bandit", "--quiet", "--format=json", "--recursive", ".")

_FILE_LINES = 2000
_FLAWS = {
    "B506": "import yaml\n    return yaml.load(value)",
    "B602": "import subprocess\n    subprocess.run('du -s ' + value, shell=True)",
    "B608": "import sqlite3\n    db = sqlite3.connect('app.db')\n"
    "    return db.execute(f\"SELECT * FROM users WHERE name = '{value}'\")",
}
_ROUNDS = 5


@dataclass(frozen=True)
class ResourceUsage:
    seconds: float
    megabytes: float
    """The peak of all its processes together."""


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    yield from _trees(progress)
    progress("Checking single files", None)
    yield _one_changed_file()
    progress("Resolving quick fixes", None)
    yield _quick_fix(settings)


def _trees(progress: Progress) -> Iterator[Figure]:
    library = Path(sysconfig.get_path("stdlib"))
    with TemporaryDirectory(prefix="wellform-") as folder:
        tree, skipped = Path(folder), shutil.ignore_patterns("__pycache__")
        for copy in range(_COPIES):
            for package in _PACKAGES:
                shutil.copytree(library / package, tree / str(copy) / package, ignore=skipped)
        progress("Checking a tree, and a tenth of it", None)
        small = _run(_CHECK, tree / "0")
        race, large = against_bandit(tree, "the standard library")
    yield race
    yield Figure(
        f"check's time at {_COPIES} times the files",
        large.seconds / small.seconds,
        "x",
        f"{large.seconds:.1f} s and {small.seconds:.1f} s",
        at_most=_COPIES * 1.1,
    )
    yield Figure(
        f"check's peak memory at {_COPIES} times the files",
        large.megabytes / small.megabytes,
        "x",
        f"{large.megabytes:.0f} MB and {small.megabytes:.0f} MB, resident in all its processes",
        at_most=1.25,
    )


def against_bandit(tree: Path, name: str) -> tuple[Figure, ResourceUsage]:
    """The figure, and what `check` used."""
    sizes = [path.read_bytes().count(b"\n") for path in tree.rglob("*.py")]
    ours, bandit = _run(_CHECK, tree), _run(_BANDIT, tree)
    figure = Figure(
        f"check of {name} on {_CORES} cores, against Bandit's command",
        bandit.seconds / ours.seconds,
        "x",
        f"{ours.seconds:.1f} s and {bandit.seconds:.1f} s "
        f"for {sum(sizes):,} lines in {len(sizes)} files",
        at_least=1.5,
    )
    return figure, ours


def _one_changed_file() -> Figure:
    """In real projects side by side under one root, with copies to make up the number."""
    with TemporaryDirectory(prefix="wellform-") as folder:
        root = Path(folder)
        for release in (*releases.REPORTING, *releases.TUNING, releases.WEB_APPLICATION):
            release.unpack(root)
        paths = sorted(root.rglob("*.py"))
        for number, path in enumerate(paths[: max(_PROJECT_FILES - len(paths), 0)]):
            shutil.copy(path, path.with_name(f"copy{number}.py"))
        ratios = []
        for path in random.Random(0).sample(paths, _CHANGED_FILES):
            ours, bandit = (_run((*each[:-1], str(path)), root) for each in (_CHECK, _BANDIT))
            ratios.append(ours.seconds / bandit.seconds)
    name = f"check of one file in {_PROJECT_FILES:,}, over Bandit's command on it"
    detail = f"median of {len(ratios)} files; the worst is {max(ratios):.1f}x"
    return Figure(name, median(ratios), "x", detail, at_most=2)


def _run(command: tuple[str, ...], folder: Path) -> ResourceUsage:
    started, peak, quiet = time.perf_counter(), 0, subprocess.DEVNULL
    process = psutil.Popen([sys.executable, "-m", *command], cwd=folder, stdout=quiet, stderr=quiet)
    while process.poll() is None:
        with suppress(psutil.Error):  # the wait has run out, or a process has just ended
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            process.wait(0.25)
    if process.returncode not in (0, 1):  # both commands exit with 1 on findings
        raise WellformError(f"`{' '.join(command)}` exited with {process.returncode}")
    return ResourceUsage(time.perf_counter() - started, peak / 10**6)


def _quick_fix(settings: Settings) -> Figure:
    """Time the slowest of a few rules. Each round has a new text, so no cache can answer."""
    wired = engine(settings).configured(ruff_diagnostics=False)
    fixer, module = wired.fixer, _long_module()
    scans, fixes = [], {code: list[float]() for code in _FLAWS}
    for number in range(_ROUNDS):
        for code, flaw in _FLAWS.items():
            snapshot = Snapshot(f"{module}\n\ndef flawed_{number}(value):\n    {flaw}\n")
            started = time.process_time()
            [report] = wired.checker.analyze([Program(snapshot.text)], fixer.factors)
            scanned = time.process_time()
            finding = next(f for f in reversed(report.findings) if f.code == code)
            if not fixer.fixes(snapshot, finding, report):
                raise WellformError(f"{code} has no fix to time")
            scans.append(scanned - started)
            fixes[code].append(time.process_time() - scanned)
    slowest = max(fixes, key=lambda code: median(fixes[code]))
    fix, scan = median(fixes[slowest]), median(scans)
    return Figure(
        "A verified quick fix, in Bandit scans of its file",
        fix / scan,
        "x",
        f"{fix * 1000:.0f} ms ({slowest}) and {scan * 1000:.0f} ms "
        f"for {snapshot.line_count:,} lines",
        at_most=2,
    )


def _long_module() -> str:
    """Return about `_FILE_LINES` lines of a real module, cut at the end of a statement."""
    text = Path(inspect.__file__).read_text("utf-8")
    ends = (statement.end_lineno or 0 for statement in ast.parse(text).body)
    return "\n".join(text.split("\n")[: min(ends, key=lambda end: abs(end - _FILE_LINES))])
