"""A model's repair is offered only where it can be shown to do the old code's job."""

import ast
from threading import Event

import pytest

from marked import engine_with
from scripted import Script
from wellform.core.findings import Factor, Finding, Level
from wellform.core.text import Snapshot, apply_edits
from wellform.python.cursor.repair_examples import EXAMPLES
from wellform.python.cursor.same_job import does_the_same_job
from wellform.python.semantics.project import Project
from wellform.python.semantics.project_file import ProjectFile

HEAD = """\
import ast, hashlib, html, json, os, random, re, secrets, shlex, sqlite3, ssl, subprocess, tempfile
import flask, jinja2, lxml.etree, markupsafe, paramiko, requests, yaml
from cryptography.hazmat.primitives.asymmetric import dsa
from pathlib import Path
def f(con: sqlite3.Connection, path, text, count, number: int):
"""
PROJECT = Project()

# A block is a CWE and the old body, with `@` for the part that varies; the old part; and then
# repairs, with `+` for a right one and `-` for a wrong one. `;;` is a line break.
CASES = r"""
78 return @
subprocess.check_output("wc -l " + path, shell=True)
+ subprocess.check_output(["wc", "-l", path])
+ subprocess.check_output(("wc", "-l", str(path)), shell=False)
+ subprocess.check_output(f"wc -l {shlex.quote(path)}", shell=True)
+ subprocess.check_output(shlex.split("wc -l " + shlex.quote(path)))
+ subprocess.run(["wc", "-l", path], check=True, capture_output=True).stdout
- subprocess.check_output("wc -l " + path)
- subprocess.check_output("wc -l " + path, shell=False)
- subprocess.check_output(["wc -l", path])
- subprocess.check_output(["wc -l " + path])
- subprocess.check_output(["wc", path, "-l"])
- subprocess.check_output(["wc", "-l", text])
- subprocess.check_output(["wc", "-l", "path"])
- subprocess.check_output("wc", "-l", path)
- subprocess.check_output(["wc", "-l", path], shell=True)
- subprocess.check_output(["wc", "-l", shlex.quote(path)])
- subprocess.check_output(["wc", "-l", path], text=True)
- subprocess.check_output(shlex.quote("wc -l " + path), shell=True)
- subprocess.check_output(f"wc -l '{shlex.quote(path)}'", shell=True)
- subprocess.run(["wc", "-l", path], check=True).stdout
- subprocess.run(["wc", "-l", path])
- subprocess.call(["wc", "-l", path])

78 @
os.system(f"head -n {count} '{path}'")
+ subprocess.run(["head", "-n", str(count), path])
+ subprocess.call(["head", "-n", f"{count}", path])
- subprocess.run(["head", "-n", count, path])
- subprocess.run(["head", "-n", str(count), f"'{path}'"])
- subprocess.run(["head", "-n", str(count), path], check=True)
- subprocess.Popen(["head", "-n", str(count), path])
- os.system(["head", "-n", str(count), path])

78 return @ == 0
os.system(f"sleep {number}")
+ subprocess.run(["sleep", str(number)]).returncode
- subprocess.run(["sleep", str(number)])
- subprocess.call(["sleep", number])

78 @
os.system(f"sort {path} > {text}")
+ os.system(f"sort {shlex.quote(path)} > {shlex.quote(text)}")
- subprocess.call(["sort", path, ">", text])
- subprocess.call(f"sort {path} > {text}".split())
- os.system(f"sort {shlex.quote(text)} > {shlex.quote(path)}")

78 @
line = "rm " + path;;subprocess.run(line, shell=True)
+ line = ["rm", path];;subprocess.run(line)
+ line = "rm " + path;;subprocess.run(shlex.split(line))
- line = ["rm", path];;subprocess.run(line, shell=True)
- line = "rm " + path;;subprocess.run([line])
- line = "rm " + path;;subprocess.run(shlex.quote(line), shell=True)

89 return con.execute(@).fetchall()
f"SELECT a FROM t WHERE b LIKE '%{text}%' AND c = {count}"
+ "SELECT a FROM t WHERE b LIKE ? AND c = ?", (f"%{text}%", count)
+ "select a from t where b like :b and c = :c", {"c": count, "b": "%" + text + "%"}
- "SELECT a FROM t WHERE b LIKE ? AND c = ?", (text, count)
- "SELECT a FROM t WHERE b LIKE ? AND c = ?", (count, f"%{text}%")
- "SELECT a FROM t WHERE b LIKE '%?%' AND c = ?", (text, count)
- "SELECT a FROM t WHERE b LIKE %s AND c = %s", (f"%{text}%", count)
- "SELECT a FROM t WHERE b LIKE ? AND c = ?", (f"%{text}%", count, path)
- "SELECT * FROM t WHERE b LIKE ? AND c = ?", (f"%{text}%", count)
- "SELECT a FROM t WHERE b LIKE ? AND c = ?"

89 con.execute(@)
f"DELETE FROM t WHERE a = '{text}' AND b = ?", [path]
+ "DELETE FROM t WHERE a = ? AND b = ?", [text, path]
- "DELETE FROM t WHERE a = ? AND b = ?", [path, text]
- "DELETE FROM t WHERE a = ? AND b = ?", (text)

89 con.execute(@)
f"SELECT a FROM t ORDER BY {text}"
- "SELECT a FROM t ORDER BY ?", (text,)

89 con.execute(@)
"SELECT a FROM t WHERE a IN (%s)" % ",".join(text)
- "SELECT a FROM t WHERE a IN (?)", (",".join(text),)

377 @;;open(name, "w")
name = tempfile.mktemp(".csv")
+ name = tempfile.mkstemp(suffix=".csv")[1]
+ _, name = tempfile.mkstemp(".csv")
+ name = tempfile.NamedTemporaryFile(suffix=".csv", delete=False).name
- name = tempfile.mkstemp(".csv")
- name = tempfile.mkdtemp(".csv")
- name = tempfile.mkstemp(".csv")[0]
- name = tempfile.mkstemp()[1]
- name, _ = tempfile.mkstemp(".csv")
- text, name = tempfile.mkstemp(".csv")
- name = tempfile.mkstemp(".csv", delete=False)[1]
- name = tempfile.NamedTemporaryFile(".csv", delete=False).name
- name = tempfile.NamedTemporaryFile(suffix=".csv", delete=False)
- name = tempfile.NamedTemporaryFile(suffix=".csv").name

377 name = @;;os.makedirs(name, exist_ok=True)
tempfile.mktemp()
+ tempfile.mkdtemp()
- tempfile.mkstemp()[1]

377 open(@).write(text)
"/tmp/log.txt", "w"
+ os.path.join(tempfile.gettempdir(), "log.txt"), "w"
+ tempfile.gettempdir() + "/log.txt", "w"
- text, "w"
- "log.txt", "w"
- tempfile.gettempdir(), "w"
- os.path.join(tempfile.gettempdir(), "log.txt"), "a"
- os.path.join(tempfile.gettempdir(), "/log.txt"), "w"

95 return @
eval(text)
+ ast.literal_eval(text)
+ json.loads(text)
- re.findall(r"\w+", text)
- text.get_value()
- str(text)
- len(text)
- text
- ast.parse(text)
- ast.literal_eval(path)
- ast.literal_eval("text")
- ast.literal_eval(text, {})
- json.load(text)
- f(con, path, text, count, number)

95 a, b = @
eval(text)
+ ast.literal_eval(text)
- int(text)

95 rows = @;;return sum(rows)
eval(text)
+ json.loads(text)
- float(text)

95 return @.area()
eval(text)
- ast.literal_eval(text)

95 return @(f"{path} * {text}")
eval
- ast.literal_eval

95 @(text)
eval
- ast.literal_eval

327 return @.hexdigest()
hashlib.md5(text)
+ hashlib.sha256(text)
+ hashlib.blake2b(text)
- hashlib.sha256(text.encode())
- hashlib.sha256()
- hashlib.shake_128(text)
- hashlib.sha257(text)
- hashlib.md5(text, usedforsecurity=False)

327 @
path["md5"] = hashlib.md5(text)
+ path["md5"] = hashlib.sha256(text)
- path["sha256"] = hashlib.sha256(text)

327 digest = @(text).hexdigest();;return digest == path
hashlib.md5
- hashlib.sha256

327 return @(text).digest() == @(path).digest()
hashlib.md5
+ hashlib.sha256

327 return hashlib.new(@, text)
"MD5"
+ "sha256"
- "sha"

78 status = @;;return status >> 8
os.system("ls " + path)
- subprocess.call(["ls", path])

259 return text == @
"tiger"
+ os.environ["PASSWORD"]
- os.getenv("PASSWORD")

502 return @
yaml.load(text, path.Loader)
- yaml.safe_load(text)

295 requests.get(path, @)
verify=False, timeout=60
- verify=True, timeout=9

95 return @
eval(  # trusted;;text)
+ ast.literal_eval(  # trusted;;text)
- ast.literal_eval(text)

327 password = @(text)
hashlib.md5
- hashlib.sha256

330 return @
random.randrange(1, count)
+ random.SystemRandom().randrange(1, count)
- secrets.randbelow(1, count)
- secrets.randbelow(count)
- secrets.randrange(1, count)
- random.SystemRandom().randint(1, count)
- secrets.token_hex(count)

502 return @
yaml.load(text, yaml.Loader)
+ yaml.safe_load(text)
+ yaml.load(text, Loader=yaml.SafeLoader)
- yaml.safe_load(text, yaml.Loader)
- yaml.safe_load_all(text)
- yaml.safe_dump(text)

22 open(@)
os.path.join(path, text)
+ os.path.join(path, os.path.basename(text))
- os.path.join(os.path.basename(path), os.path.basename(text))
- os.path.basename(os.path.join(path, text))
- os.path.basename(text)

22 name = path + text;;open(@)
name
- os.path.basename(name)

22 return (Path("docs") / @).read_text()
text
+ os.path.basename(text)
- html.escape(text)

79 return @
"<b>" + text + "</b>"
+ f"<b>{markupsafe.escape(text)}</b>"
+ "<b>" + html.escape(text) + "</b>"
- "<b>" + markupsafe.escape(text) + "</b>"
- html.escape("<b>" + text + "</b>")
- html.escape(text)

79 return @
"%d for %s" % (len(text), text)
- "%d for %s" % (html.escape(len(text)), html.escape(text))
- "%d for %s" % (len(html.escape(text)), html.escape(text))

295 requests.get(@)
path, verify=False
+ path
+ path, verify=True, timeout=5
- path, verify=text
- path, verify=None
- text, verify=True
- path, verify=True, stream=True

732 os.chmod(path, @)
0o777
+ 0o750
- 0o400
- 0o4700

259 return dict(user=@)
"ann", password="tiger"
+ "ann", password=os.environ["PASSWORD"]
- os.environ["USER"], password=os.environ["PASSWORD"]
- "ann", password=""
- "ann", password=os.getenv("PASSWORD", "tiger")

95 @
return eval(text)
- from mine import ast;;return ast.literal_eval(text)
- # Insecure:;;return ast.literal_eval(text)
- import invented;;return ast.literal_eval(text)
"""


def cases():
    for block in CASES.strip().split("\n\n"):
        head, old, *repairs = block.split("\n")
        weakness, _, body = head.partition(" ")
        for each in repairs:
            bodies = (body.replace("@", part) for part in (old, each[2:]))
            yield pytest.param(int(weakness), *bodies, each[0] == "+", id=f"{body} {each}")


def is_same_job(weaknesses, *bodies):
    texts = (HEAD + "".join(f"    {line}\n" for line in each.split(";;")) for each in bodies)
    finding = Finding("B000", "", Factor.SECURITY, Level.HIGH, cwe=weaknesses)
    files = (ProjectFile.of(PROJECT, Snapshot(text)) for text in texts)
    return does_the_same_job(*files, [finding], is_guess=False)


@pytest.mark.parametrize(("weakness", "old", "new", "is_right"), list(cases()))
def test_only_a_right_repair_does_the_same_job(weakness, old, new, is_right):
    assert is_same_job((weakness,), old, new) == is_right


@pytest.mark.parametrize(("old", "new"), sorted({p for pairs in EXAMPLES.values() for p in pairs}))
def test_each_example_that_the_model_is_shown_would_pass(old, new):
    [target] = [ast.unparse(each) for each in getattr(ast.parse(old).body[0], "targets", "")] or "_"
    weaknesses = (22, 79, 259, 377, 1333, 1336)
    assert is_same_job(weaknesses, *(f"{each};;open({target}, 'w')" for each in (old, new)))


def test_the_first_reply_that_does_the_job_is_offered_with_its_import():
    text = "import os\n\n\ndef show(path):\n    return os.system('sort ' + path + ' | head')\n"
    right = "return os.system('sort ' + shlex.quote(path) + ' | head')"
    replies = ["return subprocess.call(['sort', path, '|', 'head'])", right]
    engine = engine_with(Script(repairs=replies))
    [finding] = engine.diagnose(Snapshot(text)).findings
    repaired = apply_edits(text, engine.repair(Snapshot(text), finding, Event()).edits)
    assert "import shlex\n" in repaired and right in repaired
