"""Published advisories: whether `check` names the weakness, and is quiet once it is fixed."""

import ast
import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wellform.core.errors import WellformError
from wellform.evaluation.releases import Release

PUBLISHED = Path(__file__).with_name("advisories.txt")
HALVES = ("tuning", "reporting")

_SAME_WEAKNESS = (
    {22, 23, 29, 36, 73},  # paths
    {77, 78, 88},  # commands and their arguments
    {79, 80},  # cross-site scripting
    {94, 95},  # code
    {306, 862},  # missing authentication or authorization
    {400, 1333},  # patterns that blow up
    {611, 776, 827},  # XML entities
)
_CHECK = ("-m", "wellform", "check", ".", "--no-cache", "--jobs=1", "--output-format=json")


class Verdict(StrEnum):
    NAMED = "named"
    QUIET = "quiet"
    UNCHECKED = "unchecked"
    """Nothing was found, but the analysis of a file with one of the places failed."""


@dataclass(frozen=True)
class Advisory:
    id: str
    half: str
    cwe: int
    kind: str
    """`application`, `library` or `agent`."""
    vulnerable: Release
    fixed: Release
    places: tuple[str, ...]
    """Each is a template's path, or `path:Class.name` for a function, a class or a constant."""

    def verdict(self, release: Release, *, public: bool) -> Verdict:
        """Check the whole release. With `public`, its whole interface takes untrusted data."""
        with TemporaryDirectory(prefix="wellform-") as name:
            release.unpack(folder := Path(name).resolve())
            if release == self.vulnerable and not self._spans(folder):
                raise WellformError(f"the vulnerable release of {self.id} has none of its places")
            if public:
                (folder / "pyproject.toml").write_text('[tool.wellform]\nentry-points = "public"\n')
            return self.judge(_check(folder), folder)

    def judge(self, report: Sequence[Any], folder: Path) -> Verdict:
        """`report` is the JSON that `check` printed in `folder`."""
        spans = self._spans(folder)
        cwes = next((each for each in _SAME_WEAKNESS if self.cwe in each), {self.cwe})
        findings = (each for each in report if cwes.intersection(each.get("cwe", ())))
        for step in (step for each in findings for step in (each, *each["trace"])):
            if any(folder / step["path"] == path and step["line"] in at for path, at in spans):
                return Verdict.NAMED
        failed = {folder / each["path"] for each in report if "cwe" not in each}
        return Verdict.UNCHECKED if any(path in failed for path, _ in spans) else Verdict.QUIET

    def _spans(self, folder: Path) -> list[tuple[Path, range]]:
        return [span for place in self.places for span in _spans(place, folder)]


def read(path: Path) -> list[Advisory]:
    advisories = []
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        match line.partition("#")[0].split():
            case []:
                pass
            case [id_, half, cwe, kind, name, old, old_digest, new, new_digest, *places] if (
                half in HALVES and cwe.isdecimal()
            ):
                releases = Release(name, old, old_digest), Release(name, new, new_digest)
                advisories.append(Advisory(id_, half, int(cwe), kind, *releases, tuple(places)))
            case _:
                raise WellformError(f"{path}:{number} is not an advisory")
    return advisories


def _check(folder: Path) -> list[Any]:
    # -P: a release's own `yaml` or `setuptools` must not be imported from the working directory.
    command = [sys.executable, "-P", *_CHECK]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    try:
        return list(json.loads(done.stdout))
    except ValueError:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise WellformError(f"`check` printed no report: {cause}") from None


def _spans(place: str, folder: Path) -> Iterator[tuple[Path, range]]:
    """The file and the lines of a place, if this release has it."""
    file, _, name = place.partition(":")
    if not (path := folder / file).is_file():
        return
    if not name:
        yield path, range(sys.maxsize)
        return
    for found, node in _definitions(ast.parse(path.read_bytes())):
        if found == name:
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            yield path, range(first, (node.end_lineno or first) + 1)


def _definitions(parent: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.stmt]]:
    for node in ast.iter_child_nodes(parent):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield prefix + node.name, node
                yield from _definitions(node, f"{prefix}{node.name}.")
            case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
                yield prefix + name, node
            case ast.stmt() | ast.ExceptHandler():
                yield from _definitions(node, prefix)
