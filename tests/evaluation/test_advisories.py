"""`wellform eval advisories`, on releases that are made up here."""

import json
from collections import Counter
from dataclasses import replace
from hashlib import sha256
from zipfile import ZipFile

import pytest

from wellform.cli.main import main
from wellform.core.errors import WellformError
from wellform.evaluation import advisories
from wellform.evaluation.advisories import Advisory, Verdict
from wellform.evaluation.releases import Release

VIEWS = """\
from flask import request
from shop.disk import Disk

def download():
    return Disk().read(request.args["name"])
"""
DISK = """\
import os

class Disk:
    def read(self, name):
        return open("/srv/" + {})

    @staticmethod
    def size():
        return 0
"""
NO_RELEASE = Release("shop", "1", "")
ADVISORY = Advisory(
    "A-1", "tuning", 23, "library", NO_RELEASE, NO_RELEASE, ("disk.py:Disk.size", "a.html")
)


@pytest.fixture
def pin(tmp_path, monkeypatch):
    """Puts a wheel in an empty cache, and gives its version and digest."""
    monkeypatch.setenv("WELLFORM_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    (tmp_path / "releases").mkdir()

    def pin(version, files):
        path = tmp_path / "releases" / f"My_Shop-{version}-py2.py3-none-any.whl"
        with ZipFile(path, "w") as wheel:
            for name, text in files.items():
                wheel.writestr(name, text)
        return f"{version} {sha256(path.read_bytes()).hexdigest()[:32]}"

    return pin


def test_a_weakness_is_named_then_quiet_and_a_second_run_checks_nothing(pin, tmp_path, capsys):
    # If `check` imported this file in the place of the real module, it would print no report.
    files = {"shop/__init__.py": "", "shop/views.py": VIEWS, "argparse.py": "raise SystemExit"}
    old = pin("1.0", files | {"shop/disk.py": DISK.format("name")})
    new = pin("1.1", files | {"shop/disk.py": DISK.format("os.path.basename(name)")})
    listed, output = tmp_path / "advisories.txt", tmp_path / "output"
    listed.write_text(f"A-1 tuning 22 application my-shop {old} {new} shop/disk.py:Disk.read\n")
    command = ["eval", "advisories", str(listed), f"--output={output}"]

    assert main(command) == 0
    printed = capsys.readouterr().out
    assert "| 1 | 1 | 100.0% | 1 | 100.0% | 0 |" in printed
    results = json.loads((output / "results.json").read_text())["prompts"]
    assert results["Default settings"] == {"A-1": ["named", "quiet"]}

    for wheel in (tmp_path / "releases").iterdir():
        wheel.unlink()
    assert main(command) == 0
    assert capsys.readouterr().out == printed


def test_a_release_is_unpacked_with_its_templates(pin, tmp_path):
    kept = {"shop/a.py", "shop/page.html", "shop/templates/mail.txt"}
    pinned = pin("1.0", dict.fromkeys({*kept, "shop/static/a.js", "shop/a.so"}, ""))
    Release("my.shop", *pinned.split()).unpack(folder := tmp_path / "project")
    assert {each.relative_to(folder).as_posix() for each in folder.glob("shop/**/*.*")} == kept


def finding(cwe, *places):
    at, *trace = ({"path": path, "line": line} for path, line in places)
    return at | {"cwe": [cwe], "trace": trace}


@pytest.mark.parametrize(
    ("item", "verdict"),
    [
        (finding(22, ("disk.py", 7)), Verdict.NAMED),
        (finding(22, ("views.py", 1), ("disk.py", 9)), Verdict.NAMED),
        (finding(22, ("views.py", 1), ("a.html", 40)), Verdict.NAMED),
        (finding(22, ("disk.py", 5), ("views.py", 9)), Verdict.QUIET),
        (finding(89, ("disk.py", 9)), Verdict.QUIET),
        ({"path": "disk.py", "line": None}, Verdict.UNCHECKED),
        ({"path": "views.py", "line": None}, Verdict.QUIET),
    ],
)
def test_only_the_right_weakness_at_the_right_place_counts(item, verdict, tmp_path):
    (tmp_path / "disk.py").write_text(DISK.format("name"))
    (tmp_path / "a.html").touch()
    assert ADVISORY.judge([item], tmp_path) == verdict


def test_a_mistyped_place_is_an_error_and_no_miss(pin):
    release = Release("my-shop", *pin("1.0", {"disk.py": DISK.format("name")}).split())
    mistyped = replace(ADVISORY, vulnerable=release, places=("disk.py:size",))
    with pytest.raises(WellformError, match="has none of its places"):
        mistyped.verdict(release, public=False)


def test_a_broken_line_is_named(tmp_path, capsys):
    (listed := tmp_path / "advisories.txt").write_text("# A comment\n\nA-1 22 library\n")
    assert main(["eval", "advisories", str(listed)]) == 2
    assert "advisories.txt:3 is not an advisory" in capsys.readouterr().err


def test_the_published_list_keeps_its_rule():
    listed = advisories.read(advisories.PUBLISHED)
    assert len({each.id for each in listed}) == len(listed)
    assert max(Counter(each.vulnerable.name for each in listed).values()) <= 2
    assert {each.kind for each in listed} == {"application", "library", "agent"}
    assert all(each.places and len(each.fixed.digest) == 32 for each in listed)
    assert min(sum(each.half == half for each in listed) for half in advisories.HALVES) >= 30
    halves = ({e.vulnerable.name for e in listed if e.half == half} for half in advisories.HALVES)
    assert not set.intersection(*halves)
