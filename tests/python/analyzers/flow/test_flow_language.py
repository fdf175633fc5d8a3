"""Data is followed through each feature of the language. Every case has a safe twin."""

import pytest

from flows import cases, check_module, check_view, flow

IN_A_FUNCTION = cases(r"""
## assignment
a = b = t
run(a)  #!
a = "ls"
run(a)
run(b)  #!
a, b = b, a
run(a)  #!
run(b)
run(x := t)  #!
run(x)  #!
## branches
a = "ls"
if c:
    a = t
run(a)  #!
if c:
    a = "x"
else:
    a = "y"
run(a)
run(t if c else "ls")  #!
run(c or t)  #!
run(t and "ls")
## dead branches
n = 86
if 7 * 42 - n > 200:
    a = "safe"
else:
    a = t
run(a)
run("safe" if 7 * 18 + n > 200 else t)
run("safe" if 7 * 18 + n > 300 else t)  #!
word = "This should never happen"
run(t if "should" not in word else "ls")
run(t if "should" in word else "ls")  #!
run(t if 1 < n < 5 else "ls")
if len(word) == 0 or False:
    run(t)
while False:
    run(t)
return
run(t)
## match
guess = "ABC"[1]
match guess:
    case "A":
        a = t
    case "B":
        a = "bob"
    case "C" | "D":
        a = t
    case _:
        a = t
run(a)
match "ABC"[2]:
    case "B":
        a = "bob"
    case "C" | "D":
        a = t
run(a)  #!
match t:
    case "start" | "stop":
        run(t)
    case other if other.isalnum():
        run("ls " + other)
    case other:
        run(other)  #!
match {"a": u, "b": "ls"}, [u, "ls"]:
    case {"a": first, "b": second}, [third, fourth]:
        run(first)  #!
        run(second)
        run(third)  #!
        run(fourth)
## other data gets to a guard only in a late pass
first = request.args["first"]
a = b = e = first
for _ in c:
    if first.isalnum():
        run(a)  #!
    a, b, e = b, e, t
## loops
a = b = "ls"
for _ in c:
    run(b)  #!
    b = a
    a = t
a = "ls"
while c:
    a = t
    if d:
        break
    a = "ls"
else:
    run(a)
run(a)  #!
for i in range(3):
    if i:
        run(previous)  #!
    previous = t
n = 0
while c:
    n += 1
if n > 40:
    run(t)  #!
## while true
a = t
while True:
    a = "ls"
    if c:
        break
run(a)
## exceptions
a = "ls"
try:
    a = t
    c()
    a = "ls"
except OSError:
    run(a)  #!
else:
    run(a)
finally:
    run(a)  #!
try:
    raise ValueError(u)
except ValueError as error:
    run(error.args[0])  #!
try:
    c()
except ValueError as error:
    run(error.args[0])
## suppressed exceptions
import contextlib
with contextlib.suppress(ValueError):
    t = int(t)
run(f"ls {t}")  #!
## dicts
m = {"a": t, "b": "ls"}
run(m["a"])  #!
run(m["b"])
run(m.get("b"))
run(m.get("z", t))  #!
run(m[c])  #!
m["a"] = "ls"
run(m["a"])
m[c] = t
run(m["b"])  #!
m = dict(a=t, b="ls")
n = {**m, "a": "ls"}
run(n["a"])
n.update(b=t)
run(n["b"])  #!
run(m.pop("b"))
for key, value in {"k": t}.items():
    run(key)
    run(value)  #!
run({"a": "ls", "b": "pwd"}[t])
run({"a": "ls"}.get(t, "pwd"))
run({"a": {"b": t, "c": "ls"}}["a"]["c"])
run({"a": {"b": t, "c": "ls"}}["a"]["b"])  #!
## lists
xs = []
xs.append("safe")
xs.append(t)
xs.append("more")
run(xs[0])
run(xs[-1])
xs.pop(0)
run(xs[0])  #!
run(xs[1])
xs.insert(0, "first")
run(xs[0])
del xs[0]
run(xs[0])  #!
run(xs[1:][0])
run(" ".join(xs))  #!
xs.sort()
run(xs[1])  #!
xs.clear()
run(" ".join(xs))
xs += ["a", u]
run(xs[0])
run(xs[1])  #!
ys = set()
ys.add(t)
run(ys.pop())  #!
## aliases
xs = []
ys = xs
ys.append(t)
run(xs[0])  #!
inner = []
outer = {"k": inner}
inner.append(t)
run(outer["k"][0])  #!
groups = {}
groups.setdefault("k", []).append(t)
run(groups["k"][0])  #!
original = ["ls"]
copy = original.copy()
copy.append(t)
run(original[-1])
## unknown code may change a list
flags = []
c(flags)
if len(flags) > 0:
    run(t)  #!
## unpacking
a, *b, z = "ls", t, "x", "y"
run(a)
run(b[0])  #!
run(z)
first, second = t.split(":")
if first.isalnum():
    run("ls " + first)
    run(second)  #!
for i, (x, y) in enumerate(zip([t], ["ls"])):
    run(f"ls {i}")
    run(x)  #!
    run(y)
run(*[t])  #!
run(**{"command": t})  #!
## comprehensions
run([x.strip() for x in t.split()][0])  #!
run([len(x) for x in t.split()][0])
run("ls " + " ".join(x for x in t.split() if x.isalnum()))
run(" ".join(x for x in t.split() if x))  #!
run("ls " + "".join(ch for ch in t if ch in "abc123"))
run({k: v for k, v in request.args.items()}["a"])  #!
[t for t in ["ls"]]
run(t)  #!
run(" ".join(map(str, map(int, u.split()))))
run(" ".join(map(str.strip, request.args.getlist("v"))))  #!
## strings
run("ls " + t)  #!
run("ls %s" % t)  #!
run("ls %s %d" % ("a", t))
run("ls %(a)s" % {"a": "x", "b": t})
run("ls %(b)s" % {"a": "x", "b": t})  #!
run("ls {}".format(t))  #!
run("ls {0}".format("a", t))
run("ls {name}".format(name=t))  #!
run(f"ls {t!r}")  #!
run(f"ls {len(t)}")
run("ls X".replace("X", t))  #!
run(t[2:-2].upper().encode().decode())  #!
a = "ls "
a += t
run(a)  #!
run(str(t) * 2)  #!
import io, string
buffer = io.StringIO()
buffer.write(t)
run(buffer.getvalue())  #!
run(string.Template("ls $a").substitute(a=t))  #!
## encodings
import base64, json, shlex, urllib.parse
run(base64.b64decode(base64.b64encode(t.encode())).decode())  #!
run("ls a" + urllib.parse.quote(t))
run(urllib.parse.unquote(urllib.parse.quote(t)))  #!
run(json.loads(t)["a"])  #!
run("ls " + shlex.quote(t))
## configparser
import configparser
conf = configparser.ConfigParser()
conf.add_section("s")
conf.set("s", "a", "ls")
conf.set("s", "b", t)
run(conf.get("s", "a"))
run(conf.get("s", "b"))  #!
## attributes
c.a, c.b = t, "ls"
run(c.a)  #!
run(c.b)
run(c.other)
run(getattr(c, "a"))  #!
c.a = "ls"
run(c.a)
d["k"] = t
run(d["k"])  #!
run(d["other"])
## closures
def get():
    return a
a = "ls"
run(get())
a = t
run(get())  #!
def put(value):
    nonlocal b
    b = value
b = "ls"
put(t)
run(b)  #!
xs = []
add = lambda value: xs.append(value)
add(t)
run(xs[0])  #!
run((lambda x, y: y)(t, "ls"))
def later():
    run(u)  #!
return later
## a flag that a closure sets
done = False
def finish():
    nonlocal done
    done = True
c(finish)
if done:
    run(t)  #!
## unknown functions
import elsewhere
run(elsewhere.convert(t))  #!
run(elsewhere.convert("ls"))
run(c.objects.filter(name=t).first().command)
""")

IN_A_MODULE = cases(r"""
## results and arguments
def same(x):
    return x
def second(x, y="ls"):
    return y
def execute(command, *, dry=False):
    if not dry:
        run(command)  #!
def unused(command, *, dry=False):
    if not dry:
        run(command)
def read():
    return request.form["a"]
def view():
    t = request.args["t"]
    run(same(t))  #!
    run(same("ls"))
    run(second(t))
    run(second("ls", y=t))  #!
    run(read())  #!
    execute(t)
    unused(t, dry=True)
    unused("ls")
## variadic arguments
def first(*args, **kwargs):
    return args[0]
def named(**kwargs):
    return kwargs["a"]
def forward(*args, **kwargs):
    return named(*args, **kwargs)
def view():
    t = request.args["t"]
    run(first("ls", t))
    run(first(t, "ls"))  #!
    run(forward(a="ls", b=t))
    run(forward(a=t))  #!
## changed arguments
def fill(xs, value):
    xs.append(value)
def make():
    return []
def view():
    a, b = make(), make()
    fill(a, request.args["t"])
    fill(b, "ls")
    run(a[0])  #!
    run(b[0])
## recursion
def swap(a, b, n):
    if n:
        return swap(b, a, n - 1)
    return a
def even(x, n):
    return odd(x, n - 1) if n else x
def odd(x, n):
    return even(x, n - 1)
def count(x, n):
    return count(x, n - 1) if n else 0
def view(n):
    t = request.args["t"]
    run(swap("ls", t, n))  #!
    run(odd(t, n))  #!
    run(f"ls {count(t, n)}")
## classes
class Box:
    def __init__(self, value, label="ls"):
        self.value, self.label = value, label
    def get(self):
        return self.value
    def set(self, value):
        self.value = value
    @property
    def loud(self):
        return self.value.upper()
    @staticmethod
    def plain(x):
        return x
    @classmethod
    def of(cls, value):
        return cls(value)
    def __call__(self):
        return self.label
def view():
    t = request.args["t"]
    a, b = Box(t), Box("ls")
    run(a.get())  #!
    run(a.label)
    run(a())
    run(a.loud)  #!
    run(b.get())
    b.set(t)
    run(b.get())  #!
    a.set("ls")
    run(a.get())
    run(Box.plain(t))  #!
    run(Box.of(t).value)  #!
    run(Box.get(b))  #!
    getter = b.get
    run(getter())  #!
## inheritance
class Base:
    def __init__(self, value):
        self.value = value
    def clean(self, x):
        return x
    def command(self):
        return self.clean(self.value)
class Strict(Base):
    def clean(self, x):
        return int(x)
class Loose(Base):
    def __init__(self, value):
        super().__init__(value.strip())
    def clean(self, x):
        return super().clean(x).lower()
def view():
    t = request.args["t"]
    run(Base(t).command())  #!
    run(Strict(request.args["u"]).command())
    run(Loose(t).command())  #!
    run(Loose("ls").command())
## abstract methods
class Base:
    def check(self):
        raise NotImplementedError
    def is_on(self):
        return False
    def view(self):
        t = request.args["t"]
        self.check()
        if self.is_on():
            run(t)  #!
## attributes that another method sets
class Job:
    def load(self):
        self.name = request.args["t"]
        self.kind = "ls"
    def start(self):
        run(self.name)  #!
        run(self.kind)
## a wrapper of the request
class Wrapper:
    def __init__(self, inner):
        self.inner = inner
    def parameter(self, name):
        return self.inner.args.get(name)
    def fixed(self, name):
        return "ls"
def view():
    run(Wrapper(request).parameter("t"))  #!
    run(Wrapper(request).fixed("t"))
## dataclasses
from dataclasses import dataclass
@dataclass
class Pair:
    first: str
    second: str = "ls"
def view():
    t = request.args["t"]
    run(Pair(t).first)  #!
    run(Pair(t).second)
    run(Pair("ls", second=t).second)  #!
## globals
last = "ls"
SEEN = {}
FIXED = {"a": "ls"}
DEBUG = False
def remember():
    global last
    last = SEEN["k"] = request.args["t"]
def view():
    run(last)  #!
    run(SEEN["k"])  #!
    run(FIXED[request.args["t"]])
    if DEBUG:
        run(request.args["t"])  #!
## generators and async
import asyncio, contextlib, threading
def words(text):
    for word in text.split():
        yield word
@contextlib.contextmanager
def held(value):
    yield value
async def fetch(x):
    return x
def work(command):
    run(command)  #!
def in_thread(command):
    run(command)  #!
async def view():
    t = request.args["t"]
    for word in words(t):
        run(word)  #!
    with held(t) as a, held("ls") as b:
        run(a)  #!
        run(b)
    run(await fetch(t))  #!
    run(await fetch("ls"))
    await asyncio.to_thread(work, t)
    threading.Thread(target=in_thread, args=(t,)).start()
## functions as values
def apply(function, value):
    return function(value)
def prefixer(prefix):
    def add(text):
        return prefix + text
    return add
def view():
    t = request.args["t"]
    run(apply(lambda x: x, t))  #!
    run(apply(len, t))
    run(prefixer(t)("ls"))  #!
    run(prefixer("a")("ls"))
## nested routes
def init(app):
    @app.route("/a/<name>/<int:number>")
    def page(name, number):
        run(name)  #!
        run(f"ls {number}")
## a script
word = input()
run(word)  #!
word = int(word); run(f"ls {word}")
if __name__ == "__main__":
    run(input())  #!
## names that are shadowed
def view(request_like, run):
    run(request.args["t"])
def other():
    request = {"args": "ls"}
    os.system(request["args"])
""")


@pytest.mark.parametrize("name", IN_A_FUNCTION)
def test_in_a_function(name):
    check_view(IN_A_FUNCTION[name])


@pytest.mark.parametrize("name", IN_A_MODULE)
def test_between_functions(name):
    check_module(IN_A_MODULE[name])


def test_an_exception_among_many_taints_is_not_traced_to_the_request():
    names = ["args", "form", "values", "cookies", "data", "json", "headers", "url", "files"]
    parts = ", ".join(f"request.{name}" for name in names)
    [finding] = flow(
        "from flask import flash, request\n"
        "try:\n    work()\nexcept Exception as error:\n"
        f"    flash([{parts}, request.get_data(), error])\n"
    ).findings
    assert "`Exception` reaches the client" in finding.message
