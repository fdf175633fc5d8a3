"""Which of the project's files an import names."""

from pathlib import Path

from wellform.core.roots import project_root
from wellform.python.files.file_tree import FileTree
from wellform.python.semantics.namespace import Import


class ImportResolver:
    """Remembers what it has seen on disk, so each question to the project takes a new one."""

    def __init__(self, files: FileTree) -> None:
        self._files = files
        self._search_paths: dict[Path, list[Path]] = {}
        self._found: dict[tuple[Path, str], Path | None] = {}

    def module(self, importer: Path, module: str) -> Path | None:
        """None for a namespace package, which has no file, and for a module from elsewhere."""
        dotted = module.lstrip(".")
        if level := len(module) - len(dotted):
            folders = list(importer.parents[level - 1 : level])
        else:
            folders = self._search_path(importer)
        return next(filter(None, (self._within(folder, dotted) for folder in folders)), None)

    def submodule(self, importer: Path, of: Import) -> Path | None:
        """The file that `from package import member` loads if the package lacks that name."""
        if of.member in ("", "*"):
            return None
        return self.module(importer, of.module + "." * (not of.module.endswith(".")) + of.member)

    def _search_path(self, importer: Path) -> list[Path]:
        """The folders from the file's own up to its project's root, less packages, and `src`."""
        if importer.parent not in self._search_paths:
            top = project_root(importer) or self._files.root(importer) or importer.parent
            below = importer.parents[: importer.parents.index(top)]
            loose = [each for each in below if not self._within(each, "")]
            self._search_paths[importer.parent] = [*loose, top, top / "src"]
        return self._search_paths[importer.parent]

    def _within(self, folder: Path, dotted: str) -> Path | None:
        if (folder, dotted) not in self._found:
            stem = folder.joinpath(*dotted.split("."))
            paths = [stem / "__init__.py", *[Path(f"{stem}.py")] * bool(dotted)]
            self._found[folder, dotted] = next(filter(self._files.is_file, paths), None)
        return self._found[folder, dotted]
