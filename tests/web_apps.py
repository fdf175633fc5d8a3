"""One view in each web framework, run before and after its repair. Servers are on the loopback."""

import asyncio
import textwrap
from typing import NamedTuple
from unittest.mock import patch

from repairing import before_and_after, source

_FLASK = """
    from flask import Flask, Response, make_response, redirect, request
    from flask import jsonify, render_template_string, send_file

    app = Flask(__name__)

    @app.get("/")
    def view():
        name = request.args["name"]
    BODY
"""
_QUART = """
    from quart import Quart, redirect, request, send_file

    app = Quart(__name__)

    @app.get("/")
    async def view():
        name = request.args["name"]
    BODY
"""
_DJANGO = """
    from django.http import HttpResponse, HttpResponseRedirect
    from django.template import Context, Template
    from django.utils.safestring import mark_safe

    def view(request):
        name = request.GET["name"]
    BODY
"""
_FASTAPI = """
    from fastapi import FastAPI
    from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse

    app = FastAPI()

    @app.get("/")
    def view(name: str):
    BODY
"""
_AIOHTTP = """
    from aiohttp import web

    async def view(request):
        name = request.query["name"]
    BODY
"""
_TORNADO = """
    import tornado.web

    class View(tornado.web.RequestHandler):
      def get(self):
        name = self.get_argument("name", strip=False)
    BODY
"""


class Answer(NamedTuple):
    status: int
    text: str
    headers: dict[str, str]


def _answer(status, body, headers):
    return Answer(status, body.decode(), {key.lower(): value for key, value in headers.items()})


def _ask_flask(program, name):
    reply = program.app.test_client().get(query_string={"name": name})
    return _answer(reply.status_code, reply.data, reply.headers)


async def _ask_quart(program, name):
    reply = await program.app.test_client().get("/", query_string={"name": name})
    return _answer(reply.status_code, await reply.get_data(), reply.headers)


def _ask_django(program, name):
    """The settings are lent for the request, since other tests configure their own."""
    from django.conf import UserSettingsHolder, global_settings, settings
    from django.core.exceptions import SuspiciousOperation
    from django.template import Engine
    from django.test import RequestFactory

    old, settings._wrapped = settings._wrapped, UserSettingsHolder(global_settings)
    settings.ALLOWED_HOSTS, settings.USE_I18N = ["localhost"], False
    try:
        with patch.object(Engine, "get_default", Engine):
            reply = program.view(RequestFactory().get("/", {"name": name}, HTTP_HOST="localhost"))
    except SuspiciousOperation:
        return Answer(400, "", {})
    finally:
        settings._wrapped = old
    return _answer(reply.status_code, reply.content, reply.headers)


def _ask_fastapi(program, name):
    from fastapi.testclient import TestClient

    reply = TestClient(program.app).get("/", params={"name": name}, follow_redirects=False)
    return _answer(reply.status_code, reply.content, reply.headers)


async def _ask_aiohttp(program, name):
    from aiohttp import test_utils, web

    app = web.Application()
    app.router.add_get("/", program.view)
    async with test_utils.TestClient(test_utils.TestServer(app)) as client:
        reply = await client.get("/", params={"name": name}, allow_redirects=False)
        return _answer(reply.status, await reply.read(), reply.headers)


async def _ask_tornado(program, name):
    from tornado import httpclient, httpserver, httputil, testing, web

    listener, port = testing.bind_unused_port()
    server = httpserver.HTTPServer(web.Application([("/", program.View)]))
    server.add_socket(listener)
    url = httputil.url_concat(f"http://127.0.0.1:{port}/", {"name": name})
    reply = await httpclient.AsyncHTTPClient().fetch(url, follow_redirects=False, raise_error=False)
    server.stop()
    await server.close_all_connections()
    return _answer(reply.code, reply.body, reply.headers)


_FRAMEWORKS = {
    "flask": (_FLASK, _ask_flask),
    "quart": (_QUART, _ask_quart),
    "django": (_DJANGO, _ask_django),
    "fastapi": (_FASTAPI, _ask_fastapi),
    "aiohttp": (_AIOHTTP, _ask_aiohttp),
    "tornado": (_TORNADO, _ask_tornado),
}


def application(framework, body, start=""):
    """A program whose view has the request's `name`, and then runs `body`."""
    text = source(_FRAMEWORKS[framework][0]).replace("BODY", textwrap.indent(source(body), "    "))
    return f"{source(start)}\n{text}".lstrip()


def repaired(framework, body, start=""):
    """Gives a function from a `name` to the view's answers, before its repair and after."""
    ask, programs = _FRAMEWORKS[framework][1], before_and_after(application(framework, body, start))

    def answers(name):
        replies = (ask(each, name) for each in programs)
        return [asyncio.run(each) if asyncio.iscoroutine(each) else each for each in replies]

    return answers
