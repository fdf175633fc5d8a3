"""`--fix` and `--diff`: only the fix changes, or nothing does."""

import codecs
import json
import os
import random
import subprocess

import pytest

from check_project import FIXABLE, FIXED, FLAWED, check, check_json, notebook, read, write
from wellform.checking.delivery import delivered
from wellform.checking.job import Job, Mode
from wellform.checking.saving import save
from wellform.core.errors import SourceError
from wellform.core.text import Edit
from wellform.python.checker import PythonChecker
from wellform.python.files.source_file import SourceFile
from wellform.python.semantics.project import Project
from wellform.settings import Settings

FORMS = {
    "bom.py": codecs.BOM_UTF8 + "# é\nimport yaml\nyaml.load(text)\n".encode(),
    "cr.py": b"# coding: latin-1\rimport yaml\ryaml.load('\xe9')\r",
    "crlf.py": b"import yaml\r\n\r\nyaml.load(text)\r\n",
    "feed.py": "import yaml  # \f \u2028 \x85\nyaml.load(text)\n".encode(),
    "latin.py": b"# coding: latin-1\nimport yaml\nyaml.load('\xe9')\n",
    "mixed.py": b"import yaml\r\nx = 1\ny = 2\ryaml.load(text)\r\n",
    'odd "\t\\.py': FIXABLE.encode(),
    "sub dir/é.py": FIXABLE.encode(),
    "unended.py": b"import yaml\r\nyaml.load(text)",
}
FIXED_FORMS = {name: data.replace(b".load", b".safe_load") for name, data in FORMS.items()}


def test_fix_keeps_every_other_byte_and_has_nothing_to_do_the_second_time(tmp_path):
    write(tmp_path, FORMS)
    first = check(tmp_path, ".", "--fix")
    assert (first.status, first.text) == (0, "9 files checked: 9 findings fixed, 0 left.\n")
    assert read(tmp_path, FORMS) == FIXED_FORMS
    inodes = [path.stat().st_ino for path in sorted(tmp_path.rglob("*"))]
    assert check(tmp_path, ".", "--fix").text == "9 files checked: 0 findings.\n"
    assert inodes == [path.stat().st_ino for path in sorted(tmp_path.rglob("*"))]


@pytest.mark.parametrize("tool", [["git", "apply"], ["patch", "-p1", "--binary"]], ids=" ".join)
def test_diff_writes_nothing_and_its_patch_applies(tmp_path, tool):
    cells = json.dumps(notebook(FIXABLE), indent=1)
    write(tmp_path, FORMS | {"n.ipynb": cells})
    (tmp_path / "alias.py").symlink_to("bom.py")
    run = check(tmp_path, str(tmp_path), "--diff", "--fix")
    assert run.status == 1 and "10 findings fixed by this patch" in run.stderr
    assert read(tmp_path, FORMS) == FORMS
    subprocess.run(tool, cwd=tmp_path, input=run.stdout, check=True)
    assert read(tmp_path, FORMS) == FIXED_FORMS
    assert json.loads((tmp_path / "n.ipynb").read_bytes()) == notebook(FIXED)


def test_unsafe_fixes_wait_to_be_asked_for(tmp_path):
    write(tmp_path, {"a.py": f"import requests\n{FIXABLE}requests.get(url)\n{FLAWED}"})
    safe = check_json(tmp_path, ".", "--fix")
    assert safe.status == 1 and safe.pick("code", "line") == [("B113", 4), ("B102", 5)]
    assert [fix and fix["safety"] for (fix,) in safe.pick("fix")] == ["unsafe", None]
    assert check_json(tmp_path, ".", "--fix", "--unsafe-fixes").pick("code") == [("B102",)]
    assert "timeout=" in (tmp_path / "a.py").read_text()


def test_links_and_permissions_survive_and_what_cannot_be_saved_is_left_alone(tmp_path):
    kept = {
        "src/broken.py": f"{FIXABLE}x = = 1\n".encode(),
        "src/locked.py": FIXABLE.encode(),
        # cp932 has two codes for this character, and Python writes the other one.
        "src/twofold.py": b"# coding: cp932\n# \x87\x90\n" + FIXABLE.encode(),
    }
    write(tmp_path, kept | {"real.py": FIXABLE})
    real, link = tmp_path / "real.py", tmp_path / "src/link.py"
    link.symlink_to("../real.py")
    real.chmod(0o750)
    os.utime(real, (0, 0))
    (tmp_path / "src/locked.py").chmod(0o444)
    run = check_json(tmp_path, "src", "--fix")
    assert link.is_symlink() and real.read_text() == FIXED
    assert real.stat().st_mode & 0o777 == 0o750 and real.stat().st_mtime > 0
    assert read(tmp_path, kept) == kept and not list(tmp_path.rglob(".wellform-*"))
    assert run.status == 2
    assert run.pick("code") == [(c,) for f in ("unchecked", *["unfixed"] * 2) for c in ("B506", f)]
    assert "locked.py: could not be fixed: the file is read-only" in run.stderr
    assert "twofold.py: could not be fixed: saving as cp932 would change" in run.stderr


def test_a_file_that_is_edited_meanwhile_keeps_that_edit(tmp_path, monkeypatch):
    path, diagnose = tmp_path / "a.py", PythonChecker.diagnose
    path.write_text(FIXABLE)

    def diagnose_while_someone_saves(*arguments):
        path.write_text("theirs = 1\n")
        return diagnose(*arguments)

    monkeypatch.setattr(PythonChecker, "diagnose", diagnose_while_someone_saves)
    job = Job(path, Settings(), Mode.FIX)
    [outcome] = delivered([job], [job.run(Project())], Mode.FIX)
    assert [each.reason for each in outcome.failures] == [
        "the file changed while it was being checked"
    ]
    assert outcome.repaired == 0
    assert path.read_text() == "theirs = 1\n" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [(Edit(22, 22, "€"), "'€', which iso-8859-1 lacks"), (Edit(0, 0, "\n\n"), "decode|encoding")],
)
def test_a_fix_that_the_encoding_cannot_hold_is_refused(edit, cause):
    with pytest.raises(SourceError, match=cause):
        SourceFile.of(b"# coding: latin-1\nx = '\xe9'\n").edited([edit])


@pytest.mark.parametrize(
    ("source", "result", "status"),
    [
        (FORMS["latin.py"], FIXED_FORMS["latin.py"], 0),
        (FLAWED.encode(), FLAWED.encode(), 1),
        (b"\xff\xfe not Python", b"\xff\xfe not Python", 2),
    ],
)
def test_fixing_stdin_always_gives_the_source_back(tmp_path, source, result, status):
    run = check(tmp_path, "-", "--fix", stdin=source)
    assert (run.stdout, run.status) == (result, status) and "checked" in run.stderr


def test_stdin_takes_the_settings_of_the_file_that_it_stands_for(tmp_path):
    write(tmp_path, {"p/.bandit": "[bandit]\nskips = B102\n", "p/a.py": "on_disk = 1\n"})
    source = (FLAWED + FIXABLE).encode()
    run = check_json(tmp_path, "-", "--stdin-filename=p/a.py", stdin=source)
    assert run.pick("path", "code") == [("p/a.py", "B506")]


def test_random_edits_leave_all_other_bytes_as_they_were(tmp_path):
    rng, path = random.Random(2026), tmp_path / "a.py"
    alphabets = {"utf-8": "é🙂\u2028\x85", "utf-8-sig": "é🙂", "cp1252": "é€", "shift_jis": "表あ"}
    for _ in range(300):
        encoding = rng.choice(list(alphabets))
        letters, codec = f"ab \t\f{alphabets[encoding]}", encoding.removesuffix("-sig")
        ends = rng.sample(["\n", "\r\n", "\r"], rng.randint(1, 3))
        head = f"# coding: {codec}{ends[0]}#"
        # Each piece is one character of the snapshot, apart from the `#` that keeps CR from LF.
        pieces = rng.choices([*letters, *(f"#{end}#" for end in ends)], k=rng.randint(0, 30))
        offsets = [len(f"# coding: {codec}\n#")]
        for piece in pieces:
            offsets.append(offsets[-1] + min(len(piece), 3))
        cuts = sorted(rng.sample(range(len(offsets)), min(len(offsets) // 2, 3) * 2))
        edits, expected = [], list(pieces)
        for start, end in reversed(list(zip(cuts[::2], cuts[1::2], strict=True))):
            end = rng.choice([start, end])
            text = "".join(rng.choices([*letters, "#\n#"], k=rng.randint(0, 3)))
            own_end = next((p[1:-1] for p in pieces[start:] if len(p) > 1), ends[0])
            edits.insert(0, Edit(offsets[start], offsets[end], text))
            expected[start:end] = [text.replace("\n", own_end)]
        path.write_bytes((head + "".join(pieces)).encode(encoding))
        file = SourceFile.read(path)
        save(path, file.data, file.edited(edits).data)
        assert path.read_bytes() == (head + "".join(expected)).encode(encoding)
