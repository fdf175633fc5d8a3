"""`wellform check` against Bandit's own command, and a quick fix against a scan."""

import ast
import inspect
import os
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
from unittest.mock import patch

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
_LARGE_LINES, _EDITED_LINES, _EDITS = 15_000, 30_000, 9
_CHECK = ("wellform", "check", f"--jobs={_CORES}", "--output-format=json", "--no-cache", ".")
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
    """Of CPU time, in all its processes."""
    megabytes: float
    """The peak of its largest process."""


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    yield from _packages(progress)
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
        small, large = _run(_CHECK, tree / "0"), _run(_CHECK, tree)
    detail = f"{large.seconds:.1f} s and {small.seconds:.1f} s"
    name = f"check's CPU time at {_COPIES} times the files"
    yield Figure(name, large.seconds / small.seconds, "x", detail, at_most=_COPIES * 1.2)
    yield Figure("check's peak memory in a process there", large.megabytes, " MB", at_most=1000)


def _packages(progress: Progress) -> Iterator[Figure]:
    """The pinned projects that are large enough for the start not to be most of the time."""
    with TemporaryDirectory(prefix="wellform-") as folder:
        sizes, ratios, bandit = {}, {}, {}
        for release in (*releases.REPORTING, *releases.TUNING, releases.WEB_APPLICATION):
            release.unpack(root := Path(folder, release.name))
            sizes[root] = sum(path.read_bytes().count(b"\n") for path in root.rglob("*.py"))
            if sizes[root] >= _LARGE_LINES:
                progress(f"Checking {release.name}", None)
                bandit[root] = _run(_BANDIT, root).seconds
                ratios[release.name] = _run(_CHECK, root).seconds / bandit[root]
        detail = ", ".join(f"{name} {ratio:.2f}x" for name, ratio in ratios.items())
        name = "A cold check's CPU time over Bandit's"
        yield Figure(f"{name}, in the median", median(ratios.values()), "x", detail, at_most=1)
        yield Figure(f"{name}, at worst", max(ratios.values()), "x", at_most=2)
        root = min(bandit, key=lambda each: abs(sizes[each] - _EDITED_LINES))
        progress(f"Editing {root.name}", None)
        seconds = _after_edits(root, Path(folder, "cache"))
        detail = f"median of {_EDITS} edits in {sizes[root]:,} lines; {max(seconds):.1f} s at worst"
        name = "check's CPU time after a one-file edit, over Bandit's"
        yield Figure(name, median(seconds) / bandit[root], "x", detail, at_most=0.2)


def _after_edits(root: Path, cache: Path) -> list[float]:
    cached, seconds = tuple(each for each in _CHECK if each != "--no-cache"), []
    with patch.dict(os.environ, WELLFORM_CACHE_DIR=str(cache)):
        _run(cached, root)
        for path in random.Random(0).sample(sorted(root.rglob("*.py")), _EDITS):
            path.write_bytes(path.read_bytes() + b"\n\ndef added(value):\n    return value\n")
            seconds.append(_run(cached, root).seconds)
    return seconds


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
    before, peak, quiet = _children_seconds(), 0, subprocess.DEVNULL
    process = psutil.Popen([sys.executable, "-m", *command], cwd=folder, stdout=quiet, stderr=quiet)
    while process.poll() is None:
        with suppress(psutil.Error):  # the wait has run out, or a process has just ended
            family = [process, *process.children(recursive=True)]
            peak = max(peak, *(member.memory_info().rss for member in family))
            process.wait(0.25)
    if process.returncode not in (0, 1):  # both commands exit with 1 on findings
        raise WellformError(f"`{' '.join(command)}` exited with {process.returncode}")
    return ResourceUsage(_children_seconds() - before, peak / 10**6)


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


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
