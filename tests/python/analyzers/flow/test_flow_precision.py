"""Flows that do not exist, or are only a guess, each beside a relative that is real."""

import pytest

from flows import PRELUDE, cases, check_module, check_view, flow, write
from wellform.core.findings import Level

VIEWS = cases(r"""
## keywords alone are no query for an unknown object
c.execute(**request.json)
c.execute(*request.json)  #! B608
## compiled code that is thrown away
compile(t, "<query>", "eval")
d.code = compile(u, "<query>", "eval")  #! B102
## a guard sees the character that a replacement has put in
from pathlib import PurePosixPath
one, other = PurePosixPath(t.replace("\\", "/")), PurePosixPath(u)
if one.is_absolute() or other.is_absolute() or ".." in one.parts or ".." in other.parts:
    abort(400)
open(os.path.join("/srv", str(one)))
open(os.path.join("/srv", str(other).replace("\\", "/")))  #! WF101
## a name that equals its last part has no folder
if os.path.basename(t) == t and os.path.dirname(u) != u:
    open(os.path.join("/srv", t))
    open(os.path.join("/srv", u))  #! WF101
## a part that is normalized before it is joined may still climb
path = os.path.join("/srv", os.path.normpath(t))
if os.path.commonpath(["/srv", path]) == "/srv":
    open(path)  #! WF101
## a word that needs no quotes is plain
import shlex
if shlex.quote(t) == t:
    run("echo '" + t + "'")
    run("git clone " + t)  #!
    open("/srv/" + t)  #! WF101
if f"'{u[1:-1]}'" == u or shlex.quote(u[1:-1]) == u or shlex.quote(t) == u:
    run("echo '" + u + "'")  #!
if shlex.quote(u[1:-1]) == u:
    run("echo '" + u + "'")  #!
if f"'{u[1:-1]}'" == u:
    run("echo " + u)  #!
## data that is filled into the words of a set command does not choose the program
import shlex
subprocess.run([word.replace("%format", t) for word in shlex.split(c.encoder)])
subprocess.run([word.strip() for word in request.args.getlist("w")])  #! B603
## a start that was written out
page, anything = f"/web/{t}", u if c else f"/web/{u}"
redirect(page if page.startswith("/") else f"/{page}")
redirect(anything if anything.startswith("/") else "/")  #! WF102
if not page.startswith("/web/admin"):
    run(page)  #!
## an item that is stored in a mapping of unknown origin stays under its key
def show(word=None, folder=None, **others):
    run(word)  #!
    run(folder)
    run(others["page"])
c["word"] = t
show(**c)
run({**c}["folder"])
run({**c}["word"])  #!
d[request.args["key"]] = u
d["word"] = "ls"
run(dict(d)["folder"])  #!
## the second character of a path
t, u = re.sub(r"[\t\n\r]", "", t), re.sub(r"[\t\n\r]", "", u)
if t.startswith("/") and t[1:2] not in ("/", "\\"):
    redirect(t)
if u.startswith("/") and u[:2] not in ("//", "/\\"):
    redirect(u)
if u.startswith("/") and u[1:2] != "/":
    redirect(u)  #! WF102
if u.startswith("/") and u[1:3] not in ("/", "\\"):
    redirect(u)  #! WF102
if u.startswith("/") and f"a{u}"[1:2] not in ("a", "\\"):
    redirect(u)  #! WF102
## only Django's safe_join raises
import django.utils._os, werkzeug.utils
django.utils._os.safe_join("/srv", t)
werkzeug.utils.safe_join("/srv", u)
open(os.path.join("/srv", t))
open(os.path.join("/srv", u))  #! WF101
## Django's storage saves nothing outside its folder, but opens any file in it
from django.core.files.storage import default_storage
default_storage.save(t, c)
default_storage.open("public/" + u)  #! WF101
""")


@pytest.mark.parametrize("name", VIEWS)
def test_in_a_view(name):
    check_view(VIEWS[name])


def test_a_class_does_not_have_what_its_instances_store():
    check_module("""
        class Message:
            agent = origin = None
            def fill(self):
                self.agent = request.headers["User-Agent"]
            @classmethod
            def remember(cls):
                cls.origin = request.headers["Origin"]
        def upgrade():
            run(Message.agent)
            run(Message().agent)  #!
            run(Message.origin)  #!
    """)


def test_a_generic_view_knows_the_fields_of_its_form():
    check_module("""
        from django import forms
        from django.views.generic import FormView
        class Search(forms.Form):
            page = forms.IntegerField()
            word = forms.CharField()
        class Results(FormView):
            form_class = Search
            def form_valid(self, form):
                run(f"show {form.cleaned_data['page']}")
                run(f"show {form.cleaned_data['word']}")  #!
    """)


def test_an_unknown_format_is_not_taken_to_name_the_secret_in_a_mapping():
    check_module("""
        import logging
        def bind(form, name, password):
            logging.info(form % {"name": name, "password": password})
            logging.info(form % (name, password))  #! WF115
    """)


def test_a_reply_to_stored_text_is_untrusted_only_if_a_request_stores_it():
    text = """
        import openai
        from flask import session
        def ask():
            messages = [{"role": "user", "content": session["topic"]}]
            reply = openai.OpenAI().chat.completions.create(model="a", messages=messages)
            run(reply.choices[0].message.content)"""
    writer = """
        def choose():
            session["topic"] = request.args["topic"]  #! WF114
    """
    check_module(text)
    check_module(f"{text}  #!{writer}")


def confidences(text):
    found = flow(PRELUDE + text).findings
    return [each.confidence for each in found if each.severity is Level.HIGH]


@pytest.mark.parametrize(("step", "wanted"), [("str", [Level.HIGH]), ("lib.field", [])])
def test_a_guess_gets_no_surer_for_being_part_of_a_query(step, wanted):
    text = f"""import lib, sqlite3
def fetch(query): sqlite3.connect("a").execute(query)
def one(order): fetch(f"SELECT a FROM t ORDER BY {{{step}(order)}}")
def two(order): one(order)
def view(): two(request.args["order"])
"""
    assert confidences(text) == wanted


@pytest.mark.parametrize(("other", "wanted"), [("0", Level.LOW), ("t", Level.HIGH)])
def test_a_part_of_a_forgotten_structure_is_a_guess(other, wanted):
    text = f'def view():\n    t = request.args["t"]\n    run([[[(t, {other})]]][0][0][0][1])\n'
    assert confidences(text) == [wanted]


def test_a_factory_makes_the_class_that_it_is_called_on():
    check_module("""
        class Page:
            @classmethod
            def make(cls): return cls(app.config["store"])
        class Text(Page):
            def show_one(self, name): run(name)  #!
        class Image(Page):
            def show_one(self, name): open(name)
        def view(): Text.make().show_one(request.args["a"])
    """)


def test_a_factory_may_also_make_another_class():
    check_module("""
        class Shell:
            def show_one(self, name): run(name)  #!
        class Page:
            @classmethod
            def make(cls):
                if app.config["shell"]: return Shell()
                return cls()
            def show_one(self, name): pass
        def view(): Page.make().show_one(request.args["a"])
    """)


def test_a_secret_that_one_function_logs_again_and_again_is_one_finding():
    check_module("""
        import logging
        def clone(user, password, api_key):
            url = f"https://{user}:{password}@host"
            logging.info("Cloning %s", url)  #! WF115
            logging.info("Cloned %s", url)
            logging.info("Key: %s", api_key)  #! WF115
            logging.info("Key: %s", api_key)  #! WF115
    """)


def test_a_query_that_another_file_builds_is_one_finding(tmp_path):
    store = """import sqlite3
def fetch(query): sqlite3.connect("a").execute(query)
def ordered(field): fetch(f"SELECT a FROM t ORDER BY {field}")
"""
    write(tmp_path, {"store.py": store})
    text = f"""{PRELUDE}import store
store.ordered(request.args["a"])
store.ordered(request.args["b"])
store.fetch("SELECT a FROM " + request.args["a"])
store.fetch("SELECT b FROM " + request.args["b"])
"""
    found = flow(text, tmp_path / "views.py").findings
    assert [len(each.sources) for each in found] == [2, 1, 1]
