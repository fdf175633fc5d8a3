"""The released commands, flags, exit statuses, JSON keys, settings and checkpoints still work."""

import json
import re
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
from surface import HERE, SURFACE, assert_kept, keys

from command import wellform
from editor import SMALL_MODEL
from wellform.cli.main import main
from wellform.settings import Settings

SETTINGS = tomllib.loads((HERE / "settings.toml").read_text())
MODEL = ("--model", SMALL_MODEL, "--threads", "1")
TREE = ("--generator", "tree", "--tree-model", HERE / "format-1")
FLAGGED = "import yaml\n\nyaml.load(input())\n"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "1000")
    monkeypatch.setenv("NO_COLOR", "1")

    def run(*arguments, status=0):
        try:
            actual = main(list(map(str, arguments)))
        except SystemExit as stop:
            actual = stop.code
        output = capsys.readouterr()
        assert actual == status, output
        return output

    return run


def flags(help_text):
    """`--flag` for a switch, `--flag=` if it takes a value, and `--flag=choice` for each choice."""
    for line in re.findall(r"^  (-\S+(?: \S+)*)", help_text, re.MULTILINE):
        spellings = [each.split(" ", 1) for each in line.split(", ")]
        value = "".join(spellings[-1][1:])
        for name, *_ in spellings:
            yield name + "=" * bool(value)
        if "|" in value or "{" in value:
            yield from (f"{name}={choice}" for choice in re.findall(r"[\w-]+", value))


@pytest.mark.parametrize("command", [part for part in SURFACE if part.startswith("wellform")])
def test_commands_and_their_flags(run, command):
    assert_kept(command, flags(run(*command.split()[1:], "--help").out))


@pytest.mark.parametrize(
    "name", ["check", "decoding", "memory", "overhead", "scale", "tree", "typing"]
)
def test_benchmark_names(run, name):
    run("bench", name, "--help")  # arguments are judged in order, so a wrong name never gets help


@pytest.mark.parametrize(
    "line",
    [
        "",
        "nothing",
        "eval nothing",
        "bench nothing --help",
        "serve --candidates 0 --help",
        "check --nothing .",
        "check missing.py",
        "rank missing.jsonl",
        "complete missing.py",
        "complete missing.py:1:1",
        "train missing.jsonl --output model",
    ],
)
def test_bad_usage_or_input_exits_with_2(run, line):
    run(*line.split(), status=2)


def test_check_exit_statuses(run):
    Path("app.py").write_text(FLAGGED)
    run("check", "app.py", status=1)
    run("check", "--diff", "app.py", status=1)
    run("check", "--fix", "app.py")
    run("check", "app.py")


@pytest.mark.parametrize("form", ["json", "sarif"])
def test_check_reports(run, form):
    Path("app.py").write_text(FLAGGED)
    Path("broken.py").write_text("def (\n")
    for name, status, part in ("app.py", 1, "finding"), ("broken.py", 2, "failure"):
        report = json.loads(run("check", "--output-format", form, name, status=status).out)
        assert_kept(f"check {form}: {part}", keys(report))
    assert report[0]["code"] == "unchecked" if form == "json" else report["version"] == "2.1.0"


def test_rank(run):
    suggestions = ["    return eval(x)", {"generated_text": "    return x"}]
    Path("good.jsonl").write_text(json.dumps({"prompt": "def f(x):\n", "suggestions": suggestions}))
    assert_kept("rank: line", keys(json.loads(run("rank", "good.jsonl").out)))
    Path("bad.jsonl").write_text("not JSON\n")
    assert_kept("rank: bad line", keys(json.loads(run("rank", "bad.jsonl", status=2).out)))


def test_complete(run, small_model):
    Path("app.py").write_text("def double(number):\n    return ")
    always_flagged = ("--line-length", "1", "--repair-threshold", "0")
    output = run("complete", "app.py:2:12", "--json", "-n", "1", *always_flagged, *MODEL)
    assert_kept("complete --json", keys(json.loads(output.out)))


def test_generate(run):
    output = run("generate", "sort `rows`", "--json", "--line-length", "1", *TREE)
    assert_kept("generate --json", keys(json.loads(output.out)))
    run("generate", "word " * 201, *TREE, status=2)


def test_a_checkpoint_of_format_1_gives_the_same_answers():
    answers = {
        "get the length of `queue`": "len(queue)",
        "sort `prices`": "sorted(prices)",
        "print `total`": "print(total)",
    }
    status, out, _ = wellform("generate", "-", "--json", *TREE, stdin="\n".join(answers).encode())
    lines = map(json.loads, out.splitlines())
    assert {line["intent"]: line["candidates"][0]["code"] for line in lines} == answers
    assert status == 0


def test_the_keys_of_a_recipe(tmp_path):
    recipe = ("--config", HERE / "recipe.toml", "--epochs", "1", "--threads", "1")
    status, _, err = wellform("train", HERE / "pairs.jsonl", "--output", tmp_path, *recipe)
    assert status == 0, err


def test_doctor_and_the_cache_variable(run, small_model, monkeypatch, tmp_path):
    run("doctor", *MODEL, "--generator", "lm")
    monkeypatch.setenv("WELLFORM_CACHE_DIR", str(tmp_path))
    run("doctor", *MODEL, "--generator", "lm", status=1)


def test_the_key_variable_reaches_the_endpoint(run, monkeypatch):
    seen = set()

    class Refusal(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.add(self.headers["Authorization"])
            self.send_error(401)

    monkeypatch.setenv("WELLFORM_API_KEY", "key")
    with HTTPServer(("127.0.0.1", 0), Refusal) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        run("doctor", "--endpoint", url, "--model", "any", status=1)
        server.shutdown()
    assert seen == {"Bearer key"}


@pytest.mark.parametrize(("key", "values"), (SETTINGS["project"] | SETTINGS["user"]).items())
def test_settings_and_their_flags_take_their_values(run, key, values):
    commands = [name for name in ("serve", "rank") if f"--{key}=" in SURFACE[f"wellform {name}"]]
    for value in values:
        Settings.model_validate({key: value})
        for name in commands:
            run(name, f"--{key}", ",".join(value) if isinstance(value, list) else value, "--help")


def test_a_pyproject_with_every_setting_draws_no_complaint(run):
    Path("empty.py").touch()
    without = run("check", "empty.py")
    chosen = {key: json.dumps(values[-1]) for key, values in SETTINGS["project"].items()}
    lines = [f"{key} = {value.replace(':', ' =')}" for key, value in chosen.items()]
    Path("pyproject.toml").write_text("\n".join(["[tool.wellform]", *lines]))
    assert run("check", "empty.py") == without


def test_the_extension_s_settings_and_commands():
    manifest = json.loads((HERE.parents[1] / "client-vscode/package.json").read_text("utf-8"))
    contributes, settings = manifest["contributes"], []
    for section in contributes["configuration"]:
        for name, schema in section["properties"].items():
            choices = schema.get("items", schema).get("enum", [])
            settings += [f"{name}: {schema['type']}", *(f"{name}={each}" for each in choices)]
    assert_kept("extension: settings", settings)
    assert_kept("extension: commands", [each["command"] for each in contributes["commands"]])
