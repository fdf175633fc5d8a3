"""Flask's responses, and its debugger."""

from dataclasses import replace

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.values import Value
from wellform.python.analyzers.flow.effects import responses
from wellform.python.analyzers.flow.effects.responses import RESPONSE


def make_response(call: Call) -> Value:
    if not call.given:
        return responses.made(call, [], None, None, is_html=True)
    first = call.argument(0)
    responses.respond(
        replace(call, args=[containers.sequence(call.args) if call.args[1:] else first])
    )
    return first if RESPONSE in first.origins else call.fresh(RESPONSE)


def send_file(call: Call) -> Value:
    if not any(name.startswith("io.") for name in call.argument(0).names):
        call.reach("path", *call.every(0, "path_or_file"))
    return call.fresh(RESPONSE)


def run(call: Call) -> None:
    is_app = call.origin.startswith("flask") or call.origin.endswith(("app.run", "application.run"))
    if is_app and call.is_set(True, "debug", "use_debugger"):
        call.flag("debugger")
