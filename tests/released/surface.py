"""What release 0.1.0 made public, as recorded from it. Add to the data here; never take away."""

import json
from pathlib import Path

HERE = Path(__file__).parent
SURFACE = json.loads((HERE / "surface.json").read_text())


def assert_kept(part, found):
    missing = sorted(set(SURFACE[part]) - set(found))
    assert not missing, f"gone from `{part}`: {missing}"


def keys(value, path=""):
    """The path of every key in a JSON value, such as `ranked[].findings[].code`."""
    if isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield (inner := f"{path}.{key}".lstrip("."))
            yield from keys(item, inner)
