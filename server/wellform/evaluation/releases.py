"""Pinned releases of other people's projects, to measure on. They are read, never installed or run.

Those that the typist writes again were published after the default model was trained.
"""

import re
import subprocess
import sys
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

from wellform.core.cache_folder import cache_folder
from wellform.core.errors import WellformError

_SOURCE = re.compile(r"\.(py|html?|jinja2?|j2)$|(^|/)templates/.*[^/]$")


@dataclass(frozen=True)
class Release:
    name: str
    version: str
    digest: str
    """The start of the wheel's SHA-256."""

    def unpack(self, folder: Path) -> None:
        """Write its Python files and templates to `folder`, and mark that as a project's root."""
        with ZipFile(self._wheel()) as wheel:
            wheel.extractall(folder, [each for each in wheel.namelist() if _SOURCE.search(each)])
        (folder / "pyproject.toml").touch()

    def _wheel(self) -> Path:
        folder, pin = cache_folder() / "releases", f"{self.name}=={self.version}"
        if not self._downloaded(folder):
            # To download a source distribution, pip would run its `setup.py`.
            options = ["--only-binary=:all:", "--platform=any", "--ignore-requires-python"]
            pip = [sys.executable, "-m", "pip", "download", pin, "--no-deps", f"--dest={folder}"]
            done = subprocess.run(pip + options, capture_output=True, text=True)
            if done.returncode:
                cause = done.stderr.strip().rpartition("\n")[2]
                raise WellformError(f"pip could not download {pin}: {cause}")
        for wheel in self._downloaded(folder):
            if sha256(wheel.read_bytes()).hexdigest().startswith(self.digest):
                return wheel
        raise WellformError(f"{pin} in {folder} is not the pinned release; delete it and try again")

    def _downloaded(self, folder: Path) -> list[Path]:
        name, wheels = _normalized(self.name), folder.glob(f"*-{self.version}-*.whl")
        return [each for each in wheels if _normalized(each.name.split("-")[0]) == name]


def _normalized(name: str) -> str:
    """The one spelling of a package's name, by PEP 503."""
    return re.sub(r"[-_.]+", "-", name).lower()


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
