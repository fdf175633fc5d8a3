import os
import socket

import pytest

from wellform.evaluation import sandbox


@pytest.mark.parametrize(
    ("program", "passes"),
    [
        ("assert 1 + 1 == 2", True),
        ("assert 1 + 1 == 3", False),
        ("exit()\nassert False", False),
        ("input()", False),
        ("while True: pass", False),
        ("bytearray(2 << 30)", False),
    ],
)
def test_only_a_program_that_reaches_its_end_passes(program, passes):
    assert sandbox.passes(program, seconds=1) is passes


def test_files_go_to_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert sandbox.passes("open('left.txt', 'w').close()")
    assert not os.listdir()  # noqa: PTH208


def test_the_network_is_out_of_reach():
    if not sandbox.network_barrier():
        pytest.skip("this system has no network namespaces")
    with socket.create_server(("127.0.0.1", 0)) as own:
        assert not sandbox.passes(f"import socket; socket.create_connection({own.getsockname()})")
