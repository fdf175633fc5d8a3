"""The typing benchmark's parts: pinned releases, the passages cut from them, and the typist."""

from dataclasses import replace
from hashlib import sha256
from zipfile import ZipFile

import pytest

from editor import SMALL_MODEL
from wellform.core.errors import WellformError
from wellform.core.text import Snapshot
from wellform.evaluation import passages, recording, typist
from wellform.evaluation.releases import Release
from wellform.lsp.client import Client

HEAD = 'def {name}(rows):\n    """Add up the rows."""\n    '
BODY = """{name}_total = 0
    for row in rows:
        if row is not None:
            {name}_total += len(row)
    print("the total is", {name}_total)
    return {name}_total"""


def module(*names):
    return "\n\n".join(f"{HEAD}{BODY}\n".format(name=name) for name in names)


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Puts a wheel in an empty cache, where it is found without a download."""
    monkeypatch.setenv("WELLFORM_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    folder = tmp_path / "cache" / "releases"
    folder.mkdir(parents=True)

    def release(name, files):
        path = folder / f"{name}-1.0-py3-none-any.whl"
        with ZipFile(path, "w") as wheel:
            for file, text in files.items():
                wheel.writestr(file, text)
        return Release(name, "1.0", sha256(path.read_bytes()).hexdigest()[:32])

    return release


def test_the_same_passages_are_chosen_and_are_cut_from_disk(release, tmp_path):
    files = {
        "one/a.py": module("alpha", "beta", "gamma"),
        "one/b.py": module("delta", "epsilon"),
        "one/c.py": module("zeta"),
        "one/short.py": "def short():\n    return 1\n",
    }
    others = {"two/a.py": module("eta", "theta"), "two/notes.txt": "Not Python."}
    projects = tmp_path / "projects"
    chosen = passages.cut_out([release("one", files), release("two", others)], projects, 3)

    assert [(p.snapshot.path.relative_to(projects).as_posix(), p.text) for p in chosen] == [
        ("one/one/a.py", BODY.format(name="beta")),
        ("one/one/b.py", BODY.format(name="epsilon")),
        ("two/two/a.py", BODY.format(name="theta")),
    ]
    originals = files | others
    for project in ("one", "two"):
        assert (projects / project / "pyproject.toml").exists()
    assert not (projects / "two/two/notes.txt").exists()
    for passage in chosen:
        path = passage.snapshot.path
        saved, original = path.read_text(), originals[f"{path.parent.name}/{path.name}"]
        assert saved == passage.snapshot.text
        assert passage.text not in saved
        assert saved[: passage.start] + passage.text + saved[passage.start :] == original


def test_a_wheel_with_the_wrong_checksum_is_refused(release, tmp_path):
    wrong = replace(release("one", {"one/a.py": module("alpha")}), digest="0" * 32)
    with pytest.raises(WellformError, match="is not the pinned release"):
        wrong.unpack(tmp_path / "project")
    assert not (tmp_path / "project").exists()


def test_a_line_break_and_its_indentation_are_one_key():
    assert passages.keys("a:\n\n    b c") == ["a", ":", "\n\n    ", "b", " ", "c"]


@pytest.mark.usefixtures("small_model")
async def test_the_typists_keys_add_up_to_the_passage(monkeypatch):
    monkeypatch.setattr(typist, "_SECONDS_A_KEY", (0, 0))
    monkeypatch.setattr(typist, "_SECONDS_AT_A_LINE", (0, 0))
    head, text = "def add(first, second):\n    ", "total = first + second\n    return total"
    passage = passages.Passage(Snapshot(head + "\n"), len(head), text)
    client = Client(lambda step, share: None)
    async with client.serving({"model": SMALL_MODEL, "threads": 1, "generator": "lm"}):
        for delay in (typist.EAGER, typist.HESITANT):
            strokes = await typist.retype(client, passage, delay, seed=0)
            assert sum(stroke.taken or 1 for stroke in strokes) == len(passages.keys(text))
            assert any(stroke.taken for stroke in strokes)
            assert strokes[0].kind == "cold"
            for stroke in strokes:
                assert stroke.snapshot.text == (head + text)[: stroke.cursor] + "\n"


def test_the_lines_of_a_passage_add_up_to_it():
    assert passages.lines("a:\n\n    b c\nd") == ["a:\n\n    ", "b c\n", "d"]


async def test_a_recording_server_notes_what_its_model_read_and_wrote(tmp_path, small_model):
    text, journal = "import os\n\ncwd = os.getc", tmp_path / "journal"
    client = Client(lambda step, share: None, recording.command(journal))
    async with client.serving({"model": SMALL_MODEL, "generator": "lm", "automatic": False}):
        best, *_ = await client.complete(client.open(text), len(text))
    writing, decode = recording.take(journal)[0], small_model.vocabulary.decode
    assert decode(writing.prompt) + writing.typed == writing.before == text
    assert decode(writing.tokens).startswith(writing.typed + best.edit.text)
    assert recording.take(journal) == []
