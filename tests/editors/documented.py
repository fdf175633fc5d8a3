"""Editors as the docs set them up, and a sample for each thing that they must do."""

import os
import re
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).parents[2]

NEEDS_IMPORT = (
    'def get_cwd():\n    """Print a folder and return os.getcwd()."""\n    print("📂"); return\n'
)
IMPORTED = r'(?s)\Aimport os\n.*\n    print\("📂"\); return os\.getcwd\(\)'

SURE_START = """def weigh(fruit): ...


a = round(weigh("plum"))
b = round(weigh("kiwi"))
c = round(weigh("date"))
d = round(weigh("lime"))
e =
"""
"""The next call is plain to see, but its argument is not."""

UNSAFE_YAML = 'import yaml\n\nprint("🔑", yaml.load(input()), "🔒")\n'
SAFE_YAML = 'import yaml\n\nprint("🔑", yaml.safe_load(input()), "🔒")\n'

TO_RENAME = """def mean(values):
    total = sum(values)
    print("📏", total)
    return total / len(values)
"""
RENAMED = TO_RENAME.replace("total", "amount")

_HUNG_SECONDS = 180


def configuration(page: str, language: str) -> str:
    """Every block of `language` on a page of the docs."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    return "\n".join(re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text))


def environment(home: Path) -> dict[str, str]:
    """The editors and the server on PATH, with none of the user's own configuration."""
    editors = os.environ.get("WELLFORM_EDITORS")
    assert editors, "WELLFORM_EDITORS is not set: run `make test-editors`"
    return {
        **os.environ,
        "LC_ALL": "C.UTF-8",
        "PATH": os.pathsep.join([str(ROOT / ".venv/bin"), f"{editors}/bin", os.environ["PATH"]]),
        "XDG_CONFIG_HOME": str(home),
        "XDG_STATE_HOME": str(home),
    }


def wait_for(pattern: str, observe: Callable[[], str]) -> None:
    deadline = time.monotonic() + _HUNG_SECONDS
    while not re.search(pattern, seen := observe()):
        assert time.monotonic() < deadline, f"{pattern!r} never appeared in:\n{seen}"
        time.sleep(0.2)
