"""Which findings are worth acting on. Each case differs from its hygiene only in the evidence."""

from pathlib import Path

import pytest

from wellform.app import engine
from wellform.core.text import Snapshot
from wellform.settings import Settings

IMPORTS = """\
import hashlib, jinja2, os, random, subprocess, urllib.request
from django.utils.safestring import mark_safe
from flask import request
"""
DEFAULT, LOW = engine(Settings()), engine(Settings(severity="low"))


def codes(chosen, text, path=None):
    report = chosen.diagnose(Snapshot(f"{IMPORTS}{text}\n", path))
    return {each.code for each in report.findings}


@pytest.mark.parametrize(
    ("code", "text", "minor", "telling"),
    [
        ("B311", "<> = random.choice(items)", "colour", "reset_token"),
        ("B311", "<> = random.choice(items)", "token_file", "otp"),
        ("B311", "def <>():\n    n = random.randint(0, 9)\n    return str(n)", "roll", "new_salt"),
        (
            "B311",
            "a = []\na.append(random.choice(b))\nuser.<>(''.join(a))",
            "greet",
            "set_password",
        ),
        ("B311", "def text():\n    return random.random()\nf(<>=text())", "name", "nonce"),
        ("B311", "token = <>", "a if random.random() < 0.5 else b", "random.random()"),
        ("B324", "<> = hashlib.md5(data).hexdigest()", "key", "signature"),
        ("B324", "h = hashlib.sha1()\nh.update(<>)\nsend(h.digest())", "data", "SECRET_KEY"),
        ("B311", "def f():\n    return random.choices(<>)", "names", "string.digits"),
        ("B106", "connect(<>password='')", "", "user=name, "),
        ("B105", "<> = 'Send'", "password_send", "password"),
        ("B104", "<>", "host = os.getenv('HOST', '0.0.0.0')", "s.bind(('0.0.0.0', 80))"),
        ("B108", "use('/tmp<>')", "", "/report.csv"),
        ("B103", "os.chmod(path, <>)", "0o660", "0o666"),
        ("B102", "exec(<>)", "open(path).read()", "response.read()"),
        ("B602", "def f(c, shell):\n    subprocess.run(c, shell=<>)", "shell", "True"),
        ("B603", "subprocess.run([<>])", "program", "request.args['a']"),
        ("B310", "urllib.request.urlopen(<>)", "url", "request.args['a']"),
        ("B608", "def f(x):\n    db.execute(f'SELECT a FROM <>')", "{x}", "t WHERE a = {x}"),
        ("B608", "def f(x):\n    db.execute(f'SELECT a FROM t <>')", "JOIN {x}", "ORDER BY {x}"),
        ("B703", "mark_safe(f'<b>{<>}</b>')", "widget.render()", "user.name"),
        ("B701", "jinja2.Environment().get_template('a.<>')", "cfg", "html"),
        ("WF121", "def f(request, r):\n    r.set_cookie('<>', v)", "sort", "session"),
    ],
)
def test_evidence_decides(code, text, minor, telling):
    assert code in codes(DEFAULT, text.replace("<>", telling))
    assert code not in codes(DEFAULT, text.replace("<>", minor))
    everything = engine(Settings(select=[code]))
    assert code in codes(everything, text.replace("<>", minor))


def test_a_test_keeps_only_its_flows():
    text = "exec(code)\nos.system(request.args['a'])"
    assert codes(DEFAULT, text, Path("test_a.py")) == {"B605"}
    assert codes(LOW, text, Path("test_a.py")) == {"B102", "B605"}


def test_a_broken_file_is_judged_by_its_healthy_lines():
    assert codes(DEFAULT, "def f(:\ntoken = random.random()\nhashlib.md5(data)") == {"B311"}
