"""What Git ignores."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from pathspec import GitIgnoreSpec


@dataclass(frozen=True)
class _IgnoreRule:
    regex: re.Pattern[str]
    ignores: bool
    folders_only: bool
    path: str = ""
    """The path from the folder that sets the rule to the one being read."""

    def covers(self, name: str, is_folder: bool) -> bool:
        match = self.regex.search(self.path + name)
        # A group marks a match on a folder above, which Git has judged on the way down.
        return bool(match and not match.lastgroup and (is_folder or not self.folders_only))


@dataclass(frozen=True)
class Ignores:
    """The rules that hold in one folder, strongest first."""

    rules: tuple[_IgnoreRule, ...] = ()

    @classmethod
    def above(cls, folder: Path) -> Self:
        """Collect the rules above `folder`. If they ignore it, drop them: it was asked for."""
        folder, here = folder.resolve(), Path.cwd()
        roots = (parent for parent in (folder, *folder.parents) if (parent / ".git").exists())
        step = next(roots, here if folder.is_relative_to(here) else folder)
        ignores = cls()
        for name in folder.relative_to(step).parts:
            ignores = ignores.with_own(step)
            ignores = cls() if ignores.match(name, is_folder=True) else ignores.inside(name)
            step /= name
        return ignores

    def with_own(self, folder: Path) -> Self:
        """Add the rules that `folder` sets. A repository's root inherits none."""
        is_root = (folder / ".git").exists()
        weaker = _read(folder / ".git/info/exclude") if is_root else self.rules
        return type(self)((*_read(folder / ".gitignore"), *weaker))

    def inside(self, name: str) -> Self:
        return type(self)(tuple(replace(rule, path=f"{rule.path}{name}/") for rule in self.rules))

    def match(self, name: str, *, is_folder: bool) -> bool:
        return next((rule.ignores for rule in self.rules if rule.covers(name, is_folder)), False)


def _read(file: Path) -> Iterator[_IgnoreRule]:
    text = file.read_text("utf-8-sig", "surrogateescape") if file.is_file() else ""
    for line in reversed(text.split("\n")):
        bare = re.sub(r"/ *\Z", "", line)
        with suppress(ValueError, re.error):  # to Git a malformed pattern matches nothing
            for pattern in GitIgnoreSpec.from_lines([bare]).patterns:
                if pattern.regex:
                    yield _IgnoreRule(pattern.regex, bool(pattern.include), bare != line)
