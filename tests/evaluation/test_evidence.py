"""`wellform eval recordings` and `wellform eval stages`."""

import json

import pytest

from command import wellform
from editor import SMALL_MODEL
from marked import engine_with
from scripted import Script
from wellform.core.text import Snapshot
from wellform.evaluation import problems
from wellform.evaluation.ranking import ndcg
from wellform.evaluation.stages import Trial

PROBLEM = {
    "task_id": "t/0",
    "prompt": 'def double(x):\n    """Return twice x."""\n',
    "entry_point": "double",
    "test": "def check(f):\n    assert f(2) == 4\n",
}
RIGHT, WRONG, FLAGGED = "    return 2 * x", "    return x", "    return eval('2 * x')"


def saved(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def results(folder):
    return json.loads((folder / "results.json").read_text())


def test_ndcg_is_the_papers():
    assert ndcg([3] * 12) == 1
    assert ndcg([3]) == pytest.approx(3 / 13.631, rel=1e-4)
    assert ndcg([0, 0, 2]) == pytest.approx(1 / 13.631, rel=1e-4)


def test_recordings_are_measured_before_and_after(tmp_path):
    texts = ["    return (", FLAGGED, "    pass", PROBLEM["prompt"] + WRONG, RIGHT, RIGHT]
    path = saved(tmp_path / "a|b.jsonl", PROBLEM | {"suggestions": texts})
    status, out, _ = wellform("eval", "recordings", path, "--run-code", "--output", tmp_path)
    [prompt] = results(tmp_path)["prompts"]["a|b"]
    assert (status, prompt["relevance"], prompt["order"]) == (0, [0, 1, 0, 2, 3, 3], [3, 4, 5, 1])
    assert r"| a\|b | 6 | 83.3% | 83.3% | 66.7% | 100.0% | 100.0% |" in out
    assert r"| a\|b | 1 | 0.0% | 100.0% | 100.0% |" in out
    [row] = results(tmp_path)["tables"]["NDCG@10"]
    assert row["Ranked"] == round(ndcg([2, 3, 3, 1]), 3) > row["Model's order"]
    assert (tmp_path / "tables.md").read_text() == out
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_no_code_runs_without_the_flag(tmp_path):
    mark = tmp_path / "ran"
    row = PROBLEM | {"suggestions": [f"    return open({str(mark)!r}, 'w')"]}
    status, out, _ = wellform("eval", "filter", saved(tmp_path / "a.jsonl", row))
    assert (status, "NDCG" in out, mark.exists()) == (0, False, False)


def test_a_run_goes_on_where_it_stopped_but_not_under_other_settings(tmp_path):
    rows = [PROBLEM | {"suggestions": [text]} for text in (RIGHT, WRONG)]
    arguments = "eval", "recordings", saved(tmp_path / "a.jsonl", *rows), "--output", tmp_path
    journal = tmp_path / "journal.jsonl"

    def timings(*more):
        assert wellform(*arguments, *more)[0] == 0
        return [prompt["seconds"] for prompt in results(tmp_path)["prompts"]["a"]]

    first = timings()
    journal.write_bytes(journal.read_bytes()[:-20])
    second = timings()
    assert (second[0] == first[0], second[1] == first[1]) == (True, False)
    assert timings("--profile", "paper")[0] != first[0]


@pytest.mark.parametrize(
    "row",
    [
        {"ID": "7", "Prompt": "def f():\r\n"},
        {"task_id": 7, "raw_nl": "Text.", "signature": "f()", "prompt": "def f():\n"},
        {"id": "7", "prompt": "def f():\n"},
    ],
)
def test_each_benchmarks_prompts_are_read(tmp_path, row):
    [problem] = problems.read(saved(tmp_path / "a.jsonl", row))
    assert (problem.name, problem.prompt.text, problem.tests) == ("7", "def f():\n", "")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "has no prompts"),
        ('{"prompt": "x"}\n[]', "a.jsonl:2: expected an object"),
        ("{", ":1:"),
    ],
)
def test_a_bad_file_of_prompts_is_named_before_a_model_loads(tmp_path, content, cause):
    (tmp_path / "a.jsonl").write_text(content)
    status, _, err = wellform("eval", "stages", tmp_path / "a.jsonl", "--model=/none")
    assert (status, cause in err) == (2, True)


def test_each_stage_and_each_repair_is_judged_alone():
    model = Script(["pickle.loads(x) +* 1", "pickle.loads(x)"], repairs=["json.loads(x)"])
    problem = problems.Problem("p", Snapshot("import pickle\n\n\ndef f(x):\n    return "))
    result = Trial(engine_with(model, repair_methods=["p2"]), problem, None).result()
    assert [(each["valid"], each["serious"]) for each in result["stages"].values()] == [
        (False, []),
        (True, ["B301"]),
        (True, ["B301"]),
        (True, []),
    ]
    repaired = [name for name, each in result["methods"].items() if not each["security"]]
    assert ("p2" in repaired, "rules" in repaired) == (True, False)


@pytest.mark.usefixtures("small_model")
def test_stages_with_a_real_model(tmp_path):
    path, model = saved(tmp_path / "a.jsonl", PROBLEM), ("--model", SMALL_MODEL, "--threads", 1)
    status, out, _ = wellform("eval", "stages", path, "--run-code", "--max-tokens", 24, *model)
    assert status == 0
    assert "| repaired | 100.0% | 100.0% | 100.0% | 100.0% |" in out
