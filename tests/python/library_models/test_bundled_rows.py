"""What the bundled rows say is true of the real libraries.

They are imported in another process, since some of them change global state.
"""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

import row_claims
from wellform.python.library_models.loading import bundled
from wellform.python.library_models.rows import ROLES, AliasRow


@pytest.fixture(scope="module")
def mistakes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(row_claims.start, folder).result()
        yield lambda row: pool.submit(row_claims.mistakes, row).result()


@pytest.mark.parametrize("row", bundled().rows, ids=lambda row: row.names[0])
def test_a_row_is_true(mistakes, row):
    assert not (found := mistakes(row)), "\n".join(found)


def test_each_name_that_is_not_checked_is_in_a_row():
    names = {name for row in bundled().rows for name in row.names}
    names |= {row.same_as for row in bundled().every(AliasRow)}
    assert [each for each in row_claims.UNCHECKED if not any(map(each.match, names))] == []


@pytest.mark.parametrize(
    ("role", "names", "keys", "said"),
    [
        ("exit", "os.made_up()", {}, "os.made_up() does not exist"),
        ("exit", "made_up.run()", {}, "does not exist"),
        ("exit", "os.sep()", {}, "does not exist"),
        ("exit", "requests.Session().made_up()", {}, "does not exist"),
        ("exit", "re.compile().made_up()", {}, "does not exist"),
        ("exit", "django.*.made_up()", {}, "does not exist"),
        ("exit", "*.made_up()", {}, "does not exist"),
        ("source", "flask.request.made_up", {}, "does not exist"),
        ("alias", "os.system()", {"same-as": "os.made_up()"}, "does not exist"),
        ("guard", "requests.get()", {"kind": "sql", "arguments": "made_up"}, "nothing takes"),
        ("propagator", "os.system()", {"into": 1}, "`into`: nothing takes 1"),
        ("propagator", "shutil.move()", {"arguments": [0, "dst"]}, "has 0 but not 'src'"),
        ("misuse", "os.system()", {"kind": "fixed-iv", "when": {"argument": "a"}}, "`when`"),
        ("misuse", "ftplib.FTP()", {"kind": "written-secret", "when": {"argument": 1}}, "'user'"),
        ("guard", "builtins.int()", {"matches": "[0-9]+", "raises": True}, "accepts"),
        ("sanitizer", "base64.b64encode()", {"matches": r"[\w=]*"}, "makes"),
        ("sanitizer", "html.escape()", {"replaces": {"\\": "\\\\"}}, "makes"),
        ("sanitizer", "html.escape()", {"quotes": '"'}, "makes"),
        ("propagator", "urllib.parse.unquote_plus()", {"as": "decoded", "marks": "%"}, "changes"),
        ("source", "flask.request.full_path", {"matches": r"[^\r\n]*"}, "can be"),
    ],
)
def test_a_false_row_is_caught(mistakes, role, names, keys, said):
    assert said in "\n".join(mistakes(ROLES[role].model_validate({"names": names, **keys})))
