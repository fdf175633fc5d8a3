"""Routes as a fact of the project, and what their handlers are given."""

import textwrap

import pytest

from flows import cases, check, write
from wellform.embedded import route_paths
from wellform.embedded.route_paths import ANYTHING, NUMBER
from wellform.python.library_models.loading import bundled
from wellform.python.semantics.index.codebase import Codebase
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.project import Project
from wellform.python.semantics.routes import Routes

VIEWS = """\
import os
from django.views import View
from django.views.decorators.http import require_POST

@require_POST
def show(request, name, number):
    os.system(number)
    os.system(name)  #! B605

def helper(request, name):
    os.system(name)

def commented(request, word):
    os.system(word)

def old(request, year, title):
    os.system(year)
    os.system(title)  #! B605

def nested(request, shop):
    os.system(shop)  #! B605

class Page(View):
    def get(self, request, page):
        os.system(page)  #! B605
"""

URLS = """\
from django.contrib.auth.decorators import login_required
from django.urls import include, path, re_path
from . import views

urlpatterns = [
    path("a/<name>/<int:number>", login_required(views.show)),
    # path("b/<word>", views.commented),
    re_path(r"^c/(\\d+)/(.+)$", views.old),
    path("d/<path:page>", views.Page.as_view()),
    path("e/<shop>/", include("shop.urls")),
]
NOTE = 'path("b/<word>", views.commented)'
"""


def listed(path):
    routes = Routes(Index(Codebase(Project(), path, path.read_text())), bundled())
    return [
        (
            each.handler and each.handler.unit.name,
            each.methods,
            each.path,
            [parameter.name for parameter in each.parameters],
            each.decorators,
        )
        for each in routes.registered_in(path)
    ]


def test_djangos_routes_are_resolved_to_their_handlers(tmp_path):
    write(tmp_path, {"app/__init__.py": "", "app/views.py": VIEWS, "app/urls.py": URLS})
    assert listed(tmp_path / "app/urls.py") == [
        (
            "show",
            (),
            "a/<name>/<int:number>",
            ["name", "number"],
            ("login_required", "require_POST"),
        ),
        ("old", (), r"^c/(\d+)/(.+)$", ["", ""], ()),
        ("get", ("GET",), "d/<path:page>", ["page"], ()),
        (None, (), "e/<shop>/", ["shop"], ()),
    ]
    check(VIEWS, tmp_path / "app/views.py")


def test_decorators_give_methods_paths_and_what_else_wraps_the_handler(tmp_path):
    text = """\
        from unittest import mock
        import fastapi, flask
        from .paths import USERS
        site, api = flask.Blueprint("site", __name__), fastapi.APIRouter()

        @site.route(USERS + "/<int:key>", methods=["GET", "POST"])
        @login_required
        def user(key): ...

        @api.put("/items/{item}")
        async def item(item: str): ...

        @mock.patch("/no/route")
        def test_it(patched): ...
        """
    write(tmp_path, {"app/views.py": text, "app/paths.py": 'USERS = "/users"'})
    assert listed(tmp_path / "app/views.py") == [
        ("user", ("GET", "POST"), "/users/<int:key>", ["key"], ("site.route", "login_required")),
        ("item", ("PUT",), "/items/{item}", ["item"], ("api.put",)),
    ]


def test_a_handler_in_another_file_is_reported_where_it_is_registered(tmp_path):
    write(tmp_path, {"views.py": "import os\ndef page(name):\n    os.system(name)\n"})
    text = (
        "import views\ndef set_up(app):\n    app.add_url_rule('/<name>', 'a', views.page)  #! B605"
    )
    check(text, tmp_path / "app.py")


CASES = cases(r"""
## a factory
import os
from flask import Flask
def create():
    app = Flask(__name__)
    @app.get("/<name>")
    def page(name):
        os.system(name)  #! B605
    def other(word, number):
        os.system(number)
        os.system(word)  #! B605
    app.add_url_rule("/<word>/<int:number>", view_func=other)

## a comment does not make a view's parameter a number
import os
from flask.views import MethodView
class Page(MethodView):
    def get(self, name):
        os.system(name)  #! B605
if __name__:
    # app.add_url_rule("/<int:name>", view_func=Page.as_view("page"))
    pass

## nor a handler's
import os, tornado.web
class Page(tornado.web.RequestHandler):
    def get(self, number, name):
        os.system(number)
        os.system(name)  #! B605
app = tornado.web.Application([
    # (r"/(\d+)/(\d+)", Page),
    (r"/(\d+)/(.*)", Page),
])

## the looser of two routes counts
import os
@app.route("/a/<int:key>")
@app.route("/b/<key>")
def page(key):
    os.system(key)  #! B605
""")


@pytest.mark.parametrize("text", CASES.values(), ids=CASES.keys())
def test_what_a_handler_is_given(text):
    check(textwrap.dedent(text))


def test_a_converter_may_follow_the_name():
    found = route_paths.parameters(r"/<a>/<b:int>/<c:path>/<d:re:[a-z]+>", "name-first")
    assert [each.pattern for each in found] == [ANYTHING, NUMBER, ANYTHING, "[a-z]+"]
    assert [each.name for each in found] == [*"abcd"]


@pytest.mark.parametrize(
    ("name", "user", "is_view"),
    [
        ("a.py", "from files import (\n    show,\n)\ndef f(request): show(request, 'a')", False),
        ("a.py", "import files\ndef f(request): files.show(request, 'a')", False),
        ("a.py", "import files\ndef f(request): files.show(request, 'a')\nadd(files.show)", True),
        ("a.py", "from files import show", True),
        ("a.py", "", True),
        ("test_a.py", "import files\ndef test(request): files.show(request, 'a')", True),
    ],
)
def test_a_function_that_is_only_called_is_no_view(tmp_path, name, user, is_view):
    text = "import django\ndef show(request, name):\n    open(name)" + "  #! WF101" * is_view
    write(tmp_path, {"files.py": text, name: user})
    check(text, tmp_path / "files.py")
