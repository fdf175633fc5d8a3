"""Where a file stands in its project."""

from pathlib import Path

MARKS = ("pyproject.toml", ".git")


def project_root(path: Path) -> Path | None:
    """The nearest folder above `path` that has a pyproject.toml or a .git."""
    folders = path.absolute().parents
    return next((f for f in folders if any((f / mark).exists() for mark in MARKS)), None)


def within_project(path: Path) -> Path:
    """From its project's root, or else from the top."""
    path = path.absolute()
    return path.relative_to(project_root(path) or path.anchor)


def within_repository(path: Path) -> Path | None:
    """From the root of its Git repository, as code hosts name it; None if it is in none."""
    path = path.absolute()
    return next((path.relative_to(f) for f in path.parents if (f / ".git").exists()), None)
