"""What the Language Server Protocol prescribes, for clients that are bare or at fault."""

import json
import subprocess

from editor import SCRIPTED_SERVER

INITIALIZE = {"method": "initialize", "params": {"capabilities": {}}}
OPEN = {"uri": "untitled:1", "languageId": "python", "version": 1, "text": "eval(a)"}
TARGET = {"uri": "untitled:1", "version": 1}


def command(name, *arguments):
    params = {"command": f"wellform.{name}", "arguments": arguments}
    return {"method": "workspace/executeCommand", "params": params}


def resolve(data):
    return {"method": "codeAction/resolve", "params": {"title": "Repair", "data": data}}


def test_every_request_gets_its_answer_and_none_a_traceback():
    exchanges = [
        ({"method": "wellform/status"}, -32002),
        ({"method": "shutdown"}, -32002),
        (INITIALIZE, None),
        (INITIALIZE, -32600),
        ({"method": "wellform/status"}, None),
        ({"method": "wellform/nothing"}, -32601),
        ({"method": "textDocument/inlineCompletion", "params": {"position": "here"}}, -32602),
        ({"method": "textDocument/codeAction"}, -32602),
        (resolve("text"), -32602),
        (resolve({"uri": 1, "version": 1}), -32602),
        (resolve(TARGET | {"comment": "1"}), -32602),
        (resolve(TARGET), -32801),  # it was opened too early to count
        (command("nothing"), -32602),
        (command("accept"), -32602),
        (command("accept", {"additions": 1}), -32602),
        (command("repair", None), -32602),
        (command("repair", TARGET, TARGET), -32602),
        (command("apply", {"title": "Repair", "data": []}), -32602),
        (command("apply", {"title": "Repair", "edit": {"changes": 1}}), -32602),
        ({"method": "shutdown"}, None),
        ({"method": "wellform/status"}, -32600),
    ]

    def send(message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()

    with subprocess.Popen(SCRIPTED_SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        send({"method": "textDocument/didOpen", "params": {"textDocument": OPEN}})
        for number, (request, code) in enumerate(exchanges):
            send({"id": number, **request})
            headers = list(iter(server.stdout.readline, b"\r\n"))
            answer = json.loads(server.stdout.read(int(headers[0].split()[1])))
            assert (answer["id"], answer.get("error", {}).get("code")) == (number, code), request
            assert "traceback" not in str(answer).lower()


async def test_a_client_without_literals_gets_commands(start):
    fields = {"repairs": ["x = int(input())"]}
    editor = await start(script_fields=fields, literals=False, pull=True)
    assert editor.capabilities.diagnostic_provider.inter_file_dependencies
    for title, repaired in [
        ("literal_eval", "ast.literal_eval(input())"),
        ("model", "int(input())"),
    ]:
        buffer = editor.open("x = eval(input())\n")
        offered = await editor.actions(buffer)
        assert {each.command for each in offered} == {"wellform.apply"}
        await editor.execute(next(each for each in offered if title in each.title))
        assert buffer.text.endswith(f"x = {repaired}\n")
