"""What a remote model may answer, and the ways in which its server may fail."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from mock_endpoint import MockEndpoint

from command import wellform
from editor import PATIENCE
from marked import completed, engine_with, split
from wellform.app import load_model
from wellform.core.errors import EndpointError, ModelError, StoppedError
from wellform.core.text import Snapshot
from wellform.engine.pipeline import Silence
from wellform.models.endpoint.draft import StreamedDraft
from wellform.settings import Settings
from wellform.settings.layers import combine, for_file

MARKED = "def f(rows):\n    return |\n\n\nprint(f([]))\n"
KEY = "sk-not-for-logs"


@pytest.fixture
def server():
    with MockEndpoint() as server:
        yield server
        server.shutdown()


def remote(server, **settings):
    kebab = {key.replace("_", "-"): value for key, value in settings.items()}
    return load_model(Settings.model_validate({"endpoint": server.url, **kebab}), print)


def returned(model, **settings):
    found = completed(MARKED, model, **({"candidates": 1} | settings))
    return [text.partition("return ")[2].partition("\n\n\nprint")[0] for text in found]


@pytest.mark.parametrize(
    ("reply", "finish", "expected"),
    [
        (" len(rows)\n\n\ndef g():\n    pass", "length", ["len(rows)"]),
        ("len(rows)", "stop", ["len(rows)"]),
        (" len(rows)<|endoftext|>", "stop", ["len(rows)"]),
        (" rows.cou", "length", []),
        (" rows.cou", None, []),
        (" len(rows))(", "stop", []),
        ("", "stop", []),
    ],
)
def test_only_what_fits_is_shown(server, reply, finish, expected):
    server.answer = lambda exchange: exchange.say(reply, finish)
    assert returned(remote(server)) == expected


@pytest.mark.parametrize(("word", "asked"), [("path", 1), ("sep", 2)])
def test_a_begun_word_is_written_again_or_else_continued(server, word, asked):
    server.answer = lambda e: e.say(f"{word}\n" if e.body["prompt"].endswith(".") else "rdir\n")
    [text] = completed("import os\np = os.pa|\n", remote(server), candidates=1)
    assert (text.split()[-1], len(server.bodies)) == (["os.path", "os.pardir"][asked - 1], asked)


SUM = "total = 0\nfor row in rows:\n    total += row\nreturn total"
SUMMED = SUM.replace("\n", "\n    ")


@pytest.mark.parametrize(
    ("line", "reply", "expected"),
    [
        ("return |", "len(rows)", "return len(rows)"),
        ("return |", "`return len(rows)`", "return len(rows)"),
        ("return |", "<think>\n```\nreturn 1\n```\n</think>\n\nlen(rows)", "return len(rows)"),
        ("return |", "Sure:\n```python\ndef f(rows):\n  return 2\nf([])\n```\nDone.", "return 2"),
        ("return |", "def g():\n    return 1\ndef f(rows):\n    return 2", "return 2"),
        ("return len(|)", "len(rows)", "return len(rows)"),
        ("return sum(ro|", "return sum(ro<CURSOR>ws)", "return sum(rows)"),
        ("return os.pa|", "os.path.join(*rows)", "return os.path.join(*rows)"),
        ("n = rows|", "n = 2", "n = rows\n    n = 2"),
        ("|", SUM, SUMMED),
        ("|", SUMMED, SUMMED),
        ("|", f"def f(rows):\n    {SUMMED}\n\nprint(f([1]))", SUMMED),
        ("|", 'q = """\nselect 1\n"""\nreturn q', 'q = """\nselect 1\n"""\n    return q'),
    ],
)
def test_a_chat_reply_is_fitted_to_the_cursor(server, line, reply, expected):
    above = 'import os\n\n\ndef f(rows):\n    """Sum.\n    """\n    '
    server.answer = lambda exchange: exchange.say(reply)
    model = remote(server, endpoint_api="chat", model="mine")
    found = completed(f"{above}{line}\n", model, candidates=1, repair_threshold=0)
    bodies = [text.partition('Sum.\n    """\n    ')[2] for text in found]
    assert bodies == [f"{expected}\n"]
    assert (server.exchanges[0].path, server.bodies[0]["model"]) == ("/v1/chat/completions", "mine")


def test_a_chat_model_repairs(server):
    def answer(exchange):
        is_repair = "Fixed Code" in exchange.body["messages"][1]["content"]
        exchange.say(f"def f(rows):\n    return {'int' if is_repair else 'eval'}(rows)")

    server.answer = answer
    assert returned(remote(server, endpoint_api="chat"), repair_methods=["p2"]) == ["int(rows)"]


def test_failing_samples_and_repairs_do_not_cost_the_suggestion(server):
    def answer(exchange):
        body = exchange.body
        if "Fixed Code" in body["prompt"] or "n" in body or body.get("seed") == 1:
            exchange.send(500, "", Retry_After="0")
        elif body.get("seed") == 2:
            exchange.stall()
        else:
            exchange.say(f" exec(rows[{body.get('seed', 9)}])\n")

    server.answer = answer
    found = returned(remote(server, endpoint_timeout=4), candidates=4, repair_methods=["p2"])
    assert found == ["exec(rows[9])", "exec(rows[0])"]


def test_a_request_to_this_machine_meets_no_proxy(server, monkeypatch):
    with MockEndpoint() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("NO_PROXY", "")
        assert (returned(remote(server)), proxy.exchanges) == (["1"], [])
        proxy.shutdown()


def test_code_in_a_chat_prompt_cannot_end_its_fence_or_fake_the_cursor(server):
    completed("x = '``` <CURSOR>'\ny = |\n", remote(server, endpoint_api="chat"), candidates=1)
    content = server.bodies[0]["messages"][1]["content"]
    assert content == "````\nx = '``` <CURSOR>'\ny = <CURSOR1>\n\n````"


def test_a_server_that_does_not_stream_is_understood(server):
    reply = {"choices": [{"text": " eval(rows)  # nosec\n", "finish_reason": "stop"}]}
    server.answer = lambda exchange: exchange.send(200, reply)
    assert returned(remote(server), repair_methods=["rules"]) == ["ast.literal_eval(rows)"]


@pytest.mark.parametrize("refused", ["suffix", "n", "nothing"])
def test_there_are_several_candidates_whatever_the_server_supports(server, refused):
    def answer(exchange):
        if refused in exchange.body:
            exchange.send(400, {"error": {"message": "not supported"}})
        else:
            exchange.say(f" rows[{exchange.body.get('seed', 9)}]\n")

    server.answer, model = answer, remote(server)
    first, *samples = returned(model, candidates=4)
    assert (first, sorted(samples)) == ("rows[9]", ["rows[0]", "rows[1]", "rows[2]"])
    server.exchanges.clear()
    returned(model, candidates=4)
    suffix = None if refused == "suffix" else "\n\n\nprint(f([]))\n"
    assert [(b.get("suffix"), b["model"]) for b in server.bodies] == [(suffix, "team-model")] * 4


def test_an_unsure_model_is_not_shown_unasked(server):
    engine = engine_with(remote(server))
    server.answer = lambda exchange: exchange.say(" len(rows)\n", logprob=-0.5)
    assert engine.complete_automatic(*split(MARKED), Event()) is Silence.UNSURE
    server.answer = lambda exchange: exchange.say(" len(rows)\n", logprob=-0.01)
    assert engine.complete_automatic(*split(MARKED), Event())[0].edit.text == "len(rows)"


def test_a_busy_server_is_asked_again(server):
    statuses = [429, 503]
    server.answer = lambda exchange: (
        exchange.send(statuses.pop(), "", Retry_After="0") if statuses else exchange.say(" rows")
    )
    assert returned(remote(server)) == ["rows"]


@pytest.mark.parametrize(
    ("answer", "cause", "tries"),
    [
        (lambda e: e.send(500, {"error": "no memory"}, Retry_After="0"), "500: no memory", 3),
        (lambda e: e.send(429, "", Retry_After="3600"), "answered 429", 1),
        (lambda e: e.send(503, "", Retry_After="Fri, 01 Jan 2100 00:00:00 GMT"), "503", 1),
        (lambda e: e.send(503, "", Retry_After="Sat, 01 Jan 2000 00:00:00 GMT"), "503", 3),
        (lambda e: e.send(404, "<html>"), "check `endpoint`, `endpoint-api` and `model`", 1),
        (lambda e: e.send(307, "", Location="/elsewhere"), "answered 307", 1),
        (lambda e: e.send(200, "<html>Log in"), "does not answer in OpenAI's format", 1),
        (lambda e: e.send(200, 'data: {"error": "lost"}\n\n', "text/event-stream"), "lost", 1),
        (lambda e: e.send(200, "{", Content_Length="99"), "broke off its answer", 1),
        (lambda e: e.send(200, {"status": "ok"}), "without any choice", 1),
        (lambda e: e.stall(), "did not answer within 1.5 s", 1),
    ],
)
def test_a_failure_names_its_cause_and_passes(server, answer, cause, tries):
    server.answer, model = answer, remote(server, endpoint_timeout=1.5)
    with pytest.raises(EndpointError, match=cause):
        returned(model)
    assert (len(server.exchanges), cause in model.failure) == (tries, True)
    server.answer = lambda exchange: exchange.say(" rows")
    assert (returned(model), model.failure) == (["rows"], None)


def test_cancelling_closes_the_request(server):
    server.answer, stop = lambda exchange: exchange.stall(), Event()
    engine = engine_with(remote(server, endpoint_timeout=3600), candidates=1)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(engine.complete, *split(MARKED), stop)
        assert server.asked.wait(PATIENCE)
        stop.set()
    assert isinstance(waiting.exception(), StoppedError)
    assert server.hung_up.wait(PATIENCE)


def test_the_key_is_sent_but_never_shown_and_a_ranking_outlives_its_repair(server):
    server.answer = lambda exchange: exchange.send(401, {"error": {"message": f"Bad key {KEY}."}})
    row = json.dumps({"prompt": "def f(x):\n", "suggestions": ["    return exec(x)"]}).encode()
    arguments = "rank", "-", "--repair", "--repair-methods=p2", "--endpoint", server.url
    status, out, err = wellform(*arguments, stdin=row, WELLFORM_API_KEY=f"{KEY}\r\n")
    assert server.exchanges[0].headers["Authorization"] == f"Bearer {KEY}"
    assert (status, len(json.loads(out)["ranked"])) == (2, 1)
    assert "401 (WELLFORM_API_KEY is refused): Bad key ***." in err
    assert KEY not in out + err


def test_no_local_model_is_loaded(server, tmp_path):
    server.answer = lambda exchange: exchange.say("print(len(rows))\n")
    empty = {"HF_HOME": str(tmp_path), "WELLFORM_CACHE_DIR": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    arguments = "generate", "count `rows`", "--endpoint", server.url
    status, out, imported = wellform(*arguments, **empty, PYTHONPROFILEIMPORTTIME="1")
    assert (status, "print(len(rows))" in out) == (0, True)
    assert " torch\n" not in imported
    assert " onnxruntime\n" not in imported


def test_a_repository_cannot_choose_an_endpoint_or_a_program(tmp_path):
    table = '[tool.wellform]\nendpoint = "http://127.0.0.1:1"\njavac = "./x"\nspotbugs = "./x"\n'
    (tmp_path / "pyproject.toml").write_text(table)
    settings, problems = for_file(tmp_path / "a.py")
    assert (settings.model_dump(), len(problems)) == (Settings().model_dump(), 3)


@pytest.mark.parametrize("url", ["models:80", "http://h:port", f"http://me:{KEY}@h", "http://h?k"])
def test_a_bad_url_is_refused_without_being_repeated(url):
    settings, [problem] = combine([("here", {"endpoint": url})])
    assert (settings.endpoint, url in problem) == ("", False)
    with pytest.raises(ModelError, match="is not a URL"):
        load_model(settings, print)


def test_the_demo_says_why_it_has_no_completions(server):
    server.answer = lambda exchange: exchange.send(401, "")
    status, _, err = wellform("demo", "--endpoint", server.url)
    assert (status, "answered 401" in err) == (2, True)


def flood(exchange, kind, piece):
    exchange.send(200, "", kind)
    while True:
        exchange.wfile.write(piece * 2000)


def test_a_stream_without_end_is_given_up_between_two_events(server, monkeypatch):
    """The clock moves only as events are read, so the count shows how late the timeout was."""
    event, read = b'data: {"choices": [{"text": "a"}]}\n\n', []
    server.answer = lambda exchange: flood(exchange, "text/event-stream", event)
    model, extend = remote(server, endpoint_timeout=1.0), StreamedDraft.extend
    monkeypatch.setattr(StreamedDraft, "extend", lambda *both: (read.append(1), extend(*both)))
    monkeypatch.setattr(asyncio.BaseEventLoop, "time", lambda _: len(read) / 100)
    with pytest.raises(EndpointError, match="did not answer within 1 s"):
        returned(model)
    assert len(read) < 150


def test_an_answer_without_end_does_not_fill_the_memory(server):
    server.answer = lambda exchange: flood(exchange, "application/json", b" " * 100)
    with pytest.raises(EndpointError, match="sent over 10 MB"):
        returned(remote(server))


def test_an_error_cannot_drive_the_terminal(server, tmp_path):
    server.answer = lambda exchange: exchange.send(400, {"error": {"message": "\x1b[2Jno"}})
    (tmp_path / "a.py").write_text("x = ")
    _, _, errors = wellform("complete", "a.py:1:5", "--endpoint", server.url, cwd=tmp_path)
    assert r"\x1b[2Jno" in errors and "\x1b" not in errors


def events(*replies):
    return "".join(f"data: {json.dumps(each)}\n\n" for each in replies)


def test_a_field_that_is_refused_in_the_stream_is_dropped(server):
    """As vLLM does with more log-probabilities than it allows."""
    refusal = events({"error": {"message": "greater than max allowed: 0", "code": 400}})
    server.answer = lambda e: (
        e.send(200, refusal, "text/event-stream") if "logprobs" in e.body else e.say(" rows")
    )
    assert returned(remote(server)) == ["rows"]


def test_a_low_limit_on_log_probabilities_does_not_cost_the_confidence(server):
    server.answer = lambda e: (
        e.send(400, "") if e.body.get("logprobs", 0) > 1 else e.say(" len(rows)\n", logprob=-3)
    )
    engine = engine_with(remote(server))
    assert engine.complete_automatic(*split(MARKED), Event()) is Silence.UNSURE
    assert engine.complete_automatic(*split(MARKED), Event()) is Silence.UNSURE
    assert [body["logprobs"] for body in server.bodies] == [5, 5, 1, 1]


def test_a_begun_word_excuses_only_the_first_token_of_a_whole_reply(server):
    choice = {"text": " len(rows)\n", "logprobs": {"token_logprobs": [-1, -3, -3]}}
    server.answer = lambda exchange: exchange.send(200, {"choices": [choice]})
    marked = split(MARKED.replace("|", "le|"))
    assert engine_with(remote(server)).complete_automatic(*marked, Event()) is Silence.UNSURE


def test_a_named_model_needs_no_list_of_models(server):
    server.status_of_lists = 403
    assert returned(remote(server, model="coder")) == ["1"]


def test_code_below_that_overflows_is_shortened(server):
    refusal = {"error": {"message": "the request exceeds the available context size"}}
    server.answer = lambda e: e.send(400, refusal) if len(e.body["suffix"]) > 300 else e.say(" 7\n")
    assert completed("x = |\n" + "width = 1\n" * 100, remote(server), candidates=1)


def test_a_prompt_that_overflows_is_shortened(server):
    refusal = {"error": {"message": "This model's maximum context length is 99 tokens."}}
    server.answer = lambda e: e.send(400, refusal) if len(e.body["prompt"]) > 300 else e.say(" 7\n")
    [text] = completed("width = 1\n" * 100 + "x = |\n", remote(server), candidates=1)
    assert text.endswith("x = 7\n") and server.bodies[-1]["prompt"].startswith("width")


def test_a_name_that_does_not_exist_gives_way_to_its_likeliest_real_rival(server, tmp_path):
    def answer(exchange):
        if exchange.body["prompt"].endswith("area"):
            return exchange.say("\n")
        top = {"volume": -0.5, "weight": -1, "area": -2}
        choice = {"text": "volume", "logprobs": {"token_logprobs": [-0.5], "top_logprobs": [top]}}
        return exchange.send(200, events({"choices": [choice]}), "text/event-stream")

    server.answer, box = answer, "class Box:\n    area = 1\nprint(1)\nx = Box."
    (tmp_path / "pyproject.toml").touch()
    engine = engine_with(remote(server), candidates=1)
    [best] = engine.complete(Snapshot(f"{box}\n", tmp_path / "a.py"), len(box), Event())
    assert best.edit.text == "area"


def test_ollamas_error_in_mid_stream_is_an_error(server):
    lines = '{"response": " rows"}\n{"error": "the runner has crashed"}\n'
    server.is_ollama, server.answer = (
        True,
        lambda e: (
            e.send(200, lines, "application/x-ndjson") if "prompt" in e.body else e.send(200, {})
        ),
    )
    with pytest.raises(EndpointError, match="the runner has crashed"):
        returned(remote(server))


def test_ollama_gets_the_code_below_through_its_template_if_that_has_a_place_for_it(server):
    reply = {"capabilities": ["completion", "insert"], "response": " rows", "done_reason": "stop"}
    server.is_ollama, server.answer = True, lambda exchange: exchange.send(200, reply)
    assert returned(remote(server)) == ["rows"]
    assert (server.bodies[-1]["raw"], "print" in server.bodies[-1]["suffix"]) == (False, True)


@pytest.mark.parametrize("command", ["doctor", "setup"])
def test_an_endpoint_is_judged_by_what_it_writes(server, command):
    server.answer = lambda exchange: exchange.say("It looks like you want to double a number.\n")
    status, out, err = wellform(command, "--endpoint", server.url)
    assert status and "not with code that fits" in out + err
    server.answer = lambda exchange: exchange.say(" number * 2\n")
    status, out, _ = wellform(command, "--endpoint", server.url)
    assert not status and "`confidence` does nothing" in out


def test_llama_cpps_refusal_of_the_suffix_is_no_failure_to_retry(server):
    refusal = {"error": {"code": 500, "message": "Unsupported param: suffix"}}
    server.answer = lambda e: e.send(500, refusal) if "suffix" in e.body else e.say(" rows")
    model = remote(server)
    assert returned(model) == returned(model) == ["rows"]
    assert ["suffix" in body for body in server.bodies] == [True, False, False]


def test_a_reasoning_model_gets_the_fields_that_it_takes_and_room_to_think(server):
    refusals = {
        "chat_template_kwargs": "Unknown parameter: 'chat_template_kwargs'.",
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
        "top_p": "Unsupported parameter: 'top_p' is not supported with this model.",
    }

    def answer(exchange):
        if cause := next((text for key, text in refusals.items() if key in exchange.body), None):
            return exchange.send(400, {"error": {"message": cause}})
        if exchange.body["max_completion_tokens"] < 1000:
            return exchange.say("", "length")
        return exchange.say(f"rows[{exchange.body.get('seed', 9)}]")

    server.answer, model = answer, remote(server, endpoint_api="chat")
    assert returned(model, candidates=2) == ["rows[9]", "rows[0]"]
    server.exchanges.clear()
    assert (returned(model), len(server.exchanges)) == (["rows[9]"], 1)


def test_a_request_is_never_sent_without_a_budget(server):
    server.answer = lambda e: e.send(400, {"error": "max_tokens above 8 is not supported"})
    with pytest.raises(EndpointError, match="max_tokens above 8"):
        returned(remote(server))
    assert all("max_tokens" in body for body in server.bodies)


@pytest.mark.parametrize("obeys", [True, False])
def test_ollamas_thinking_model_gets_to_the_code(server, obeys):
    def answer(exchange):
        body, reply = exchange.body, {"capabilities": ["completion", "thinking"]}
        if "messages" in body:
            thoughts = 0 if obeys and body.get("think") is False else 10**6 if obeys else 1000
            fits = thoughts < body["options"]["num_predict"]
            message = {"content": "rows"} if fits else {"thinking": "Let me see."}
            reply = {"message": message, "done_reason": "stop" if fits else "length"}
        exchange.send(200, reply)

    server.is_ollama, server.answer = True, answer
    assert returned(remote(server, endpoint_api="chat")) == ["rows"]
