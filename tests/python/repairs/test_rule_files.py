import io
import os
import stat
import sys
import tarfile
import tempfile
from pathlib import Path

import psutil
import pytest

from repairing import before_and_after, check, declines, fixed, offers, run, source
from wellform.core.fixes import Safety

pytestmark = pytest.mark.skipif(os.name != "posix", reason="checks POSIX permissions")


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def archive(path, member):
    with tarfile.open(path, "w") as file:
        file.addfile(tarfile.TarInfo(member), io.BytesIO())
    return path


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_an_archive_is_extracted_and_cannot_leave_its_folder(tmp_path):
    before, after = before_and_after("""
        import tarfile
        def unpack(path, folder):
            with tarfile.open(path) as file:
                file.extractall(folder)
    """)
    after.unpack(archive(tmp_path / "good.tar", "a/b"), tmp_path / "out")
    assert Path(tmp_path, "out/a/b").exists()
    bad = archive(tmp_path / "bad.tar", "../escaped")
    with pytest.raises(tarfile.OutsideDestinationError):
        after.unpack(bad, tmp_path / "out")
    assert not Path(tmp_path, "escaped").exists()
    if sys.version_info < (3, 14):  # from then on, the filter is the default
        before.unpack(bad, tmp_path / "out")
        assert Path(tmp_path, "escaped").exists()


@pytest.mark.parametrize(
    "body",
    [
        'p = mktemp(".txt")\n with open(p, "w") as f: f.write("data")\n return p',
        'import pathlib\n p = mktemp(".txt")\n pathlib.Path(p).write_text("data")\n return p',
        'with open(mktemp(".txt"), "w") as f: f.write("data")\n return f.name',
    ],
)
def test_a_temporary_file_cannot_be_taken_first(tmp_path, monkeypatch, body):
    before, after = before_and_after(f"from tempfile import mktemp\ndef save():\n {body}")
    descriptors = psutil.Process().num_fds()
    path = after.save()
    assert isinstance(path, str)
    assert path.endswith(".txt")
    assert (Path(path).read_text(), mode(path)) == ("data", 0o600)
    assert psutil.Process().num_fds() == descriptors

    monkeypatch.setattr(tempfile, "_get_candidate_names", lambda: iter(["taken", "free"]))
    monkeypatch.setattr(tempfile, "_exists", lambda path: False)  # the link comes just after
    Path(tmp_path, "tmptaken.txt").symlink_to(tmp_path / "victim")
    after.save()
    assert not Path(tmp_path, "victim").exists()
    before.save()
    assert Path(tmp_path, "victim").exists()


def test_a_scratch_file_moves_out_of_reach(tmp_path):
    before = source("""
        def save():
            path = "/tmp/scratch.txt"
            with open(path, "w") as file:
                file.write("data")
            return path
    """)
    after = fixed(before)
    Path(tmp_path, "scratch.txt").symlink_to(tmp_path / "victim")
    path = Path(run(after).save())
    assert (path.name, path.read_text(), mode(path.parent)) == ("scratch.txt", "data", 0o700)
    assert not Path(tmp_path, "victim").exists()
    run(before.replace("/tmp", str(tmp_path))).save()
    assert Path(tmp_path, "victim").exists()


@pytest.mark.parametrize(("old", "new"), [(0o777, 0o700), (0o775, 0o700), (0o666, 0o644)])
def test_only_the_owner_keeps_the_dangerous_rights(tmp_path, old, new):
    before, after = before_and_after(f"import os\ndef share(p):\n os.chmod(p, {old:#o})")
    (path := tmp_path / "file").touch()
    before.share(path)
    assert mode(path) == old
    after.share(path)
    assert mode(path) == new


def test_mktemp_is_safe_while_the_path_stays_here():
    check(
        """
        + import os
          import tempfile
          def save(fd):
        -     p = tempfile.mktemp()  # scratch
        +     fd_2, p = tempfile.mkstemp()  # scratch
        +     os.close(fd_2)
              open(p, "w").close()
        """,
        Safety.SAFE,
    )


def test_tempfile_needs_no_folder():
    check("""
          import tempfile
        - tempfile.mkdtemp(prefix="a", dir="/tmp")
        + tempfile.mkdtemp(prefix="a")
    """)


def test_a_value_cannot_replace_the_private_folder():
    check("""
          import tempfile
        - path = "/tmp/" + name
        + path = f"{tempfile.mkdtemp()}/{name}"
          open(path, "wb")
    """)


def test_a_joined_path_moves_too():
    check("""
          import os, tempfile
        - path = os.path.join("/tmp", name)
        + path = os.path.join(tempfile.mkdtemp(), name)
          open(path, "wb")
    """)


def test_a_path_that_nothing_keeps_moves_only_by_choice():
    assert [fix.safety for fix in offers('open("/tmp/out.txt", "w")')] == [Safety.MANUAL]


@pytest.mark.parametrize(
    "program",
    [
        "import os, tempfile\np = tempfile.mktemp()\nos.mkdir(p)",
        "import os, tempfile\np = tempfile.mktemp()\nos.symlink(a, p)",
        "import tempfile\np = tempfile.mktemp()\nopen(p, 'x')",
        "import tempfile\np = tempfile.mktemp()\nif a: open(p, 'w')",
        "import tempfile\ndef f():\n return tempfile.mktemp()",
        "import tarfile, zipfile\nzipfile.ZipFile(p).extractall()",
        "import tarfile, zipfile\ndef f(archive):\n archive.extractall()",
        "import tarfile\ntarfile.open(p).extractall(filter='tar')",
        "import tarfile\ntarfile.open(p).extractall(**options)",
        "p = '/tmp/input'\nopen(p)",
        "p = '/tmp/app.log'\nopen(p, 'a')",
        "p = '/tmp/a/b'\nopen(p, 'w')",
        "p = '/tmp/a'\nopen(p, 'w')\nsend('cat /tmp/a')",
        "unpack('/tmp/')",
        "import os\np = os.path.join('/tmp', a)\nopen(p)",
        "import os\np = os.path.join('/tmp', a, b)\nopen(p, 'w')",
        "import os\nos.chmod(p, 0o1777)",
        "import os\nos.chmod(p, 511)",
        "remote.chmod(p, 0o777)",
    ],
)
def test_declines(program):
    declines(program)
