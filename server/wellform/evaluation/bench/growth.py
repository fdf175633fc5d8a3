"""Whether time grows in step with long literals, long lines and the number of fixes."""

import gc
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from wellform.checking.job import Job, Mode
from wellform.checking.pool import new_project
from wellform.core.errors import WellformError
from wellform.core.progress import Progress
from wellform.evaluation.bench import Figure
from wellform.settings import Settings

_FACTOR = 10
_LINEAR = _FACTOR * 1.3
"""Large trees fit the processor's caches less well."""
_ROUNDS = 3
_ENTRIES, _FIXES = 2000, 200
_IMPORTS = "import hashlib, os, random, requests, sqlite3, subprocess, tempfile, yaml\n"
_FLAWS = (
    "assert value > {n}, 'too small'",
    "print(yaml.load(value))",
    "print(eval(value), requests.get(value))",
    "db.execute(f\"DELETE FROM t{n} WHERE name = '{{value}}'\")",
    "subprocess.run('du -s ' + value, shell=True)",
    "db.login(password='k{n}Zq')",
    "print(hashlib.md5(value).hexdigest(), random.choice(value))",
    "try:\n        value.close()\n    except Exception:\n        pass",
    "path = tempfile.mktemp()\n    with open(path, 'w') as file:\n        file.write(value)",
    "path = '/tmp/report_{n}.csv'\n    open(path, 'w').close()",
)


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    cases: dict[str, tuple[Callable[[int], str], int, Mode]] = {
        "entries of a dict": (partial(_table, between="\n"), _ENTRIES, Mode.REPORT),
        "entries on one line": (partial(_table, between=" "), _ENTRIES, Mode.REPORT),
        "functions to fix": (_flawed, _FIXES, Mode.FIX),
    }
    for name, (write, size, mode) in cases.items():
        progress(f"Checking many {name}", None)
        texts = [write(size), write(size * _FACTOR)]
        rounds = [[_seconds(text, settings, mode) for text in texts] for _ in range(_ROUNDS)]
        small, large = map(min, zip(*rounds, strict=True))
        detail = f"{large:.2f} s for {size * _FACTOR:,}, and {small:.2f} s"
        title = f"check's time at {_FACTOR} times the {name}"
        yield Figure(title, large / small, "x", detail, at_most=_LINEAR)


def _table(size: int, between: str) -> str:
    """One entry in ten is flagged, and one in ten has a character that is not ASCII."""
    kinds = ("password", "clé", *["key"] * 8)
    entries = (f'"{kinds[n % 10]}_{n}": "the text of entry number {n}",' for n in range(size))
    return f"TABLE = {{{between.join(entries)}}}  # nosec B101\n"


def _flawed(size: int) -> str:
    bodies = (_FLAWS[n % len(_FLAWS)].format(n=n) for n in range(size))
    return _IMPORTS + "".join(f"\n\ndef f{n}(db, value):\n    {b}\n" for n, b in enumerate(bodies))


def _seconds(text: str, settings: Settings, mode: Mode) -> float:
    job = Job(Path("/-/growth.py"), settings, mode, unsafe=True, piped=text.encode())
    gc.collect()
    started = time.process_time()
    outcome = job.run(new_project())
    if outcome.failures:
        raise WellformError(f"the sample could not be checked: {outcome.failures[0].reason}")
    return time.process_time() - started
