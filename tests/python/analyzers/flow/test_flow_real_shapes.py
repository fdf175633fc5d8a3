"""The shapes that real weaknesses and their usual fixes have, each beside a near miss."""

import pytest

from flows import cases, check, check_project, check_view

VIEWS = cases(r"""
## a guard on a part holds where a callee reads that part
def use(data):
    run("ls " + data["a"])
    run("ls " + data["b"])  #!
data = request.get_json()
if data["a"].isalnum():
    use(data)
## a helper returns the message of an error, or a verdict with a reason
def problem(text):
    if not text.isalnum():
        return f"{text} is bad"
def fixed_message(text):
    if not text.isalnum():
        return "bad"
def verdict(text):
    if not text.isalnum():
        return False, "bad"
    return True, ""
def may_be_empty(text):
    if not text.isalnum():
        return f"{text[:0]}"
if not problem(t):
    run("ls " + t)
if problem(t):
    run("ls " + t)  #!
if fixed_message(t) is None:
    run("ls " + t)
if not may_be_empty(t):
    run("ls " + t)  #!
is_fine, reason = verdict(t)
if is_fine:
    run("ls " + t)
else:
    run("ls " + t)  #!
## every element is among the allowed ones
names, allowed = request.args.getlist("n"), {"a", "b"}
if not set(names) - allowed:
    run("ls " + "".join(names))
if set(names).issubset(allowed):
    run("ls " + "".join(names))
if not [each for each in names if each not in allowed]:
    run("ls " + "".join(names))
if not [each for each in names if each in allowed]:
    run("ls " + "".join(names))  #!
if not allowed - set(names):
    run("ls " + "".join(names))  #!
## a check of some elements is none of the others
names = request.args.getlist("n")
some = [each for each in names if each.startswith("_")]
if all(each.isalnum() for each in some):
    run("ls " + "".join(some))
    run("ls " + "".join(names))  #!
if all(each.isalnum() for each in [each for each in names if each]):
    run("ls " + "".join(names))
## words after those of an unknown command
subprocess.run(c + [t])
subprocess.run([*c, t])
subprocess.run(t.split() + c)  #! B603
## a script after an unknown command
subprocess.run(c + ["-c", t])  #! B603
## a named tuple keeps its fields apart
from collections import namedtuple
job = namedtuple("Job", "line, label")("ls", label=t)
run(job.line)
run(job.label)  #!
run(job[1])  #!
## a library's method is handed to a thread
import asyncio, pathlib
asyncio.to_thread(pathlib.Path(t).read_text)  #! WF101
asyncio.to_thread(pathlib.Path("a").write_text, t)
""")

MODULES = cases(r"""
## an object says how it is shown
import os
from flask import request
class Line:
    def __init__(self, word):
        self.word = word
    def __str__(self):
        return "ls " + self.word
class Label(Line):
    def __str__(self):
        return "ls"
def view():
    os.system(str(Line(request.args["a"])))  #! B605
    os.system(f"{Label(request.args['a'])}")

## what starts as None has its declared class, and a dependency gives what it yields
import os
from fastapi import Depends, FastAPI
app = FastAPI()
class Files:
    def get(self, name):
        open(name)  #! WF101
    def put(self, name):
        open(name, "w")  #! WF101
    def delete(self, name):
        os.remove(name)  #! WF101
shared: Files | None = None
def start(given):
    global shared
    shared = given
class Service:
    def __init__(self):
        self.files: Files | None = None
def provided():
    yield Files()
@app.get("/")
def view(name: str, files=Depends(provided)):
    shared.get(name)
    Service().files.put(name)
    files.delete(name)

## a client chooses the method
import os
from flask import request
class Session:
    def remove(self, path):
        os.remove(path)  #! WF101
def view():
    getattr(Session(), request.args["a"])(request.args["b"])

## Pydantic runs validators and matches patterns
import os
from typing import Annotated
from fastapi import FastAPI
from pydantic import BaseModel, Field, field_validator
app = FastAPI()
class Job(BaseModel):
    word: str = Field(pattern=r"^\w+$")
    noted: Annotated[str, Field(pattern=r"^\w+$")]
    start: str = Field(pattern=r"^\w+")
    name: str
    weak: str
    @field_validator("name")
    @classmethod
    def is_plain(cls, value):
        if not value.isalnum():
            raise ValueError(value)
        return value
    @field_validator("weak")
    @classmethod
    def has_no_dots(cls, value):
        if ".." in value:
            raise ValueError(value)
        return value
@app.post("/")
def view(job: Job):
    os.remove(job.word)
    os.remove(job.noted)
    os.remove(job.start)  #! WF101
    os.remove(job.name)
    os.remove(job.weak)  #! WF101

## the fields of a form and of a serializer have what their own methods return
import os
from django import forms
from django.shortcuts import redirect
from rest_framework import serializers
class Form(forms.Form):
    goto = forms.CharField()
    name = forms.CharField()
    def clean_name(self):
        return os.path.basename(self.cleaned_data["name"])
class Serializer(serializers.Serializer):
    name = serializers.CharField()
    def validate_name(self, value):
        os.system(value)  #! B605
        return os.path.basename(value)
def view(request):
    open(Form(request.POST).cleaned_data["name"])
    open(Serializer(data=request.data).validated_data["name"])
    return redirect(Form(request.POST).cleaned_data["goto"])  #! WF102

## the parameters of the request's own method
from django.shortcuts import redirect
def view(request):
    return redirect(getattr(request, request.method)["next"])  #! WF102

## the parts of a path are in a view's keywords
from django.urls import path
from django.views import View
class Files(View):
    def get(self, request, *args, **kwargs):
        open(kwargs["name"])  #! WF101
        open(kwargs["pk"])
urlpatterns = [path("<int:pk>/<path:name>", Files.as_view())]

## a filter's value, a validator's field and a login's name
import os, ldap, wtforms
from django import template
from django.utils.safestring import mark_safe
register = template.Library()
@register.filter
def bold(value, kind):
    mark_safe(f"<{kind}>")
    return mark_safe(f"<b>{value}</b>")  #! B703
def exists(form, field):
    os.system(field.data)  #! B605
def find(username, connection):
    connection.search_s("dc=a", 2, f"(uid={username})")  #! WF108

## the project's own error may quote input
from flask import Flask
app = Flask(__name__)
class Refusal(Exception):
    pass
@app.errorhandler(Refusal)
def refused(error):
    return f"<p>{error}</p>"  #! WF104
@app.errorhandler(404)
def missing(error):
    return f"<p>{error}</p>"

## the public methods of a toolkit are tools
from agno.tools import Toolkit
class Files(Toolkit):
    def read(self, name):
        return open(name)  #! WF101
    def _own(self, name):
        return open(name)
class BaseTool:
    pass
class Read(BaseTool):
    def execute(self, name):
        return open(name)  #! WF101

## a helper of a WSGI application sends the page
def missing(path, start_response):
    start_response("404 Not Found", [("Content-Type", "text/html")])
    return [f"<p>{path}</p>".encode()]  #! WF104
def application(environ, start_response):
    return missing(environ["PATH_INFO"], start_response)

## ASGI's messages
async def page(scope, receive, send):
    await send({"headers": [(b"content-type", b"text/html")]})
    await send({"body": scope["path"].encode()})  #! WF104
async def text(scope, receive, send):
    await send({"headers": [(b"content-type", b"text/plain")]})
    await send({"body": scope["path"].encode()})
async def moved(scope, receive, send):
    await send({"headers": [(b"location", scope["query_string"])]})  #! WF102
""")


@pytest.mark.parametrize("name", VIEWS)
def test_in_a_view(name):
    check_view(VIEWS[name])


@pytest.mark.parametrize("name", MODULES)
def test_in_a_module(name):
    check(MODULES[name])


def test_tornados_templates(tmp_path):
    check_project(
        tmp_path,
        """
        --- view.py
        from tornado.web import RequestHandler
        class Page(RequestHandler):
            def get(self):
                self.render("page.html", name=self.get_argument("name"))
        --- templates/page.html
        <p>{{ name }}</p>
        <p>{% raw name %}</p> {#! #}
        <p>{% raw escape(name) %}</p>
        {% for each in [name] %}{% set x = each %}{% raw x %}{% end %} {#! #}
        <a href="{{ name }}"> {#! #}
        {# {% raw name %} #}{{! name }}{% raw len([x for x in name]) %}
        {% include part.html %}
        --- templates/part.html
        {% autoescape None %}
        {% if a %}{% else %}{{ name }}{% end %} {#! #}
        """,
    )
