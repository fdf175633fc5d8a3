"""The server keeps the findings of saved files in the cache, and never shows stale ones."""

import json
import os
import time

import pytest

from wellform.checking.cache import store

VIEW = "from flask import request\nfrom disk import read\nread(request.args['a'])\n"
DISK = "def read(name):\n    return open(name)\n"
HARMLESS = DISK.replace("open", "len")


@pytest.fixture
def project(tmp_path):
    (root := tmp_path / "project").mkdir()
    (root / "view.py").write_text(VIEW)
    (root / "disk.py").write_text(DISK)
    time.sleep(0.05)  # a file that has only just been written is not cached
    return root


async def test_a_file_that_is_opened_again_has_its_findings_from_the_cache(
    start, project, tmp_path
):
    editor = await start(
        pull=True, env={**os.environ, "WELLFORM_CACHE_DIR": str(tmp_path / "cache")}
    )

    async def reopened():
        view = editor.open(VIEW, (project / "view.py").as_uri())
        found = [each.message for each in await editor.diagnostics(view)]
        editor.close_all()
        return found

    [message] = await reopened()
    [file] = (tmp_path / "cache" / "check").iterdir()
    body = file.read_text().partition("\n")[2]
    store.dump(file, json.loads(body.replace("Path traversal", "From the cache")))
    assert await reopened() == [message.replace("Path traversal", "From the cache")]

    editor.open(HARMLESS, (project / "disk.py").as_uri())
    assert await reopened() == []
    (project / "disk.py").write_text(HARMLESS)
    assert await reopened() == []
    (project / "disk.py").write_text(DISK)
    file.write_text("damaged")
    assert await reopened() == [message]
