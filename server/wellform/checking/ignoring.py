"""What Git ignores."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pathspec import GitIgnoreSpec


@dataclass(frozen=True)
class Ignores:
    """The patterns that hold in one folder."""

    specs: tuple[tuple[str, GitIgnoreSpec], ...] = ()
    """Strongest first, each with the way from its own folder to this one."""

    @classmethod
    def above(cls, folder: Path) -> Self:
        """From the repository's root down. They lapse if they ignore `folder`: it was asked for."""
        folder, here = folder.resolve(), Path.cwd()
        roots = (parent for parent in (folder, *folder.parents) if (parent / ".git").exists())
        step = next(roots, here if folder.is_relative_to(here) else folder)
        ignores = cls()
        for name in folder.relative_to(step).parts:
            ignores = ignores.with_own(step)
            ignores = cls() if ignores.match(f"{name}/") else ignores.inside(name)
            step /= name
        return ignores

    def with_own(self, folder: Path) -> Self:
        """With the patterns that `folder` sets. A repository inherits none."""
        own = _read(folder / ".gitignore")
        if (folder / ".git").exists():
            return type(self)(own + _read(folder / ".git/info/exclude"))
        return type(self)(own + self.specs)

    def inside(self, name: str) -> Self:
        return type(self)(tuple((f"{way}{name}/", spec) for way, spec in self.specs))

    def match(self, name: str) -> bool:
        """A folder's name ends in a slash."""
        verdicts = (spec.check_file(way + name).include for way, spec in self.specs)
        return next((verdict for verdict in verdicts if verdict is not None), False)


def _read(file: Path) -> tuple[tuple[str, GitIgnoreSpec], ...]:
    if not file.is_file():
        return ()
    lines = file.read_text("utf-8-sig", "surrogateescape").split("\n")
    return (("", GitIgnoreSpec.from_lines(_valid(lines))),)


def _valid(patterns: list[str]) -> Iterator[str]:
    """To Git a malformed pattern matches nothing."""
    for pattern in patterns:
        with suppress(ValueError):
            GitIgnoreSpec.from_lines([pattern])
            yield pattern
