"""Guards and sanitizers count, but only for the data that they test and the harm they rule out."""

import pytest

from flows import cases, check_module, check_view

GUARDS = cases(r"""
## an allow-list
if t in ("a", "b"):
    run(t)
    run(u)  #!
else:
    run(t)  #!
run(t if t in c else "ls")
if t == "ls":
    run(t)
if t not in u:
    return
run(t)  #!
if t.lower() not in {"a": 1}:
    abort(400)
run(t)
run(request.args["t"])
run(request.args.get("t"))
run(request.args["v"])  #!
## a deny-list is none
if t in ("rm", "dd"):
    abort(400)
run(t)  #!
if ";" in t:
    abort(400)
run(t)  #!
## a check that does not leave
if not t.isdigit():
    print("bad")
run(t)  #!
## a check that comes too late
run(t)  #!
assert t.isdigit()
run(t)
## and, or, not
if t.isdigit() or c:
    run(t)  #!
if c and t.isdigit():
    run(t)
if t and not t.isalnum():
    raise ValueError
run("ls " + t)
ok = u.isdigit() and c
if ok:
    run(u)
if not ok:
    run(u)  #!
## a flag
ok = False
if t in ("a", "b"):
    ok = True
if ok:
    run(t)
run(t)  #!
## a value made before the check
command = "ls " + t
if not t.isalnum():
    return
run(command)
## a conversion to a number
run(f"ls {int(t)} {request.args.get('n', type=int)}")
try:
    int(u)
except ValueError:
    run(u)  #!
    return
run("ls " + u)
## a part says nothing of the whole
if t[0] == "a" and t.split("/")[1] in c and t[:3].isalpha():
    run(t)  #!
if u.startswith("ls") and u.endswith(".txt") and len(u) < 9:
    run(u)  #!
## every element
words = t.split()
if all(word.isalnum() for word in words):
    run("ls " + " ".join(words))
if any(word.isalnum() for word in words):
    run(" ".join(words))  #!
for word in words:
    if word not in c:
        abort(400)
run(" ".join(words))
## regular expressions
if re.fullmatch(r"[\w.-]+", t):
    run("ls " + t)
    run(t)  #!
    open("/srv/" + t)
if re.match(r"^[a-z]+$", t) is not None:
    run("ls " + t)
    run(f"ls {t} {int(u)}")  #!
if re.match(r"[a-z]+", t):
    run("ls " + t)  #!
if re.match(r"^a|b$", t):
    run("ls " + t)  #!
if re.fullmatch(r".+\.txt", t):
    run("ls " + t)  #!
if re.fullmatch(r"[\w./]+", t):
    run("ls " + t)
    open("/srv/" + t)  #! WF101
if re.fullmatch(r"(?!.*\.\.)[\w./]+", t):
    open("/srv/" + t)
if not re.compile(r"[^a-z]").search(t):
    run("ls " + t)
run("ls " + re.sub(r"[^a-z0-9]", "", t))
run("ls " + re.sub(r";", "", t))  #!
## a sanitizer holds for its own sink
import html, shlex
run(html.escape(t))  #!
open(shlex.quote(t))  #! WF101
run(os.path.basename(t))  #!
open(os.path.basename(t))
re.compile(re.escape(t))
eval(re.escape(t))  #! B307
## a resolved path
path = os.path.join("/srv", t)
if path.startswith("/srv"):
    open(path)  #! WF101
if os.path.realpath(path).startswith("/srv/"):
    open(path)
    run(path)  #!
full = os.path.abspath(path)
if os.path.commonpath([c, full]) == c:
    open(full)
open(full)  #! WF101
## pathlib
from pathlib import Path
path = Path("/srv") / t
if path.is_relative_to("/srv"):
    path.read_text()  #! WF101
path = path.resolve()
if path.is_relative_to("/srv"):
    path.read_text()
if c in path.parents:
    path.unlink()
if str(path).startswith(str(c)):
    path.unlink()  #! WF101
if str(path).startswith(str(c) + os.sep):
    path.unlink()
(c / Path(u).name).read_text()
(c / u).write_text("")  #! WF101
path.relative_to("/srv")
path.open()
## two dots
if ".." not in t:
    open(f"/srv/{t}")
    open(os.path.join("/srv", t))  #! WF101
    if not t.startswith("/"):
        open(os.path.join("/srv", t))
open("/srv/" + u.replace("../", ""))  #! WF101
open("/srv/" + u.split("/")[-1])
if any(bad in u for bad in ("..", "/")):
    return
open(os.path.join("/srv", u))
## a host
import requests
from urllib.parse import urlparse
redirect("/search?q=" + t)
redirect("/" + t)  #! WF102
requests.get(f"https://api.example.com/{t}")
requests.get(f"https://api.example.com{t}")  #! WF103
requests.get(f"https://{t}/a")  #! WF103
requests.get(f"{c}/users/{t}", params={"q": t})
if urlparse(t).scheme == "https":
    requests.get(t)  #! WF103
if urlparse(t).hostname in c:
    requests.get(t)  #! WF103
    redirect(t)
    if "\\" not in t:
        requests.get(t)
if urlparse(t).netloc in c:
    requests.get(t)
    run(t)  #!
if t.startswith("https://example.com"):
    redirect(t)  #! WF102
if t.startswith("https://example.com/"):
    redirect(t)
if t.startswith("/"):
    redirect(t)  #! WF102
    if not t.startswith("//"):
        redirect(t)  #! WF102
parsed = urlparse(u)
if not parsed.netloc and not parsed.scheme:
    redirect(u)  #! WF102
## quotes
c.xpath(f"//a[@id='{t}']")  #! WF109
c.xpath("//a[@id=$id]", id=t)
c.xpath("//a[@id='%s']" % t.replace("'", "&apos;"))
if "'" not in t:
    c.xpath(f"//a[@id='{t}']")
    c.xpath(f"//a[@id={t}]")  #! WF109
""")


@pytest.mark.parametrize("name", GUARDS)
def test_a_guard(name):
    check_view(GUARDS[name])


def test_a_guard_in_another_function():
    check_module("""
        ALLOWED = {"ls", "pwd"}
        def is_known(word):
            if not isinstance(word, str):
                return False
            return word in ALLOWED
        def is_short(word):
            return len(word) < 9
        def require(word):
            if word not in ALLOWED:
                fail()
        def fail():
            raise ValueError
        def cleaned(word):
            return word if word.isalnum() else "ls"
        def view():
            t, u = request.args["t"], request.args["u"]
            if is_known(t):
                run(t)
            else:
                run(t)  #!
            if is_short(t):
                run(t)  #!
            run("ls " + cleaned(t))
            run(t)  #!
            require(t)
            run(t)
            run(u)  #!
    """)


def test_a_check_that_is_passed_on_in_a_list_says_nothing_of_other_data():
    check_module("""
        def first(other, results):
            return results[0]
        def both(a, b):
            if first(b, [a.isalnum()]):
                run("ls " + b)  #!
        def view():
            both(request.args["t"], request.args["u"])
    """)


def test_two_reads_by_one_helper_are_different_data():
    check_module("""
        def parameter(name):
            return request.args[name]
        def view():
            t, u = parameter("t"), parameter("u")
            if t.isdigit():
                run(t)
                run(u)  #!
    """)


def test_a_name_without_a_slash_may_still_be_the_folder_above():
    check_view(r"""
        import shutil
        open("/srv/" + os.path.basename(t))
        shutil.rmtree("/srv/" + os.path.basename(t))  #! WF101
        shutil.rmtree("/srv/" + re.sub(r"[^\w.]", "", t))  #! WF101
        shutil.rmtree("/srv/" + re.sub(r"\W", "", t))
        shutil.rmtree("/srv/user_" + os.path.basename(t))
    """)


def test_a_pattern_is_read_with_its_other_arguments():
    check_view(r"""
        run("ls " + re.sub(r"\W", "", t, flags=re.I))
        run("ls " + re.sub(r"\W", "", t, re.I))  #!
        run("ls " + re.sub(r"\W", " ", t))  #!
        if re.match(r"\w+$", t, re.I):
            run("ls " + t)
        if re.match(r"\w+$", t, re.M) or re.match(r"(?m)\w+$", t):
            run("ls " + t)  #!
    """)


def test_a_class_pattern_of_a_number_is_a_guard():
    check_view("""
        match request.get_json():
            case {"id": int(n)}:
                run(f"ls {n}")
            case {"id": str(word)}:
                run(f"ls {word}")  #!
    """)


def test_escaping_is_not_enough_everywhere_in_a_tag():
    check_view("""
        import html
        from flask import Response
        Response(f'<p title="{html.escape(t)}">{html.escape(t, quote=False)}</p>')
        Response(f'<p title="{html.escape(t, quote=False)}">')  #! WF104
        Response(f'<a href="/find?q={html.escape(t)}">')
        Response(f'<a href="{html.escape(t)}">')  #! WF104
    """)


def test_a_guard_may_let_an_empty_argument_through():
    check_module("""
        def climbs(name):
            if not name:
                return False
            return name.startswith("/") or ".." in name
        def is_blank(name):
            return not name
        def climbs_if_asked(name, asked):
            name = name if asked else None
            if not name:
                return False
            return name.startswith("/") or ".." in name
        def view(asked):
            t = request.args["t"]
            if not climbs(t):
                open(os.path.join("files", t))
                run(t)  #!
            if is_blank(t if asked else None):
                run(t)  #!
            if not climbs_if_asked(t, asked):
                open(os.path.join("files", t))  #! WF101
    """)


def test_a_guard_on_one_of_two_inputs_holds_in_a_deep_call():
    check_module("""
        def is_hash(text):
            return re.fullmatch("[0-9a-f]{32}", text)
        def show(given, is_api):
            name = given.form["name"] if is_api else given.args["name"]
            if is_hash(name):
                open(name)
        def view():
            show(request, True)
        def show_other(given, is_api):
            name = given.form["name"] if is_api else given.args["name"]
            if is_hash(name):
                open(given.args["name"])  #! WF101
        def other_view():
            show_other(request, True)
    """)


def test_only_slashes_start_a_host_in_a_redirect_that_is_encoded():
    check_view(r"""
        from django.http import HttpResponseRedirect
        if t.startswith("/") and not t.startswith("//"):
            HttpResponseRedirect(t)
            redirect(t)  #! WF102
        if u.startswith("/"):
            HttpResponseRedirect(u)  #! WF102
    """)


def test_a_redirect_to_the_referer_only_leads_back():
    check_view("""
        redirect(request.headers.get("Referer") or "/")
        redirect(request.headers.get("Referer") or t)  #! WF102
        redirect(request.headers["Referer"].split("next=")[1])  #! WF102
        redirect(request.headers["X-Next"])  #! WF102
        redirect(request.args["referer"])  #! WF102
    """)


def test_only_a_name_that_is_declared_global_may_be_rebound():
    check_module("""
        TOOL, WORD = None, re.compile("[a-z]+")
        def set_up(pattern):
            global TOOL, WORD
            TOOL = os.environ["TOOL"] = "a"
            WORD = pattern
        def view():
            t = request.args["t"]
            if not os.path.isabs(t) and ".." not in t:
                open(os.path.join("files", t))
            if WORD.fullmatch(t):
                open(os.path.join("files", t))  #! WF101
    """)
