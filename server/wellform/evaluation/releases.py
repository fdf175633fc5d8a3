"""Pinned releases of other people's projects, to measure on. They are read, never installed or run.

Those that the typist writes again were published after the default model was trained.
"""

import subprocess
import sys
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

from wellform.core.cache_folder import cache_folder
from wellform.core.errors import WellformError


@dataclass(frozen=True)
class Release:
    name: str
    version: str
    digest: str
    """The start of the wheel's SHA-256."""

    def unpack(self, folder: Path) -> None:
        """Write its Python files to `folder`, and mark that as a project's root."""
        with ZipFile(self._wheel()) as wheel:
            wheel.extractall(folder, [name for name in wheel.namelist() if name.endswith(".py")])
        (folder / "pyproject.toml").touch()

    def _wheel(self) -> Path:
        wheel = cache_folder() / "releases" / f"{self.name}-{self.version}-py3-none-any.whl"
        if not wheel.exists():
            options = ["--no-deps", "--only-binary=:all:", f"--dest={wheel.parent}"]
            pip = [sys.executable, "-m", "pip", "download", f"{self.name}=={self.version}"]
            done = subprocess.run(pip + options, capture_output=True, text=True)
            if done.returncode:
                cause = done.stderr.strip().rpartition("\n")[2]
                raise WellformError(f"pip could not download {wheel.name}: {cause}")
        if not sha256(wheel.read_bytes()).hexdigest().startswith(self.digest):
            raise WellformError(f"{wheel} is not the pinned release; delete it and try again")
        return wheel


TUNING = (
    Release("django_tasks", "0.9.0", "fddc344934a605d9eafa08ac8ba32c0c"),
    Release("fastmcp", "2.12.4", "56188fbbc1a9df58c537063f25958c57"),
    Release("markitdown", "0.1.3", "08d9a25770979d78f60dcc0afcb868de"),
)
REPORTING = (
    Release("crawl4ai", "0.7.4", "d845b062a989cf43338d30cc8efdcd27"),
    Release("docling_serve", "1.6.0", "1d3e1337997588a640ebb290865f6ddb"),
    Release("gitingest", "0.3.1", "8143a5e6a7140ede9f680e13d3931ac0"),
    Release("openai_agents", "0.3.3", "aa2c74e010b923c09f166e63a51fae8c"),
)
"""No setting or weight may be chosen by its results on these."""
WEB_APPLICATION = Release("django_helpdesk", "1.7.0", "7a8db49a5cecfc763f81ed107d6cef5b")
