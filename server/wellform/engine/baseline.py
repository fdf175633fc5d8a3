"""A baseline: the findings that a team has accepted, so that only new ones are reported."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, ValidationError

from wellform.core.errors import BaselineError
from wellform.core.findings import GRADES, Finding, Grade
from wellform.core.roots import project_root

FORMAT_VERSION = 2
_CONFLICT = re.compile(rb"^(?:<{7}|={7}|>{7})", re.MULTILINE)


class Accepted(NamedTuple):
    """It holds neither source text nor a message, either of which may quote a secret."""

    path: str
    scope: str
    code: str
    severity: Grade
    traced: bool
    """Whether data is known to flow there."""
    fingerprint: str
    sources: tuple[str, ...] | None = None
    """A hash of each expression that the data comes from. None, as in format 1, stands for any."""


class _BaselineFormat(BaseModel, defer_build=True):
    version: Literal[1, 2]
    findings: list[Accepted]


class Baseline:
    """Each entry accepts one finding, so a second copy of that is new."""

    def __init__(self, entries: Iterable[Accepted], root: Path) -> None:
        self.root = root
        self.unused = Counter(entries)
        self._by_statement: dict[tuple[str, str], list[Accepted]] = defaultdict(list)
        for each in sorted(self.unused, key=_breadth):
            self._by_statement[each.code, each.fingerprint].append(each)
        self._is_gone = lru_cache(None)(lambda name: not os.path.isfile(root / name))  # noqa: PTH113

    @classmethod
    def read(cls, file: Path, checked: Path, *, may_be_missing: bool = False) -> Self:
        """Paths start at the root of the file's project, or else at that of the `checked` file."""
        root = project_root(file) or project_root(checked) or file.absolute().parent
        try:
            entries = () if may_be_missing and not file.exists() else _parsed(file.read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            raise BaselineError(f"the baseline {file} cannot be read: {_cause(error)}") from None
        return cls(entries, root)

    def name_of(self, path: Path) -> str:
        """A link to another file of the project has that file's name."""
        real, folder, root = (Path(os.path.realpath(p)) for p in (path, path.parent, self.root))
        file = real if real.is_relative_to(root) else folder / path.name
        return Path(os.path.relpath(file, root)).as_posix()

    def entries_for(self, path: Path, findings: Iterable[Finding]) -> Iterator[Accepted]:
        name = self.name_of(path)
        for each in findings:
            scope, fingerprint, _, sources = each.identity
            traced = bool(each.trace)
            yield Accepted(name, scope, each.code, each.grade, traced, fingerprint, sources)

    def new(self, path: Path, findings: Sequence[Finding]) -> list[int]:
        """Use up the entries that accept a file's findings, and return the others' indices.

        An entry of the same function is tried first, then any of the file, and last one of the same
        function in a file that is gone, as after a rename.
        """
        left = dict(enumerate(self.entries_for(path, findings)))
        for fits in (_is_in_place, _is_in_file, self._was_renamed):
            for at, own in list(left.items()):
                keys = ((own.code, each) for each in findings[at].identity.spellings or [""])
                alike = (old for key in keys for old in self._by_statement.get(key, ()))
                usable = (old for old in alike if self.unused[old] and _is_no_worse(own, old))
                if entry := next((old for old in usable if fits(own, old)), None):
                    self.unused[entry] -= 1
                    del left[at]
        return list(left)

    def is_gone(self, entry: Accepted) -> bool:
        return self._is_gone(entry.path)

    def _was_renamed(self, own: Accepted, old: Accepted) -> bool:
        return own.scope == old.scope and self.is_gone(old)


def in_order(entries: Iterable[Accepted]) -> list[Accepted]:
    return sorted(entries, key=lambda each: each._replace(sources=each.sources or ()))


def written(entries: Iterable[Accepted]) -> str:
    """Sorted and one to a line, for reading in a diff."""
    lines = ",".join(f"\n    {json.dumps(each._asdict())}" for each in in_order(entries))
    return f'{{\n  "version": {FORMAT_VERSION},\n  "findings": [{lines}\n  ]\n}}\n'


@lru_cache(maxsize=2)
def _parsed(data: bytes) -> Sequence[Accepted]:
    if _CONFLICT.search(data):
        raise ValueError(
            "it has the markers of a merge conflict. Take either side (`git checkout --ours`), "
            "review what `wellform check` then reports, and accept that with --write-baseline"
        )
    document = json.loads(data)
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(f"it is in format {version}, which needs a newer Wellform")
    return _BaselineFormat.model_validate(document).findings


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"it is not a baseline (`{'.'.join(map(str, first['loc']))}`: {first['msg']})"
    if isinstance(error, FileNotFoundError):
        return "there is no such file; `wellform check --write-baseline` makes one"
    return getattr(error, "strerror", None) or str(error)


def _is_in_place(own: Accepted, old: Accepted) -> bool:
    return (own.path, own.scope) == (old.path, old.scope)


def _is_in_file(own: Accepted, old: Accepted) -> bool:
    return own.path == old.path


def _breadth(entry: Accepted) -> tuple[int, bool, bool, int]:
    """The entry that accepts least is used up first."""
    sources = entry.sources
    return GRADES.index(entry.severity), entry.traced, sources is None, len(sources or ())


def _is_no_worse(own: Accepted, old: Accepted) -> bool:
    if own.traced and not old.traced:
        return False
    if old.sources is not None and Counter(own.sources) - Counter(old.sources):
        return False
    return GRADES.index(own.severity) <= GRADES.index(old.severity)
