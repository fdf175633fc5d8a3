"""Repairs for paths. Each program is run before and after, on files that the test makes."""

import io
import tarfile
import zipfile

import pytest

from repairing import before_and_after, check, declines, fixed, offers, run
from web_apps import application, repaired
from wellform.core.fixes import Safety
from wellform.core.text import apply_edits

START = """
    import os
    from pathlib import Path

    FOLDER = os.getenv("FOLDER")
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    (tmp_path / "public/inner").mkdir(parents=True)
    for name in ("public/a.txt", "public/inner/a.txt", "secret.txt", "public-not/secret.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("secret" if "secret" in name else "a")
    monkeypatch.setenv("FOLDER", str(tmp_path / "public"))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("framework", "body"),
    [
        ("flask", "return send_file(os.path.join(FOLDER, name))"),
        ("flask", 'return send_file(FOLDER + os.sep + name, mimetype="text/plain")'),
        ("flask", "return send_file(Path(FOLDER) / name)"),
        ("flask", 'return open("public/%s" % name).read()'),
        ("flask", 'return open(os.path.join(os.getcwd(), "public", name)).read()'),
        ("flask", 'return open(os.path.join(os.getcwd(), "public/" + name)).read()'),
        ("flask", 'return open("/".join([FOLDER, name])).read()'),
        ("flask", "path = Path(FOLDER)\npath = path / name\nreturn path.read_text()"),
        (
            "flask",
            'if os.path.isfile(f"{FOLDER}/{name}"):\n    return open(f"{FOLDER}/{name}").read()',
        ),
        (
            "flask",
            "def find(part):\n    return os.path.join(FOLDER, part)\n"
            "return open(find(name)).read()",
        ),
        ("quart", 'return await send_file(f"{FOLDER}/{name}")'),
        ("django", 'path = "{}/{}".format(FOLDER, name)\nreturn HttpResponse(open(path).read())'),
        ("django", "return HttpResponse(Path(FOLDER).joinpath(name).read_text())"),
        ("fastapi", "return FileResponse(os.path.abspath(os.path.join(FOLDER, name)))"),
        ("aiohttp", "return web.FileResponse(Path(FOLDER, name))"),
        ("tornado", 'with open(FOLDER + "/" + name) as file:\n    self.write(file.read())'),
    ],
)
def test_a_name_cannot_leave_its_folder(framework, body):
    answers = repaired(framework, body, START)
    for name in ("a.txt", "inner/a.txt", "inner/../a.txt"):
        assert [each.text for each in answers(name)] == ["a", "a"]
    for name in ("../secret.txt", "inner/../../secret.txt", "../public-not/secret.txt"):
        before, after = answers(name)
        assert (before.text, after.status) == ("secret", 400 if framework == "django" else 404)


def test_a_name_with_no_folder_stays_in_the_working_one(monkeypatch):
    monkeypatch.chdir("public")
    answers = repaired("flask", 'return open(name + ".txt").read()')
    assert [each.text for each in answers("a")] == ["a", "a"]
    assert [each.status for each in answers("../secret")] == [200, 404]


def test_a_value_from_json_may_be_a_number():
    body = "return open(f\"{FOLDER}/{request.json['id']}\").read()"
    assert "safe_join(FOLDER, str(request.json['id']))" in fixed(application("flask", body, START))


def test_the_path_of_a_url_keeps_its_first_slash():
    body = 'return open(f"{FOLDER}/{request.path}").read()'
    assert "is_relative_to" in fixed(application("flask", body, START))


@pytest.mark.parametrize("path", ["os.path.join('.', file.filename)", "file.filename"])
def test_an_upload_stays_in_its_folder(tmp_path, monkeypatch, path):
    monkeypatch.chdir("public")
    body = f"file = request.files['file']\nfile.save({path})\nreturn ''"
    for program, escapes in zip(
        before_and_after(application("flask", body, START)), (True, False), strict=True
    ):
        for name, place, is_saved in (("b.txt", "public", True), ("../b.txt", "", escapes)):
            program.app.test_client().get("/?name=", data={"file": (io.BytesIO(b"b"), name)})
            assert (tmp_path / place / "b.txt").exists() == is_saved
            (tmp_path / place / "b.txt").unlink(missing_ok=True)


def test_the_members_of_a_zip_file_stay_in_their_folder(tmp_path):
    old, new = before_and_after("""
        import os
        import zipfile

        def unpack(path, folder):
            with zipfile.ZipFile(path) as archive:
                for name in archive.namelist():
                    with open(os.path.join(folder, name), "wb") as file:
                        file.write(archive.read(name))
    """)
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("b.txt", "b")
        archive.writestr("../c.txt", "c")
    with pytest.raises(ValueError, match="leaves its folder"):
        new.unpack("a.zip", "public")
    assert [(tmp_path / each).exists() for each in ("public/b.txt", "c.txt")] == [True, False]
    old.unpack("a.zip", "public")
    assert (tmp_path / "c.txt").exists()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_single_member_of_a_tar_file_is_filtered(tmp_path):
    old, new = before_and_after("""
        import tarfile

        def unpack(path, folder):
            with tarfile.open(path) as archive:
                for member in archive.getmembers():
                    archive.extract(member, folder)
    """)
    with tarfile.open("a.tar", "w") as archive:
        for name in ("b.txt", "../c.txt"):
            archive.addfile(tarfile.TarInfo(name))
    with pytest.raises(tarfile.OutsideDestinationError):
        new.unpack("a.tar", "public")
    assert [(tmp_path / each).exists() for each in ("public/b.txt", "c.txt")] == [True, False]
    old.unpack("a.tar", "public")
    assert (tmp_path / "c.txt").exists()


@pytest.mark.parametrize("path", ["name", 'os.path.join(name, "a.txt")'])
def test_a_path_with_no_folder_gets_a_place_to_fill_in(tmp_path, path):
    text = application("flask", f"return open({path}).read()", START)
    [fix] = offers(text)
    assert (fix.safety, fixed(text)) == (Safety.MANUAL, text)
    filled = apply_edits(text, fix.edits).replace("/path/to/folder", "public/inner")
    client, end = run(filled).app.test_client(), "/a.txt" if path == "name" else ""
    assert client.get(f"/?name=public/inner{end}").text == "a"
    assert client.get(f"/?name=public{end}").status_code == 404


def test_each_framework_has_its_idiom():
    check("""
          import os
          from django.http import HttpResponse
        + from django.utils._os import safe_join

          def view(request):
              name = request.GET["name"]
        -     os.remove(os.path.join("/srv", name))
        +     os.remove(safe_join("/srv", name))
    """)
    check("""
          from pathlib import Path
          from aiohttp import web

          ROOT = Path("files")

          async def view(request):
              path = ROOT / request.query["name"]
        +     if not path.resolve().is_relative_to(ROOT.resolve()):
        +         raise web.HTTPNotFound()
              return web.FileResponse(path)
    """)


def test_an_old_python_gets_a_check_that_it_has(tmp_path):
    (tmp_path / "setup.cfg").write_text("[options]\npython_requires = >=3.7\n")
    text = application("fastapi", "return FileResponse(os.path.join(FOLDER, name))", START)
    after = fixed(text, path=tmp_path / "app.py")
    assert "commonpath" in after
    view = run(after).view
    assert view("a.txt").path.endswith("public/a.txt")
    with pytest.raises(Exception, match="404"):
        view("../public-not/secret.txt")


@pytest.mark.parametrize(
    "body",
    [
        "return FileResponse(os.path.join(tempfile.mkdtemp(), name))",
        "return [FileResponse(Path(FOLDER) / each) for each in name.split()]",
        "return name and FileResponse(Path(FOLDER) / name)",
        "if not name:\n    pass\nelif open(Path(FOLDER) / name):\n    pass",
    ],
)
def test_no_check_is_written_where_it_would_run_at_another_time(body):
    declines(application("fastapi", body, START + "    import tempfile"))
