"""Bandit's findings that are shown harmless, each beside a twin that must stay."""

import pytest

from repairing import CHECKER
from wellform.core.findings import Factor
from wellform.core.text import Snapshot

SAFE = "from django.utils.safestring import mark_safe\nfrom django.utils.html import escape\n"
TWINS = [
    ("db.execute(f'SELECT a FROM t WHERE b IN ({<>})')", '"?," * len(x)', "x"),
    ("raise <>", "ValueError(f'Select one from {x}')", "E(db.run(f'Select one from {x}'))"),
    ("import requests\nrequests.get(x, timeout=getattr(y, 'wait', <>))", "30", "None"),
    ("import tarfile, zipfile\n<>(x).extractall(y)", "zipfile.ZipFile", "tarfile.open"),
    ("import py7zr, tarfile\n<>(x).extractall(y)", "py7zr.SevenZipFile", "tarfile.open"),
    ("import os\nos.system('ls ' + <>)", "('-l' if x else '')", "x"),
    ("import pickle\npickle.loads(<>)", "pickle.dumps(x)", "x"),
    (SAFE + "mark_safe(f'<b>{<>}</b>')", "escape(x)", "x"),
    (SAFE + "mark_safe(f'<<>>{escape(x)}')", "b", "script"),
    ("from markupsafe import Markup\nMarkup(x).<>()", "striptags", "strip"),
    ("assert <>", "isinstance(x, int) and y is not None", "x.is_admin"),
    ("assert <> is not None", "row", "user"),
    ("<> '0.0.0.0'", "x ==", "x ="),
    ("<> = 'bearer'", "token_type", "token"),
    ("x = {'token_usage': <>}", "None", "'a1b2c3d4e5f6a7b8c9'"),
    ("password = <>", "'Enter your password: '", "'correct horse battery'"),
    ("password = <>", "'*****'", "'!@#$%^&*'"),
    ("SECRET_KEY = <>", "'{key}'", "'k3%(9x!2v7#p0q%s8w1z'"),
    ("token_url = <>", "'https://example.org/token'", "'https://me:hunter2@example.org'"),
    ("login(token_type='bearer'<>)", "", ", password='hunter2'"),
    ("token = <>", "'https://example.org/v2/token'", "'https://a.org/T01/x8Kq2LmZp0Ww7RtY5vBn3'"),
    ("try:\n    x.<>()\nexcept Exception:\n    pass", "close", "authorize"),
    ("import random, time\nn = 1 + random.random()\n<>(2 * n)", "time.sleep", "send"),
    ("code = <>\neval(code)", "'1 + 2'", "'run(x)'"),
    (SAFE + "mark_safe(f'<b>{<>(x)}</b>')", "escape", "mark_safe"),
    ("db.execute('INSERT INTO t VALUES (?)', [f'SELECT a FROM {<>}'])", "1", "x"),
    ("import os\nos.system('ls', run(<>, shell=True))", "'ls'", "x"),
    ("import random\nx.press(<>=random.randint(1, 9))", "delay", "pin"),
    ("import hashlib\n<> = hashlib.md5(x).hexdigest()[:8]", "etag", "signature"),
    ("import hashlib\ncache_key = hashlib.md5(<>).hexdigest()", "page", "password"),
    ("db.execute(f'SELECT a FROM {x.<>}')", "_meta.db_table", "table"),
    ("SECRET_KEY = <>", "'{{ secret_key }}'", "'secret key'"),
    ("connect(<>password='')", "", "user='root', "),
]


def notices(text, path=None):
    findings = CHECKER.diagnose(Snapshot(text, path), [Factor.SECURITY]).findings
    return {each.notice for each in findings if not each.code.startswith("B4")}


@pytest.mark.parametrize(("text", "harmless", "harmful"), TWINS)
def test_a_notice_needs_a_reason(text, harmless, harmful):
    assert notices(text.replace("<>", harmless, 1)) == {True}
    assert False in notices(text.replace("<>", harmful, 1))


def test_a_tests_passwords_are_its_data(tmp_path):
    text = "login(password='12345')\nAPI_KEY = 'a1b2c3d4e5f6'\n"
    assert notices(text, tmp_path / "test_login.py") == {True}
    assert notices(text, tmp_path / "login.py") == {False}


def test_a_fixed_folder_does_not_make_an_archive_harmless():
    assert notices("import tarfile\ntarfile.open(x).extractall('/srv')\n") == {False}


VIEW = """
import base64, re
from flask import request
def view(db, allowed, other):
    t = request.args.get("t", "")
    {}
        db.execute(f"SELECT a FROM b WHERE c = {{{}}}")
"""


@pytest.mark.parametrize(
    ("guard", "value"),
    [
        ("if t.isdigit():", "t"),
        ("if other:", "'1+' + str(int(t))"),
        (r"if re.fullmatch(r'\w+', t):", "t.lower()!r"),
        ("int(t)\n    if other:", "t"),
        ("if all(each.isalnum() for each in t.split(',')) and t.isdigit():", "t[1:]"),
        ("ts = request.args.getlist('t')\n    if all(t.isdigit() for t in ts):", "','.join(ts)"),
        ("if other:", "re.sub('[^0-9]', '', other)"),
    ],
)
def test_a_guard_shows_a_query_harmless(guard, value):
    assert notices(VIEW.format(guard, value)) == {True}


@pytest.mark.parametrize(
    ("guard", "value"),
    [
        ("if t in allowed:", "t"),
        ("if t.isalpha():", "t"),
        ("if other:", "'1-' + str(int(t))"),
        ("if t == other:", "t"),
        ("if t.isdigit():", "other.find_by(t)"),
        ("if t.isdigit():", "lookup(t)"),
        ("if t.isalnum():", "base64.b64decode(t)"),
        ("if t[0].isdigit():", "t"),
        ("if re.fullmatch('[a-z ]+', t):", "t"),
        ("u = t if allowed else other\n    if t.isdigit():", "u"),
        ("u = t + other\n    if t.isdigit():", "u"),
        ("u = t.strip() or other\n    if t.isdigit():", "u"),
    ],
)
def test_a_guard_says_nothing_of_what_it_has_not_seen(guard, value):
    assert notices(VIEW.format(guard, value)) == {False}
