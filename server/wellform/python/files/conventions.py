"""What a file's name and place say about it."""

import re
from pathlib import Path

from wellform.core.roots import within_project

_TEST_FILE = re.compile(r"test_.*|.*_test|tests?|conftest")


def is_test_file(path: Path | None) -> bool:
    if path is None:
        return False
    folders = within_project(path).parent.parts
    return bool(_TEST_FILE.fullmatch(path.stem)) or not {"test", "tests"}.isdisjoint(folders)
