"""The project's phrasing comes back through the index, and what must not, does not."""

import random
import re
from threading import Event

import numpy as np
import pytest

from scripted import FakeRuntime, byte_tokenizer
from wellform.app import engine
from wellform.core.errors import StoppedError
from wellform.core.text import Snapshot
from wellform.models.lm import token_index
from wellform.models.lm.drafting import Drafter
from wellform.models.lm.generator import LanguageModel
from wellform.models.lm.prompt import Prompt
from wellform.models.lm.token_index import LONGEST_MATCH, TokenIndex
from wellform.models.lm.vocabulary import Vocabulary
from wellform.python.semantics.project import Project
from wellform.settings import Settings
from wellform.settings.layers import for_file

BYTES = Vocabulary(byte_tokenizer())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(token_index, "_REST_FOR_EACH_SECOND", 0)
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / ".git").mkdir()
    return tmp_path


def sources(folder, marked="|", project=None, **settings):
    snapshot = Snapshot(marked.replace("|", ""), folder / "main.py")
    language = engine(Settings(**settings), project=project).language
    return language.cursor_site(snapshot, marked.index("|")).sources


def indexed(found):
    (index := TokenIndex(BYTES)).update(found, Event())
    return index


def copied(index, found, start):
    """What follows `start`, for as long as all of it matches."""
    search, context = index.search(found), BYTES.encode(start)
    while len(context) < 200:
        rows = (row for each in search.matches(context) for row in zip(*each, strict=True))
        whole = [int(own[0]) for own, length in rows if length >= min(len(context), LONGEST_MATCH)]
        if not whole:
            break
        context.append(whole[0])
    return BYTES.decode(context)[len(start) :].strip()


def test_the_longest_matches_are_those_of_a_plain_search(folder, monkeypatch):
    monkeypatch.setattr(token_index, "_SHARD_TOKENS", 300)
    chance = random.Random(0)
    texts = ["".join(chance.choices("abc", k=chance.randrange(200))) for _ in range(12)]
    for number, text in enumerate(texts):
        (folder / f"m{number}.py").write_text(text)
    search = indexed(found := sources(folder)).search(found)
    for _ in range(100):
        context = "".join(chance.choices("abc", k=chance.randrange(1, 12)))
        longest = max(
            n for n in range(1, len(context) + 1) if any(context[-n:] in t[:-1] for t in texts)
        )
        continuations, lengths = search.matches(BYTES.encode(context))[1]
        assert lengths[0] == longest
        for tokens, length in zip(continuations, lengths, strict=True):
            following = BYTES.decode(tokens[tokens != token_index.GAP].tolist())
            assert any(context[-length:] + following in text for text in texts)


def test_the_file_itself_counts_but_not_the_line_being_typed(folder):
    found = sources(folder, "left = 1\nright = |2\nbelow = 3\n")
    index = TokenIndex(BYTES)
    assert [copied(index, found, f"{name} =") for name in ("left", "right", "below")] == [
        "1",
        "",
        "3",
    ]


def test_it_follows_edits_and_never_gives_what_is_gone(folder):
    project, other = Project(), folder / "other.py"
    other.write_text("size = 1")
    index = indexed(found := sources(folder, project=project))
    assert copied(index, found, "size =") == "1"
    for change, expected in [
        (lambda: project.files.set_buffer(other, "size = 22"), "22"),
        (lambda: (other.write_text("size = 333"), project.files.close_buffer(other)), "333"),
        (lambda: (other.unlink(), project.files.disk_changed()), ""),
    ]:
        change()
        assert copied(index, found, "size =") == ""
        index.update(found, Event())
        assert copied(index, found, "size =") == expected


def test_excluded_and_ignored_files_stay_out(folder):
    (folder / ".gitignore").write_text("local.py\n")
    (folder / "local.py").write_text("ignored = 1")
    (folder / "private.py").write_text("excluded = 2")
    index = indexed(found := sources(folder))
    assert [copied(index, found, each) for each in ("ignored =", "excluded =")] == ["", "2"]
    assert copied(index, sources(folder, exclude=["private.py"]), "excluded =") == ""


def test_another_project_gets_nothing_of_this_one(folder, tmp_path_factory):
    (folder / "other.py").write_text("size = 1")
    (elsewhere := tmp_path_factory.mktemp("elsewhere") / "pyproject.toml").touch()
    assert copied(indexed(sources(folder)), sources(elsewhere.parent), "size =") == ""


@pytest.mark.parametrize(
    "code",
    [
        'PASSWORD = "hunter2"',
        'DB_PASS = os.getenv("DB", "hunter2")',
        'options = {"api_key": "hunter2"}',
        'API_KEYS = [\n    "first",\n    "hunter2",\n]',
        'TOKEN = (\n    "abc"\n    "hunter2"\n)',
        'session.login("admin", "hunter2")',
        'url = "postgres://me:hunter2@db/app"',
        'url = "https://example.org/?token=hunter2"',
        'handle = "sk-a8f3hunter2k2j9x7q1"',
        'headers["Authorization"] = "Token hunter2"',
        "def go(secret='hunter2'): ...",
        "# the password is hunter2",
        'PASSWORD = (\n    b"hunter2"\n)',
        'SECRET_KEY = os.environ.get(\n    "X",\n    default="hunter2",\n)',
        'db.connect(\n    host,\n    user,\n    "hunter2",\n)',
        'def get_password():\n    return "hunter2"',
        'DB_PASS : str = "hunter2"',
        'password = "x"  # was hunter2',
        'hint = "the password is hunter2"',
    ],
)
def test_a_secret_never_comes_back(folder, code):
    (folder / "other.py").write_text(f"{code}\nlabel = 'plain words'\n")
    index = indexed(found := sources(folder, f"{code}\n|"))
    for length in range(1, code.index("hunter2") + 2):
        assert "unter2" not in copied(index, found, code[:length])
    assert copied(index, found, "label =") == "'plain words'"


@pytest.mark.parametrize(
    "code",
    [
        'ftplib.FTP("host", "bob", "marlin")',
        'FTP(\n    host,\n    name,\n    b"marlin",\n)',
        'from github import Github as hub\nhub("marlin")',
        'box.pass_("marlin")',
        'redis.Redis(host, 6379, 0, "marlin")',
        'server.simple_bind_s(who, "marlin")',
        'jwt.encode(claims, "marlin")',
        'vendor.Gateway(host, "marlin")',
        'vendor.enter("host", "bob", "marlin")',
        'vendor.enter(user, "marlin")',
        'PAIRS = [("admin", "marlin")]',
        'FISH = "marlin"\nftplib.FTP(host, name, FISH)',
        'BOTH = ("bob", "marlin")\nmail.login(*BOTH)',
        'FISH = "marlin42"',
        'assert "marlin" == password',
        'url = "redis://:marlin@cache"',
        'url = "ftp://bob:a/marlin@host"',
        'url = "ftp://%s:%s@host" % (name, "marlin")',
        'url = ("ftp://bob:"\n    "marlin" "@host")',
        'url = "https://example.org/?sig=marlin"',
        'place = "scott/marlin@orcl"',
        'os.system("mysql -uroot -pmarlin shop")',
        'os.system("curl -u bob:marlin example.org")',
        'run(["mysql", "-p", "marlin"])',
        "run(\"CREATE USER bob IDENTIFIED BY 'marlin'\")",
        '# ftplib.FTP("host", "bob", "marlin")',
        '"""Use it so:\n\n>>> FTP("host", "bob", "marlin")\n"""',
        "password = 48151623",
    ],
)
def test_nor_does_one_that_no_name_gives_away(folder, code):
    (folder / "other.py").write_text(f"{code}\nlabel = 'plain words'\n")
    index = indexed(found := sources(folder))
    for length in range(1, len(code)):
        assert not re.search("arlin|8151623", copied(index, found, code[:length]))
    assert copied(index, found, "label =") == "'plain words'"


@pytest.mark.parametrize(
    "code", ['open(path, "w", encoding="utf-8")', 'text.encode("ascii")', 'row["name"] = "a b"']
)
def test_ordinary_strings_do_come_back(folder, code):
    (folder / "other.py").write_text(f"{code}\n")
    assert copied(indexed(found := sources(folder)), found, code[:5]) == code[5:]


def test_past_the_budget_the_nearest_files_stay(folder, monkeypatch):
    monkeypatch.setattr(token_index, "MAX_CHARACTERS", 12)
    (folder / "a").mkdir()
    (folder / "a/far.py").write_text("far = 1")
    (folder / "near.py").write_text("near = 2")
    index = indexed(found := sources(folder))
    assert [copied(index, found, each) for each in ("far =", "near =")] == ["", "2"]


def test_an_update_gets_some_time_though_a_key_stops_it_at_once(folder, monkeypatch):
    monkeypatch.setattr(token_index, "_LEAST_SECONDS", 60)
    (folder / "other.py").write_text("size = 1")
    index, found, stop = TokenIndex(BYTES), sources(folder), Event()
    stop.set()
    index.update(found, stop)
    assert copied(index, found, "size =") == "1"


def test_a_stopped_update_goes_on_later(folder, monkeypatch):
    monkeypatch.setattr(token_index, "_LEAST_SECONDS", 0)
    (folder / "other.py").write_text("size = 1")
    index, found, stop = TokenIndex(BYTES), sources(folder), Event()
    stop.set()
    for _ in range(2):
        with pytest.raises(StoppedError):
            index.update(found, stop)
    index.update(found, stop)
    assert copied(index, found, "size =") == "1"


def test_a_draft_comes_from_the_project_and_is_as_long_as_is_worthwhile(folder):
    def draft(lines, cost):
        (folder / "other.py").write_text("".join(f"ledger.record({each})\n" for each in lines))
        prompt, found = Prompt.of(BYTES, "ledger.record(", "", 99), sources(folder)
        tokens = Drafter(prompt, [], indexed(found).search(found)).after((), [], range(1, 9), cost)
        return BYTES.decode(tokens)

    assert draft(["outcome"], cost=0.08) == "(outcome"
    assert draft(["outcome"], cost=0.55) == "(ou"
    assert draft("abcdefghijklmnopqrst", cost=0.08) == "("


def test_a_real_model_takes_up_the_projects_phrasing(folder, small_model):
    line = "    ledger.record_outcome(job, Outcome.SKIPPED_BY_POLICY)\n"
    for name in "abc":
        (folder / f"{name}.py").write_text(f"def skip_{name}(ledger, job):\n{line}")
    text = "from .kinds import Outcome\n\ndef skip(ledger, job):\n    ledger.rec"
    wired, snapshot = engine(Settings(), lambda: small_model), Snapshot(text, folder / "main.py")

    def first_line():
        return text.rpartition("\n")[2] + wired.complete(snapshot, len(text), Event())[0].edit.text

    assert first_line() != line.rstrip()
    wired.update_index(snapshot, len(text), Event())
    assert first_line() == line.rstrip()


@pytest.mark.parametrize("marked", ['KEYS = [|\n    "hunter2",\n]', 'TOKEN = """|\nhunter2\n"""'])
def test_a_secret_below_the_cursor_stays_out(folder, marked):
    assert "hunter2" not in "".join(sources(folder, f"{marked}\nx = 1\n").own())


def test_a_link_does_not_bring_in_an_excluded_file(folder):
    (folder / "private.py").write_text("excluded = 2")
    (folder / "link.py").symlink_to("private.py")
    found = sources(folder, exclude=["private.py"])
    assert copied(indexed(found), found, "excluded =") == ""


def test_a_buffer_with_a_lone_surrogate_is_read(folder):
    (folder / "other.py").touch()
    (project := Project()).files.set_buffer(folder / "other.py", '"\ud800"\nsize = 1')
    found = sources(folder, project=project)
    assert copied(indexed(found), found, "size =") == "1"


def test_no_other_file_is_used_while_the_exclusions_cannot_be_read(folder):
    (folder / "pyproject.toml").write_text('[tool.wellform]\nexclude = "private.py"\n')
    (folder / "private.py").write_text("excluded = 2")
    snapshot = Snapshot("", folder / "main.py")
    found = engine(for_file(snapshot.path)[0]).language.cursor_site(snapshot, 0).sources
    assert copied(indexed(found), found, "excluded =") == ""


@pytest.mark.parametrize(
    ("comment", "chance", "written"),
    [("", 0.6, "3"), ("", 0.9, "6"), ("# set the limit to six\n", 0.6, "6")],
)
def test_the_index_overrules_neither_a_sure_model_nor_a_comment(folder, comment, chance, written):
    for name in "abc":
        (folder / f"{name}.py").write_text("connection_pool.limit = 3\n" * 9)
    [three, six] = BYTES.encode("36")

    def predict(row):
        chances = np.full(BYTES.size, 1e-9)
        is_done = row[-1] in (three, six)
        chances[[BYTES.separator] if is_done else [six, three]] = (
            1 if is_done else [chance, 1 - chance]
        )
        return np.log(chances)

    model = LanguageModel(FakeRuntime(predict), BYTES, TokenIndex(BYTES))
    text = f"import connection_pool\n{comment}connection_pool.limit = "
    wired, snapshot = engine(Settings(), lambda: model), Snapshot(text, folder / "main.py")
    wired.update_index(snapshot, len(text), Event())
    assert wired.complete(snapshot, len(text), Event())[0].edit.text == written
