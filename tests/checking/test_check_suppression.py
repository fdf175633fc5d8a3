"""A bare `# nosec` does not hide a request's data, which may have come after it."""

import pytest

from check_project import check_json, write

VIEW = "import os, subprocess  # nosec\nfrom flask import request\nname = {}\n{}\n"
REQUEST = "request.args['name']"


@pytest.mark.parametrize(
    ("code", "reported"),
    [
        ("os.system(name)  # nosec", ["B605"]),
        ("os.system(name)  # nosec: it is a constant", ["B605"]),
        ("os.system(name)  # nosec B101", ["B605"]),
        ("subprocess.run(  # nosec\n    name,\n    shell=True,\n)", ["B602"]),
        ("query = f'SELECT a FROM {name}'  # nosec\ncursor.execute(query)", ["B608"]),
        ("def run(text):\n    eval(text)  # nosec\nrun(name)", ["B307"]),
        ("open(name)  # nosec", ["WF101"]),
        ("os.system(name)  # nosec B605", []),
        ("os.system(name)  # nosec start_process_with_a_shell", []),
        ("os.system(name)  # nosec  # nosec B605", []),
        ("os.system(name)  # nosec  # noqa: S605", []),
        ("open(name)  # nosec WF101", []),
    ],
)
def test_a_requests_data_is_hidden_only_by_its_code(tmp_path, code, reported):
    write(tmp_path, {"view.py": VIEW.format(REQUEST, code)})
    assert check_json(tmp_path, ".").pick("code") == [(each,) for each in reported]


@pytest.mark.parametrize("value", ["os.getcwd()", "input()"])
def test_other_data_is_hidden_as_in_bandit(tmp_path, value):
    write(tmp_path, {"view.py": VIEW.format(value, "os.system(name)  # nosec")})
    assert check_json(tmp_path, ".").status == 0


async def test_the_editor_offers_to_name_the_code(scripted):
    editor = await scripted()
    buffer = editor.open(VIEW.format(REQUEST, "os.system(name)  # nosec"))
    await editor.perform((await editor.actions(buffer, "os.system"))[-1])
    assert "B605" in buffer.text and not await editor.diagnostics(buffer)
