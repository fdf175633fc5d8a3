"""`wellform rank --language java`, with a real compiler and a real analyzer."""

import json
import shlex
from pathlib import Path

import pytest

from command import wellform
from scripted import Script
from tools import PREFIX, tool
from wellform.core.text import Snapshot
from wellform.engine.pipeline import RankingEngine
from wellform.java.javac import Javac
from wellform.java.language import Java
from wellform.settings import Settings

PROMPT = "package shop;\n\npublic class Names {\n    static boolean isRoot(String name) {\n"
FLAWED = '        return name == "root";'
SOUND = '        return "root".equals(name);'
NESTED = 'db.execute("DROP \\0é " + name); db.equals(new Object() { });'
QUERY = (
    "import java.sql.*;\nclass Names {\n"
    "    static void drop(Statement db, String name) throws SQLException {\n"
)


@pytest.fixture
def analyzer(monkeypatch):
    found = tool("spotbugs", "findbugs")
    if Path(found).name == "findbugs":
        tool(str(PREFIX / "bin/java"))
        monkeypatch.setenv("JAVA_HOME", str(PREFIX))
    return found


def program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def rank(rows, *arguments, **env):
    lines = "\n".join(map(json.dumps, rows)).encode()
    status, out, err = wellform("rank", "-", "--language=java", *arguments, stdin=lines, **env)
    return status, [json.loads(line)["ranked"] for line in out.splitlines()], err


def test_a_file_is_compiled_and_analysed_in_a_few_runs(tmp_path, analyzer):
    log = shlex.quote(str(tmp_path / "log"))
    javac, spotbugs = (
        program(tmp_path / Path(real).name, f'echo {name} >>{log}; exec {shlex.quote(real)} "$@"')
        for name, real in (("javac", tool("javac")), ("spotbugs", analyzer))
    )
    lacking_returns = [f"        name.charAt({n});" for n in range(12)]
    rows = [
        {"prompt": PROMPT, "suggestions": [FLAWED, "return nowhere;", *lacking_returns, SOUND]},
        {"prompt": 1},
        {
            "prompt": QUERY.replace("\n", "\r\n"),
            "suggestions": [NESTED],
        },
    ]
    status, [names, bad, [query]], _ = rank(rows, f"--javac={javac}", f"--spotbugs={spotbugs}")
    assert (status, bad) == (2, [])
    assert [(each["index"], each["unchecked"]) for each in names] == [(14, []), (0, [])]
    assert (names[0]["code"], names[0]["quality"]) == (f"{PROMPT}{SOUND}\n    }}\n}}\n", 1)
    [finding] = names[1]["findings"]
    assert (finding["code"], finding["line"]) == ("ES_COMPARING_PARAMETER_STRING_WITH_EQ", 5)
    assert finding["message"].endswith(" in Names.isRoot(String)")
    assert ("security", 4) in [(f["factor"], f["line"]) for f in query["findings"]]
    assert not query["unchecked"]
    assert query["code"].endswith("\r\n    }\r\n}\r\n")
    runs = (tmp_path / "log").read_text().split()
    assert runs.count("spotbugs") == 1
    assert runs.count("javac") <= 5


def test_a_repair_must_compile_lose_the_finding_and_use_its_input(analyzer):
    model = Script(repairs=["return name.nope();", "return name.isEmpty();", SOUND], raw=True)
    settings = Settings.model_validate({"repair-methods": ["rules", "p3"]})
    engine = RankingEngine(java := Java(tool("javac"), analyzer), java, lambda: model, settings)
    best, original = engine.rank(Snapshot(PROMPT), [FLAWED], repair=True)
    assert (best.verdict, best.edit.text) == (
        "Q 1.00: no findings, repaired",
        f"{SOUND}\n    }}\n}}",
    )
    assert not original.candidate.repaired
    assert "        // Fix: At line 5, Comparison of String" in model.requests[0].prefix


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo 'Error: no heap'; exit 1", "Error: no heap"),
        ("exit 0", "its report cannot be read"),
        ("echo '<BugCollection/>' >report.xml", "could not read its classes"),
    ],
)
def test_an_analyzer_that_fails_leaves_a_suggestion_unchecked(tmp_path, script, reason):
    java = Java(tool("javac"), str(program(tmp_path / "spotbugs", script)))
    [only] = RankingEngine(java, java, Script, Settings()).rank(
        Snapshot(PROMPT), [SOUND], repair=False
    )
    assert only.verdict == "Q 0.00: unchecked"
    assert reason in only.gaps[0].reason


def test_without_an_analyzer_suggestions_are_still_compiled(tmp_path):
    row = {"prompt": PROMPT, "suggestions": ["return 1;", FLAWED]}
    status, [[only]], _ = rank([row], f"--javac={tool('javac')}", PATH=str(tmp_path))
    assert (status, only["index"], only["findings"]) == (0, 1, [])
    assert "no `spotbugs` on PATH" in only["unchecked"][0]


def test_without_a_jdk_the_error_says_so(tmp_path):
    status, rows, err = rank([{"prompt": PROMPT, "suggestions": [SOUND]}], PATH=str(tmp_path))
    assert (status, rows) == (2, [])
    assert "Java needs a JDK" in err


def test_a_program_that_crashes_the_compiler_fails_alone():
    deep = f"class A {{ int n = {'(' * 20000}1{')' * 20000}; }}"
    assert list(Javac(tool("javac")).errors([deep, "class A {}"])) == [deep]
