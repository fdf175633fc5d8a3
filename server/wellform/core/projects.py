"""Where a file stands in its project."""

from pathlib import Path

_MARKS = ("pyproject.toml", ".git")


def within_project(path: Path) -> Path:
    """From the nearest folder that has a pyproject.toml or a .git, or else from the top."""
    path = path.absolute()
    roots = (folder for folder in path.parents if any((folder / mark).exists() for mark in _MARKS))
    return path.relative_to(next(roots, path.anchor))
