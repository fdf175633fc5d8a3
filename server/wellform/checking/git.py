"""Reads history with the plumbing of Git, which runs no hook or filter and writes nothing."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, Self

from wellform.core.errors import ToolError, WellformError

_LINK, _SUBMODULE = "120000", "160000"
_OBJECT = re.compile(r"[0-9a-f]{40,64}")
_BLOBS_AT_ONCE = 500
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}
_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
"""These hold in a hook's own folder, and would mislead Git in any other."""
_SHALLOW = (
    "This clone is shallow: run `git fetch --unshallow`, "
    "or set `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab"
)


class TreeEntry(NamedTuple):
    name: str
    """Its path from the root, with `/`."""
    mode: str
    object_id: str

    @property
    def is_link(self) -> bool:
        return self.mode == _LINK

    @property
    def is_submodule(self) -> bool:
        """Its `object_id` is then a commit of another repository."""
        return self.mode == _SUBMODULE


@dataclass(frozen=True)
class Repository:
    root: Path
    """The real path of the folder that has `.git`."""

    @classmethod
    def around(cls, path: Path) -> Self:
        """The nearest one that holds a file or a folder."""
        inside = path / "-" if os.path.isdir(path) else path  # noqa: PTH112
        folder = Path(os.path.realpath(inside.parent))
        for each in (folder, *folder.parents):
            if os.path.lexists(each / ".git"):
                return cls(each)
        raise WellformError(f"{folder} is in no Git repository")

    def merge_base(self, revision: str) -> str:
        """The last commit that `HEAD` and the revision have in common."""
        is_shallow = self._output("rev-parse", "--is-shallow-repository").strip() == b"true"
        if (commit := self._commit(revision)) is None:
            advice = (
                _SHALLOW if is_shallow else "It may need fetching, or a name such as origin/main"
            )
            raise WellformError(f"Git knows no commit {revision!r}. {advice}")
        if (head := self._commit("HEAD")) is None:
            raise WellformError("the current branch has no commit yet")
        if base := self._object_id("merge-base", head, commit):
            return base
        cause = _SHALLOW if is_shallow else "Their histories are unrelated"
        raise WellformError(f"HEAD and {revision!r} have no merge base here. {cause}")

    def tree(self, commit: str) -> Iterator[TreeEntry]:
        for line in self._output("ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
            description, _, name = os.fsdecode(line).partition("\t")
            mode, _, object_id = description.split()
            yield TreeEntry(name, mode, object_id)

    def contents(self, entries: Sequence[TreeEntry]) -> Iterator[bytes]:
        """As they were committed. That of a link is its target."""
        for start in range(0, len(entries), _BLOBS_AT_ONCE):
            batch = entries[start : start + _BLOBS_AT_ONCE]
            wanted = "".join(f"{each.object_id}\n" for each in batch).encode()
            answers = BytesIO(self._run("cat-file", "--batch", stdin=wanted).stdout)
            for entry in batch:
                match answers.readline().split():
                    case [_, b"blob", size]:
                        yield answers.read(int(size) + 1)[:-1]
                    case _:
                        raise WellformError(
                            f"this clone lacks the old content of {entry.name}, "
                            "as one that was made with `--filter` may"
                        )

    def _commit(self, revision: str) -> str | None:
        if revision.startswith("-"):  # no revision does, and Git would take it for an option
            return None
        named = self._object_id("rev-parse", "--verify", "--quiet", revision)
        return named and self._object_id("rev-parse", "--verify", "--quiet", f"{named}^{{commit}}")

    def _object_id(self, *arguments: str) -> str | None:
        answer = self._run(*arguments).stdout.decode(errors="replace").strip()
        return answer if _OBJECT.fullmatch(answer) else None

    def _output(self, *arguments: str) -> bytes:
        done = self._run(*arguments)
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").split())
            raise WellformError(f"Git cannot read {self.root}: {cause}")
        return done.stdout

    def _run(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        inherited = {
            name: value for name, value in os.environ.items() if name not in _SET_FOR_HOOKS
        }
        return subprocess.run(
            [_git(), "-c", "core.fsmonitor=", *arguments],
            cwd=self.root,
            env=inherited | _OFFLINE | {"GIT_CEILING_DIRECTORIES": str(self.root.parent)},
            input=stdin,
            capture_output=True,
            check=False,
        )


def _git() -> str:
    """Windows would look in the working folder first, which is the checkout."""
    name = "git.exe" if os.name == "nt" else "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if found := shutil.which(str(Path(folder, name))):
            return found
    raise ToolError("there is no `git` on PATH")
