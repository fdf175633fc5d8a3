"""What a fix may assume depends on the rest of the project."""

import json

import pytest

from check_project import check, notebook, write
from repairing import FIXER, declines, findings, fixed, offers, source
from wellform.app import engine
from wellform.core.fixes import Safety
from wellform.core.text import Snapshot, apply_edits
from wellform.settings import Settings

WITH_RUFF = engine(Settings.model_validate({"ruff-diagnostics": True})).fixer


@pytest.fixture
def safety(tmp_path):
    """That of the best fix for the first finding in `m.py`, beside other files."""

    def safety(text, others=None):
        write(tmp_path, {"pyproject.toml": "", "m.py": text} | (others or {}))
        return next((fix.safety for fix in offers(text, tmp_path / "m.py")), None)

    return safety


def project(*lines):
    return {"pyproject.toml": "\n".join(["[project]", *lines])}


QUERY = "import sqlite3\ndef add(db, a):\n    db.execute(f\"INSERT INTO t VALUES ('{VALUE}')\")\n"
DOUBLES = 'def clean(s):\n    return s.replace("\'", "\'\'")\n'


@pytest.mark.parametrize(
    ("value", "own", "other", "expected"),
    [
        ("a", "", "print('it is', \"'\" + 'a', 'a'.strip(\"'\"))", Safety.SAFE),
        ("a.strip().lower()", "", "", Safety.SAFE),
        ("input()", DOUBLES, DOUBLES, Safety.SAFE),
        ("a", "", DOUBLES, Safety.UNSAFE),
        ("a.name", DOUBLES, "", Safety.UNSAFE),
        ("a", "", "import re\nf = lambda s: re.sub('[\\'\"]', r'\\\\\\g<0>', s)", Safety.UNSAFE),
        ("a", "", "def f(db, s): return db.escape_string(s)", Safety.UNSAFE),
        ("a", "", "from m import add\nadd(None, \"it''s\")", Safety.UNSAFE),
        ("tidy(a)", "from elsewhere import tidy", "", Safety.UNSAFE),
        ("a", "", "def slug(s): return s.replace(\"'\", '')", Safety.SAFE),
        ("clean(a)", DOUBLES, "", None),
        ("tidy(a)", f"{DOUBLES}def tidy(s):\n    b = clean(s)\n    return b.strip()", "", None),
    ],
    ids=range(12),
)
def test_binding_is_safe_only_for_a_value_that_nothing_escapes(safety, value, own, other, expected):
    assert safety(QUERY.replace("VALUE}", f"{value}}}") + own, {"other.py": other}) == expected


def test_a_project_that_is_too_large_to_read_proves_nothing(safety, monkeypatch):
    monkeypatch.setattr("wellform.python.semantics.project.MAX_SEARCHED_FILES", 2)
    assert safety(QUERY.replace("VALUE}", "a}"), {"a.py": "", "b.py": ""}) == Safety.UNSAFE


def test_an_excluded_file_counts_in_a_proof(tmp_path):
    text = QUERY.replace("VALUE}", "a}")
    settings = '[tool.wellform]\nexclude = ["made.py"]\n'
    write(tmp_path, {"pyproject.toml": settings, "m.py": text, "made.py": DOUBLES})
    check(tmp_path, ".", "--fix")
    assert (tmp_path / "m.py").read_text() == text


@pytest.mark.parametrize(
    "body",
    [
        "db.execute(\"INSERT INTO t VALUES ('%s', '%s')\" % (a, a.pop()))",
        "db.execute(f\"INSERT INTO t VALUES (1) ON CONFLICT (b) WHERE c = '{a}' DO NOTHING\")",
    ],
)
def test_a_value_is_not_bound_where_it_would_differ(body):
    declines(f"import sqlite3\ndef add(db, a):\n    {body}\n")


@pytest.mark.parametrize("parameter", ["a: str | None", "a: str = None"])
def test_none_is_still_stored_as_text(parameter):
    text = QUERY.replace("VALUE}", "a}").replace("db, a", f"db, {parameter}")
    assert "(str(a),)" in fixed(text, unsafe=False)


def test_two_modules_secrets_do_not_share_a_variable(tmp_path):
    files = {"mail.py": "login(password='hunter2x')\n", "db.py": "login(password='a b c d')\n"}
    write(tmp_path, files)
    check(tmp_path, ".", "--fix", "--unsafe-fixes")
    assert "['DB_PASSWORD']" in (tmp_path / "db.py").read_text()
    assert "['MAIL_PASSWORD']" in (tmp_path / "mail.py").read_text()


MKTEMP = "from tempfile import mktemp\n\np = mktemp()\nwith open(p, 'w') as file:\n    pass\n"


@pytest.mark.parametrize(
    ("name", "other", "stays"),
    [
        ("main.py", "from lib.m import mktemp", True),
        ("main.py", "from lib.m import *", True),
        ("lib/b.py", "from . import m as n\nn.mktemp()", True),
        ("main.py", "import lib.m\ngetattr(lib.m, 'mktemp')", True),
        ("main.py", "from lib import m\ngetattr(m, input())", True),
        ("tests/test_m.py", "patch('lib.m.mktemp')", True),
        ("a.ipynb", json.dumps(notebook("from lib.m import mktemp")), True),
        ("bin/tool", "#!/usr/bin/env python3\nfrom lib.m import mktemp", True),
        ("lib/__init__.py", "from . import m as compat", True),
        ("pyproject.toml", "[project.scripts]\nname = 'lib.m:mktemp'", True),
        ("main.py", "from lib.m import p\nfrom tempfile import mktemp", False),
    ],
    ids=range(11),
)
def test_an_import_stays_if_another_module_may_use_it(tmp_path, name, other, stays):
    write(tmp_path, {"pyproject.toml": "", "lib/m.py": MKTEMP, name: other})
    edits = FIXER.fix_all(Snapshot(MKTEMP, tmp_path / "lib/m.py"), unsafe=True, tidy=True).edits
    after = apply_edits(MKTEMP, edits)
    assert "mkstemp()" in after and ("mktemp\n" in after) == stays


@pytest.mark.parametrize("argument", [".", "lib/m.py"])
def test_so_too_where_nothing_marks_the_project(tmp_path, argument):
    files = {"lib/__init__.py": "", "lib/m.py": MKTEMP, "main.py": "from lib.m import mktemp"}
    write(tmp_path, files)
    check(tmp_path, argument, "--fix")
    assert "mktemp\n" in (after := (tmp_path / "lib/m.py").read_text()) and "mkstemp()" in after


@pytest.mark.parametrize(
    ("text", "is_removed"),
    [
        ("import json\n", True),
        ("from yaml import dump, safe_load\nsafe_load('')\n", True),
        ("import signals\n", False),
        ("import readline\n", False),
        ("import os.path\n", True),
        ("import urllib\nimport urllib.request as r\nurllib.request.quote('')\n", False),
        ("from math import pi\nprint('{pi}'.format(**globals()))\n", False),
        ("import math\ndef f():\n    '>>> math.pi'\n", False),
        ("from fixtures import db, rows\nrows()\ndef test_it(db): ...\n", False),
    ],
)
def test_removing_an_import_is_not_safe_if_loading_it_may_matter(tmp_path, text, is_removed):
    after = fixed(text, unsafe=False, fixer=WITH_RUFF, path=tmp_path / "m.py")
    assert (after != text) == is_removed


DEFAULT = "def connect(password: str = 'k9Zq41'):\n    return password\n"


@pytest.mark.parametrize(
    ("files", "hint"),
    [
        (project('requires-python = ">=3.9,<4"'), "Optional[str]"),
        (project('requires-python = "~=3.10"'), "str | None"),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.12"'}, "str | None"),
        ({"setup.cfg": "[options]\npython_requires = >= 3.11"}, "str | None"),
        ({"setup.py": "setup(python_requires='>=3.8, !=3.10.0')"}, "Optional[str]"),
        ({"pyproject.toml": "[project"}, "Optional[str]"),
    ],
    ids=range(6),
)
def test_an_annotation_suits_the_oldest_python(tmp_path, files, hint):
    write(tmp_path, files)
    assert f"password: {hint} = None" in fixed(DEFAULT, path=tmp_path / "m.py")


XML = "import xml.dom.minidom\nxml.dom.minidom.parseString(input())\n"
YAML = "import yaml\nyaml.load(input())\n"
TAR = "import tarfile\ntarfile.open(input()).extractall()\n"
RANDOM = "import random\ntoken = random.choice('ab')\n"


@pytest.mark.parametrize(
    ("text", "files", "expected"),
    [
        (XML, {}, Safety.MANUAL),
        (XML, project('dependencies = ["DefusedXML>=0.7"]'), Safety.UNSAFE),
        (XML, {"requirements.txt": "\ufeff-e .\r\ndefusedxml==0.7.1  # XML\r\n"}, Safety.UNSAFE),
        (XML, project('optional-dependencies.xml = ["defusedxml"]'), Safety.MANUAL),
        (YAML, project('dependencies = ["PyYAML>=5.1"]'), Safety.SAFE),
        (YAML, {"requirements.txt": "PyYAML==5.3.1"}, Safety.UNSAFE),
        (YAML, {"tags.py": "import yaml\nyaml.add_constructor('!a', print)"}, None),
        (YAML, project('requires-python = ">=2.7"'), Safety.SAFE),
        (TAR, project('requires-python = ">=3.12"'), Safety.UNSAFE),
        (TAR, project('requires-python = ">=3.8"'), Safety.MANUAL),
        (RANDOM, {}, Safety.UNSAFE),
        (RANDOM, {"main.py": "import random\nrandom.seed(1)"}, Safety.MANUAL),
        ("import os\nos.system('ls ' + input() + ' | wc')", {"shlex.py": ""}, None),
    ],
    ids=range(13),
)
def test_a_fix_heeds_what_the_project_declares(safety, text, files, expected):
    assert safety(text, files) == expected


@pytest.mark.parametrize("guard", ["def read(text):", "try:"])
def test_a_lazy_or_optional_import_stays_so(guard):
    handler = "except ImportError:\n    pass\n" * (guard == "try:")
    text = f"{guard}\n    from xml.etree import ElementTree\n    ElementTree.parse(text)\n{handler}"
    assert fixed(text).startswith(
        f"{guard}\n    from xml.etree import ElementTree\n    import defusedxml.ElementTree\n"
    )


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ("env.get_template('page.html')", Safety.UNSAFE),
        ("env.from_string('<p>{{ a }}</p>')", Safety.UNSAFE),
        ("env.from_string('SELECT {{ a }}')", Safety.MANUAL),
        ("env.get_template('page.html'), env.from_string(input())", Safety.MANUAL),
        ("env.get_template('nginx.conf.j2')", Safety.MANUAL),
        ("", Safety.MANUAL),
    ],
)
def test_autoescape_is_automatic_only_for_html(safety, use, expected):
    assert safety(f"import jinja2\nenv = jinja2.Environment()\n{use}\n") == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return DIGEST", Safety.UNSAFE),
        ("key = DIGEST\n    return a.results[key]", Safety.UNSAFE),
        ("return a.find(DIGEST)", Safety.MANUAL),
        ("return DIGEST == a.expected", Safety.MANUAL),
        ("a.stored = DIGEST", Safety.MANUAL),
        ("return DIGEST\nsend({'sum': f(b)})", Safety.MANUAL),
        ("data = (a.name + a.password).encode()\n    return DIGEST", None),
        ("data = getpass().encode()\n    return DIGEST", None),
        ("h = hashlib.md5()\n    h.update(a['pwd'])\n    return h.digest()", None),
    ],
    ids=range(9),
)
def test_sha256_is_automatic_only_for_a_digest_that_stays_here(safety, body, expected):
    body = body.replace("DIGEST", "hashlib.md5(data).hexdigest()")
    assert safety(f"import hashlib\ndef f(a, data):\n    {body}\n") == expected


def test_a_hashed_password_gets_advice():
    [finding] = findings("import hashlib\nstored = hashlib.sha1(passwd).digest()\n")
    assert "scrypt" in finding.advice


@pytest.mark.parametrize(
    "text",
    [
        "CHANGE_PASSWORD = 'users.change'",
        "USER_PASSWORD = 'user_password_field'",
        "ICONS = {'home': 'house', 'password': 'lock'}",
        "TEXTS = {'username': 'Your name', 'password': 'Your password'}",
        "TYPES = {'username': 'VARCHAR(20)', 'password': 'VARCHAR(64)'}",
        "entry['password'] = '[REDACTED]'",
        "ERR_BAD_PASSWORD = 'E1042'\nCOLOR_PASS = '#00ff00'",
        "try:\n    password = env['A']\nexcept KeyError:\n    password = 'dev123'",
        "mask_token = 'sentinel_12'",
        "print(needs_password == 'always')",
        "DB_PASSWORD = 'dbpass'\nprint(form[DB_PASSWORD])",
        "if settings.SECRET_KEY == 'dev123':\n    pass",
        "if secret_key == 'abc123':\n    raise SystemExit",
        "secret = getenv('A', 'abc123')\nis_unset = secret == 'abc123'",
    ],
)
def test_what_only_looks_like_a_secret_is_declined(text):
    declines(text)


@pytest.mark.parametrize(
    "text",
    [
        "SECRET_KEY = 'not so secret'",
        "password = 'admin_pass'",
        "connect(user='APP', password='TIGER')",
        "SMTP_PASSWORD = 'qzvk hxtw pmrd jcls'",
        "LOGIN = {'user': 'app', 'password': 'tiger'}",
    ],
)
def test_a_weak_secret_is_still_a_secret(text):
    assert "os.environ[" in fixed(text)


@pytest.mark.parametrize(
    "program",
    [
        "os.system(f'del {a}')",
        "os.system(f'dir {a} > list.txt')",
        "os.system(f'sort {a} && COPY {a} b')",
        "os.system(f'tool.exe {a} | more')",
        "os.system(f'tool {a} 2>nul')",
        "if os.name == 'nt':\n    os.system(f'echo {a} | tool')",
        "if os.name != 'nt':\n    pass\nelse:\n    os.system(f'echo {a} | tool')",
        "if os.name == 'posix':\n    pass\nelse:\n    os.system(f'echo {a} | tool')",
        "os.system(f'set A={a}')",
        "import shlex\nos.system(f'del {shlex.quote(a)}')",
    ],
)
def test_a_command_for_windows_gets_no_posix_quotes_and_is_no_notice(program):
    declines(source(f"import os\n{program}\n"))


def test_a_project_on_an_old_python_gets_no_f_string(tmp_path):
    text = QUERY.replace('f"', '"').replace("('{VALUE}')\"", "('%s!')\" % (a,)")
    write(tmp_path, project('requires-python = ">=3.5"'))
    assert '(str(a) + "!",)' in fixed(text, unsafe=False, path=tmp_path / "m.py")
