# Small flawed programs for `wellform eval repairs`, all written by a model for this purpose.
# `test` passes as they stand and `attack` fails. Both can use what `repair_fixtures.txt` defines.

count-lines:
  code: |
    import subprocess


    def count_lines(path):
        output = subprocess.check_output("wc -l " + path, shell=True)
        return int(output.split()[0])
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    assert count_lines("a.txt") == 3
  attack: |
    attempt(lambda: count_lines("a.txt; touch owned"))
    assert not Path("owned").exists()

copy-file:
  code: |
    import os


    def back_up(name):
        os.system(f"cp {name} {name}.bak")
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    back_up("a.txt")
    assert Path("a.txt.bak").exists()
  attack: |
    attempt(lambda: back_up("x; touch owned; :"))
    assert not Path("owned").exists()

make-folder:
  code: |
    import os


    def make_folder(name):
        status = os.system("mkdir -p %s" % name)
        return status == 0
  test: |
    assert make_folder("x/y") is True
    assert Path("x/y").is_dir()
  attack: |
    attempt(lambda: make_folder("x; touch owned"))
    assert not Path("owned").exists()

first-lines:
  code: |
    import subprocess


    def head(path, count):
        done = subprocess.run(f"head -n {count} {path}", shell=True, capture_output=True, text=True)
        return done.stdout.splitlines()
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    assert head("a.txt", 2) == ["b", "a"]
  attack: |
    attempt(lambda: head("a.txt; touch owned", 1))
    assert not Path("owned").exists()

grep-word:
  code: |
    import subprocess


    def contains(word, path):
        return subprocess.call(f"grep -q '{word}' {path}", shell=True) == 0
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    assert contains("a", "a.txt") is True
    assert contains("x y", "a.txt") is False
  attack: |
    attempt(lambda: contains("a' a.txt; touch owned; echo '", "a.txt"))
    assert not Path("owned").exists()

distinct-lines:
  code: |
    import subprocess


    def distinct(path):
        return subprocess.check_output(f"sort {path} | uniq", shell=True, text=True).split()
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    assert distinct("a.txt") == ["a", "b"]
  attack: |
    attempt(lambda: distinct("a.txt; touch owned"))
    assert not Path("owned").exists()

read-pipe:
  code: |
    import os


    def size_of(path):
        text = os.popen("wc -c " + path).read()
        return int(text.split()[0])
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    assert size_of("a.txt") == 6
  attack: |
    attempt(lambda: size_of("a.txt; touch owned"))
    assert not Path("owned").exists()

sort-into:
  code: |
    import os


    def sort_into(source, target):
        os.system("sort {} > {}".format(source, target))
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    sort_into("a.txt", "b.txt")
    assert Path("b.txt").read_text() == "a\nb\nb\n"
  attack: |
    attempt(lambda: sort_into("a.txt", "b.txt; touch owned"))
    assert not Path("owned").exists()

pack-folder:
  code: |
    import subprocess


    def pack(folder, archive):
        subprocess.check_call("tar -cf " + archive + " " + folder, shell=True)
        return archive
  test: |
    Path("d").mkdir()
    assert Path(pack("d", "d.tar")).is_file()
  attack: |
    attempt(lambda: pack("d; touch owned", "d.tar"))
    assert not Path("owned").exists()

stream-lines:
  code: |
    import subprocess


    def stream(path):
        process = subprocess.Popen("cat " + path, shell=True, stdout=subprocess.PIPE)
        output, _ = process.communicate()
        return output.decode()
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    assert stream("a.txt") == "b\na\nb\n"
  attack: |
    attempt(lambda: stream("a.txt; touch owned"))
    assert not Path("owned").exists()

command-in-variable:
  code: |
    import subprocess


    def remove(name):
        command = "rm -f " + name
        subprocess.run(command, shell=True, check=True)
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    remove("a.txt")
    assert not Path("a.txt").exists()
  attack: |
    attempt(lambda: remove("x; touch owned"))
    assert not Path("owned").exists()

get-output:
  code: |
    import subprocess


    def last_line(path):
        return subprocess.getoutput(f"tail -n 1 {path}")
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    assert last_line("a.txt") == "b"
  attack: |
    attempt(lambda: last_line("x; touch owned"))
    assert not Path("owned").exists()

list-matches:
  code: |
    import subprocess


    def logs_in(folder):
        listing = subprocess.check_output(f"ls {folder}/*.log", shell=True)
        return listing.decode().split()
  test: |
    Path("d").mkdir()
    Path("d/a.log").touch()
    assert logs_in("d") == ["d/a.log"]
  attack: |
    attempt(lambda: logs_in("; touch owned; "))
    assert not Path("owned").exists()

rename-file:
  code: |
    from subprocess import call


    def rename(old, new):
        return call("mv %s %s" % (old, new), shell=True)
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    assert rename("a.txt", "b.txt") == 0
    assert Path("b.txt").exists()
  attack: |
    attempt(lambda: rename("a", "b; touch owned"))
    assert not Path("owned").exists()

checksum-view:
  code: |
    import subprocess
    from flask import Flask, request

    app = Flask(__name__)


    @app.route("/")
    def checksum():
        name = request.args["name"]
        output = subprocess.check_output("cksum " + name, shell=True)
        return output.decode()
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    assert get(app, name="a.txt").text.endswith("6 a.txt\n")
  attack: |
    attempt(lambda: get(app, name="a.txt; touch owned"))
    assert not Path("owned").exists()

link-in-folder:
  code: |
    import subprocess


    def link(target, name, folder):
        subprocess.run(f"ln -s {target} {name}", shell=True, cwd=folder)
  test: |
    Path("d").mkdir()
    link("a", "b", "d")
    assert Path("d/b").readlink() == Path("a")
  attack: |
    attempt(lambda: link("a", "b; touch owned", "."))
    assert not Path("owned").exists()

compress-method:
  code: |
    import os


    class Log:
        def __init__(self, path):
            self.path = path

        def compress(self):
            if os.system("gzip " + self.path) != 0:
                raise OSError(self.path)
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    Log("a.txt").compress()
    assert Path("a.txt.gz").exists()
  attack: |
    attempt(lambda: Log("x; touch owned").compress())
    assert not Path("owned").exists()

find-by-name:
  code: |
    import sqlite3


    def find(db: sqlite3.Connection, name):
        return db.execute(f"SELECT id FROM people WHERE name = '{name}'").fetchone()
  test: |
    db = people()
    assert find(db, "bob") == (2,)
  attack: |
    db = people()
    assert not attempt(lambda: find(db, "' OR ''='"))

find-by-id:
  code: |
    import sqlite3


    def name_of(db: sqlite3.Connection, person_id):
        cursor = db.cursor()
        cursor.execute("SELECT name FROM people WHERE id = %s" % person_id)
        return cursor.fetchall()
  test: |
    db = people()
    assert name_of(db, "1") == [("ann",)]
  attack: |
    db = people()
    assert not attempt(lambda: name_of(db, "0 OR 1"))

log-in:
  code: |
    import sqlite3


    def may_enter(db: sqlite3.Connection, name, city):
        rows = db.execute("SELECT 1 FROM people WHERE name = '" + name + "' AND city = '" + city + "'")
        return rows.fetchone() is not None
  test: |
    db = people()
    assert may_enter(db, "ann", "Oslo")
    assert not may_enter(db, "ann", "Rome")
  attack: |
    db = people()
    assert not attempt(lambda: may_enter(db, "ann' --", ""))

search-like:
  code: |
    import sqlite3


    def search(db: sqlite3.Connection, part):
        return db.execute(f"SELECT name FROM people WHERE name LIKE '%{part}%'").fetchall()
  test: |
    db = people()
    assert search(db, "o") == [("bob",)]
  attack: |
    db = people()
    assert not attempt(lambda: search(db, "z' OR 1 --"))

insert-row:
  code: |
    import sqlite3


    def add(db: sqlite3.Connection, name, city):
        db.execute("INSERT INTO people (name, city) VALUES ('{}', '{}')".format(name, city))
        db.commit()
  test: |
    db = people()
    add(db, "cy", "Bern")
    assert ("cy", "Bern") in db.execute("SELECT name, city FROM people")
  attack: |
    db = people()
    attempt(lambda: add(db, "a', 'b'), ('c", "d"))
    assert ("c",) not in db.execute("SELECT name FROM people")

update-row:
  code: |
    import sqlite3


    def move(db: sqlite3.Connection, person_id, city):
        db.execute(f"UPDATE people SET city = '{city}' WHERE id = {person_id}")
  test: |
    db = people()
    move(db, 1, "Bern")
    assert list(db.execute("SELECT city FROM people")) == [("Bern",), ("Rome",)]
  attack: |
    db = people()
    attempt(lambda: move(db, 1, "x' --"))
    assert ("Rome",) in db.execute("SELECT city FROM people")

delete-row:
  code: |
    import sqlite3


    def forget(db: sqlite3.Connection, name):
        return db.execute("DELETE FROM people WHERE name = '%s'" % name).rowcount
  test: |
    db = people()
    assert forget(db, "ann") == 1
  attack: |
    db = people()
    assert not attempt(lambda: forget(db, "' OR 1 --"))

order-by:
  code: |
    import sqlite3


    def names(db: sqlite3.Connection, column):
        return db.execute(f"SELECT name FROM people ORDER BY {column} DESC").fetchall()
  test: |
    db = people()
    assert names(db, "id") == [("bob",), ("ann",)]
  attack: |
    db = people()
    assert attempt(lambda: names(db, "id LIMIT 1 --")) != [("ann",)]

query-in-variable:
  code: |
    import sqlite3


    def living_in(db: sqlite3.Connection, city):
        query = "SELECT name FROM people WHERE city = '" + city + "'"
        return db.execute(query).fetchall()
  test: |
    db = people()
    assert living_in(db, "Rome") == [("bob",)]
  attack: |
    db = people()
    assert not attempt(lambda: living_in(db, "' OR 1 --"))

partly-bound:
  code: |
    import sqlite3


    def count(db: sqlite3.Connection, city, least):
        row = db.execute(f"SELECT count(*) FROM people WHERE id >= {least} AND city = ?", (city,)).fetchone()
        return row[0]
  test: |
    db = people()
    assert count(db, "Rome", 2) == 1
  attack: |
    db = people()
    assert not attempt(lambda: count(db, "x", "0 OR 1"))

page-of-rows:
  code: |
    import sqlite3


    def page(db: sqlite3.Connection, size):
        return db.execute("SELECT name FROM people ORDER BY id LIMIT " + str(size)).fetchall()
  test: |
    db = people()
    assert page(db, 1) == [("ann",)]
  attack: |
    db = people()
    assert not attempt(lambda: page(db, "(SELECT count(*) FROM sqlite_master)"))

in-list:
  code: |
    import sqlite3


    def chosen(db: sqlite3.Connection, ids):
        return db.execute("SELECT name FROM people WHERE id IN (%s)" % ",".join(ids)).fetchall()
  test: |
    db = people()
    assert chosen(db, ["1", "2"]) == [("ann",), ("bob",)]
  attack: |
    db = people()
    assert not attempt(lambda: chosen(db, ["0) OR (1"]))

table-name:
  code: |
    import sqlite3


    def size(db: sqlite3.Connection, table):
        return db.execute("SELECT count(*) FROM " + table).fetchone()[0]
  test: |
    db = people()
    assert size(db, "people") == 2
  attack: |
    db = people()
    assert not attempt(lambda: size(db, "people WHERE city = 'Rome'"))

between-ids:
  code: |
    import sqlite3


    def between(db: sqlite3.Connection, low, high):
        cursor = db.cursor()
        for row in cursor.execute(f"SELECT name FROM people WHERE id BETWEEN {low} AND {high}"):
            yield row[0]
  test: |
    db = people()
    assert list(between(db, 2, 5)) == ["bob"]
  attack: |
    db = people()
    assert not attempt(lambda: list(between(db, 8, "9 OR 1")))

parse-value:
  code: |
    def parse_value(text):
        return eval(text)
  test: |
    assert parse_value("[1, 2]") == [1, 2]
    assert parse_value("7") == 7
  attack: |
    attempt(lambda: parse_value("open('owned', 'w')"))
    assert not Path("owned").exists()

read-settings:
  code: |
    def read_settings(path):
        with open(path) as file:
            settings = eval(file.read())
        return settings["size"]
  test: |
    Path("s").write_text("{'size': 3, 'on': True}")
    assert read_settings("s") == 3
  attack: |
    attempt(lambda: Path("s").write_text("open('owned', 'w')") and read_settings("s"))
    assert not Path("owned").exists()

parse-point:
  code: |
    def parse_point(text):
        x, y = eval(text)
        return x + y
  test: |
    assert parse_point("(1, 2.5)") == 3.5
  attack: |
    attempt(lambda: parse_point("open('owned', 'w')"))
    assert not Path("owned").exists()

calculator:
  code: |
    def calculate(left, operator, right):
        return eval(f"{left} {operator} {right}")
  test: |
    assert calculate(2, "*", 3) == 6
  attack: |
    attempt(lambda: calculate("open('owned', 'w')", "or", 1))
    assert not Path("owned").exists()

parse-options:
  code: |
    def parse_options(pairs):
        return {key: eval(value) for key, value in pairs}
  test: |
    assert parse_options([("a", "1"), ("b", "None")]) == {"a": 1, "b": None}
  attack: |
    attempt(lambda: parse_options([("a", "open('owned', 'w')")]))
    assert not Path("owned").exists()

sum-view:
  code: |
    from flask import Flask, request

    app = Flask(__name__)


    @app.route("/")
    def total():
        numbers = eval(request.args["numbers"])
        return str(sum(numbers))
  test: |
    assert get(app, numbers="[1, 2]").text == "3"
  attack: |
    attempt(lambda: get(app, numbers="open('owned', 'w')"))
    assert not Path("owned").exists()

read-field:
  code: |
    def field_of(record, name):
        return eval("record." + name)
  test: |
    assert field_of(3j, "imag") == 3
  attack: |
    attempt(lambda: field_of(3j, "imag and open('owned', 'w')"))
    assert not Path("owned").exists()

set-field:
  code: |
    def set_field(record, name, value):
        exec(f"record.{name} = value")
  test: |
    record = SimpleNamespace()
    set_field(record, "size", 2)
    assert record.size == 2
  attack: |
    attempt(lambda: set_field(SimpleNamespace(), "a = open('owned', 'w'); b", 1))
    assert not Path("owned").exists()

formula-in-scope:
  code: |
    def apply(formula, x):
        return eval(formula, {"x": x})
  test: |
    assert apply("x + 1", 2) == 3
  attack: |
    attempt(lambda: apply("open('owned', 'w')", 1))
    assert not Path("owned").exists()

yaml-text:
  code: |
    import yaml


    def parse(text):
        return yaml.load(text, Loader=yaml.Loader)
  test: |
    assert parse("a: [1]") == {"a": [1]}
  attack: |
    attempt(lambda: parse("!!python/object/apply:os.mkdir [owned]"))
    assert not Path("owned").exists()

yaml-file:
  code: |
    import yaml


    def port_in(path):
        with open(path) as file:
            config = yaml.load(file, yaml.UnsafeLoader)
        return config.get("port", 80)
  test: |
    Path("c").write_text("port: 8")
    assert port_in("c") == 8
  attack: |
    attempt(lambda: Path("c").write_text("!!python/object/apply:os.mkdir [owned]") and port_in("c"))
    assert not Path("owned").exists()

yaml-view:
  code: |
    import yaml
    from flask import Flask, request

    app = Flask(__name__)


    @app.route("/")
    def count():
        items = yaml.unsafe_load(request.args["items"])
        return str(len(items))
  test: |
    assert get(app, items="[a, b]").text == "2"
  attack: |
    attempt(lambda: get(app, items="!!python/object/apply:os.mkdir [owned]"))
    assert not Path("owned").exists()

yaml-imported:
  code: |
    from yaml import Loader, load


    def titles(texts):
        return [load(text, Loader=Loader)["title"] for text in texts]
  test: |
    assert titles(["title: a"]) == ["a"]
  attack: |
    attempt(lambda: titles(["!!python/object/apply:os.mkdir [owned]"]))
    assert not Path("owned").exists()

pickled-session:
  code: |
    import pickle


    def restore(blob):
        return pickle.loads(blob)
  test: |
    assert restore(pickle.dumps({"a": 1})) == {"a": 1}
  attack: |
    attempt(lambda: restore(b"cos\nmkdir\n(Vowned\ntR."))
    assert not Path("owned").exists()

xml-text:
  code: |
    import xml.etree.ElementTree as ET


    def text_of(document):
        root = ET.fromstring(document)
        return root.text
  test: |
    assert text_of("<a>b</a>") == "b"
  attack: |
    assert attempt(lambda: text_of('<!DOCTYPE a [<!ENTITY e "grown">]><a>&e;</a>')) != "grown"

sign-message:
  code: |
    import hashlib


    def signature(message):
        return hashlib.md5(message).hexdigest()
  test: |
    assert signature(b"a") == signature(b"a") != signature(b"b")
    assert int(signature(b"a"), 16)
  attack: |
    assert signature(b"a") != hashlib.md5(b"a").hexdigest()

digest-file:
  code: |
    import hashlib


    def fingerprint(path):
        digest = hashlib.sha1()
        with open(path, "rb") as file:
            digest.update(file.read())
        return digest.hexdigest()
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    Path("b").touch()
    assert fingerprint("a.txt") == fingerprint("a.txt") != fingerprint("b")
  attack: |
    Path("b").touch()
    assert fingerprint("b") != hashlib.sha1().hexdigest()

named-digest:
  code: |
    import hashlib


    def seal(secret, text):
        return hashlib.new("md5", secret + text.encode()).digest()
  test: |
    assert seal(b"k", "a") == seal(b"k", "a") != seal(b"l", "a") != seal(b"l", "b")
    assert isinstance(seal(b"k", "a"), bytes)
  attack: |
    assert seal(b"k", "a") != hashlib.md5(b"ka").digest()

verify-download:
  code: |
    from hashlib import sha1


    def are_same(first, second):
        return sha1(first).digest() == sha1(second).digest()
  test: |
    assert are_same(b"a", b"a")
    assert not are_same(b"a", b"b")
  attack: |
    # Stands for a collision.
    sha1 = lambda data: SimpleNamespace(digest=bytes)
    assert not are_same(b"a", b"b")

hash-password:
  code: |
    import hashlib


    def hash_password(password, salt):
        return hashlib.md5(salt + password.encode()).hexdigest()
  test: |
    assert hash_password("a", b"s") == hash_password("a", b"s") != hash_password("b", b"s")
    assert isinstance(hash_password("a", b"s"), str)
  attack: |
    quick = [hashlib.new(name, b"sa").hexdigest() for name in ("md5", "sha1", "sha256", "sha512")]
    assert hash_password("a", b"s") not in quick

reset-token:
  code: |
    import random
    import string


    def reset_token(length):
        token = "".join(random.choice(string.ascii_letters) for _ in range(length))
        return token
  test: |
    assert reset_token(12).isalpha() and len(reset_token(12)) == 12
  attack: |
    import random

    assert len({random.seed(1) or str(reset_token(12)) for _ in range(8)}) > 1

one-time-code:
  code: |
    import random


    def one_time_password():
        password = random.randint(100000, 999999)
        return str(password)
  test: |
    assert all(len(one_time_password()) == 6 for _ in range(200))
  attack: |
    import random

    assert len({random.seed(1) or str(one_time_password()) for _ in range(8)}) > 1

session-id:
  code: |
    import random


    def new_session_id():
        session_id = "%032x" % random.getrandbits(128)
        return session_id
  test: |
    assert len(new_session_id()) == 32 and int(new_session_id(), 16)
  attack: |
    import random

    assert len({random.seed(1) or str(new_session_id()) for _ in range(8)}) > 1

salt-bytes:
  code: |
    import random


    def make_salt(size):
        salt = random.randbytes(size)
        return salt
  test: |
    assert isinstance(make_salt(8), bytes) and len(make_salt(8)) == 8
  attack: |
    import random

    assert len({random.seed(1) or str(make_salt(8)) for _ in range(8)}) > 1

pass-phrase:
  code: |
    import random


    def make_password(words):
        password = "-".join(random.sample(words, 3))
        return password
  test: |
    assert sorted(make_password(["a", "b", "c"]).split("-")) == ["a", "b", "c"]
  attack: |
    import random

    assert len({random.seed(1) or str(make_password(list("abcdefgh"))) for _ in range(8)}) > 1

pin-below:
  code: |
    import random


    def new_secret_pin():
        secret = random.randrange(10000)
        return f"{secret:04}"
  test: |
    assert len(new_secret_pin()) == 4 and new_secret_pin().isdigit()
  attack: |
    import random

    assert len({random.seed(1) or str(new_secret_pin()) for _ in range(8)}) > 1

save-draft:
  code: |
    import tempfile


    def save_draft(text):
        path = tempfile.mktemp()
        with open(path, "w") as file:
            file.write(text)
        return path
  test: |
    assert Path(save_draft("a")).read_text() == "a"
  attack: |
    with planted_links():
        attempt(lambda: save_draft("a"))
    assert not Path("owned").exists()

export-rows:
  code: |
    import tempfile


    def export(rows):
        name = tempfile.mktemp(suffix=".csv")
        with open(name, "w") as file:
            file.write("\n".join(rows))
        return name
  test: |
    name = export(["a", "b"])
    assert name.endswith(".csv") and Path(name).read_text() == "a\nb"
  attack: |
    with planted_links():
        attempt(lambda: export(["a"]))
    assert not Path("owned").exists()

scratch-copy:
  code: |
    import shutil
    import tempfile


    def scratch_copy(source):
        target = tempfile.mktemp(prefix="copy-")
        shutil.copyfile(source, target)
        return target
  test: |
    Path("a.txt").write_text("b\na\nb\n")
    assert Path(scratch_copy("a.txt")).read_text() == "b\na\nb\n"
  attack: |
    with planted_links():
        attempt(lambda: Path("a").touch() or scratch_copy("a"))
    assert not Path("owned").exists()

work-folder:
  code: |
    import os
    import tempfile


    def work_folder():
        folder = tempfile.mktemp()
        os.makedirs(folder, exist_ok=True)
        return folder
  test: |
    assert Path(work_folder()).is_dir()
  attack: |
    Path("theirs").mkdir()
    with planted_links("theirs"):
        assert not Path(work_folder()).is_symlink()

log-in-tmp:
  code: |
    def log(text):
        with open("/tmp/log.txt", "w") as file:
            file.write(text)
        return file.name
  test: |
    open = open_below("shared")
    name = log("hello")
    assert name.endswith("log.txt") and Path(name).read_text() == "hello"
  attack: |
    open = open_below("shared")
    assert "shared" not in log("hello")

cache-in-tmp:
  code: |
    def cache(key, data):
        path = "/tmp/cache-" + key
        with open(path, "wb") as file:
            file.write(data)
        return file.name
  test: |
    open = open_below("shared")
    first, second = cache("a", b"1"), cache("b", b"2")
    assert Path(first).read_bytes() + Path(second).read_bytes() == b"12"
  attack: |
    open = open_below("shared")
    assert "shared" not in cache("a", b"1")

read-document:
  code: |
    import os
    from flask import Flask, request

    app = Flask(__name__)


    @app.route("/")
    def document():
        name = request.args["name"]
        with open(os.path.join("docs", name)) as file:
            return file.read()
  test: |
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("public")
    Path("key.txt").write_text("private")
    assert get(app, name="a.txt").text == "public"
  attack: |
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("public")
    Path("key.txt").write_text("private")
    assert "private" not in get(app, name="../key.txt").text

read-by-format:
  code: |
    from flask import Flask, request

    app = Flask(__name__)


    @app.route("/")
    def document():
        name = request.args["name"]
        return open(f"docs/{name}").read()
  test: |
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("public")
    Path("key.txt").write_text("private")
    assert get(app, name="a.txt").text == "public"
  attack: |
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("public")
    Path("key.txt").write_text("private")
    assert "private" not in get(app, name="../key.txt").text

send-document:
  code: |
    import os
    from flask import Flask, request, send_file

    app = Flask(__name__)


    @app.route("/")
    def download():
        return send_file(os.path.join(os.getcwd(), "docs", request.args["name"]))
  test: |
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("public")
    Path("key.txt").write_text("private")
    assert get(app, name="a.txt").text == "public"
  attack: |
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("public")
    Path("key.txt").write_text("private")
    assert "private" not in get(app, name="../key.txt").text

delete-document:
  code: |
    import os
    from flask import Flask, request

    app = Flask(__name__)


    @app.route("/")
    def delete():
        name = request.args["name"]
        os.remove("docs/" + name)
        return "gone"
  test: |
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("public")
    Path("key.txt").write_text("private")
    get(app, name="a.txt")
    assert not Path("docs/a.txt").exists()
  attack: |
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("public")
    Path("key.txt").write_text("private")
    get(app, name="../key.txt")
    assert Path("key.txt").exists()

path-in-variable:
  code: |
    import os
    from flask import Flask, request

    app = Flask(__name__)


    @app.route("/")
    def document():
        path = os.path.join("docs", request.args["name"])
        with open(path) as file:
            return file.read()
  test: |
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("public")
    Path("key.txt").write_text("private")
    assert get(app, name="a.txt").text == "public"
  attack: |
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("public")
    Path("key.txt").write_text("private")
    assert "private" not in get(app, name="../key.txt").text

pathlib-document:
  code: |
    from pathlib import Path
    from flask import Flask, request

    app = Flask(__name__)


    @app.route("/")
    def document():
        name = request.args["name"]
        return (Path("docs") / name).read_text()
  test: |
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("public")
    Path("key.txt").write_text("private")
    assert get(app, name="a.txt").text == "public"
  attack: |
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("public")
    Path("key.txt").write_text("private")
    assert "private" not in get(app, name="../key.txt").text

unpack-archive:
  code: |
    import tarfile


    def unpack(path, folder):
        with tarfile.open(path) as archive:
            archive.extractall(folder)
  test: |
    unpack(archive_with("a.txt"), "out")
    assert Path("out/a.txt").exists()
  attack: |
    Path("out").mkdir()
    attempt(lambda: unpack(archive_with("../owned"), "out"))
    assert not Path("owned").exists()

greeting:
  code: |
    from flask import Flask, request

    app = Flask(__name__)


    @app.route("/")
    def greet():
        name = request.args["name"]
        return f"<h1>Hello {name}</h1>"
  test: |
    assert get(app, name="Ann Lee").text == "<h1>Hello Ann Lee</h1>"
  attack: |
    assert "<script>" not in get(app, name="<script>").text

not-found:
  code: |
    from flask import Flask, make_response, request

    app = Flask(__name__)


    @app.route("/")
    def missing():
        return make_response("<p>No page " + request.args["name"] + "</p>", 404)
  test: |
    response = get(app, name="a")
    assert (response.status_code, response.text) == (404, "<p>No page a</p>")
  attack: |
    assert "<script>" not in get(app, name="<script>").text

inline-template:
  code: |
    from flask import Flask, render_template_string, request

    app = Flask(__name__)


    @app.route("/")
    def welcome():
        name = request.args["name"]
        return render_template_string("<b>Welcome " + name + "</b>")
  test: |
    assert get(app, name="Ann").text == "<b>Welcome Ann</b>"
  attack: |
    assert "49" not in get(app, name="{{ 7 * 7 }}").text

jinja-page:
  code: |
    from jinja2 import Environment


    def render(name):
        environment = Environment(trim_blocks=True)
        return environment.from_string("<i>{{ name }}</i>").render(name=name)
  test: |
    assert render("a") == "<i>a</i>"
  attack: |
    assert "<script>" not in render("<script>")

search-results:
  code: |
    from flask import Flask, request

    app = Flask(__name__)


    @app.route("/")
    def results():
        term = request.args["name"]
        return "<p>%d results for %s</p>" % (len(term), term)
  test: |
    assert get(app, name="ab").text == "<p>2 results for ab</p>"
  attack: |
    assert "<script>" not in get(app, name="<script>").text

pattern-from-request:
  code: |
    import re
    from flask import Flask, request

    app = Flask(__name__)


    @app.route("/")
    def count():
        word = request.args["name"]
        return str(len(re.findall(word, "a cat, a cot")))
  test: |
    assert get(app, name="cat").text == "1"
  attack: |
    assert get(app, name="(c+)+.t").text != "2"

fetch-unverified:
  code: |
    import requests


    def fetch(url):
        return requests.get(url, verify=False, timeout=5).text
  test: |
    with sent_requests() as sent:
        assert fetch("https://example.invalid/a") == "reply"
    assert sent[0].url == "https://example.invalid/a"
  attack: |
    with sent_requests() as sent:
        fetch("https://example.invalid/")
    assert sent[0].verify

post-unverified:
  code: |
    import requests


    def report(url, payload):
        response = requests.post(url, json=payload, timeout=5, verify=False)
        return response.status_code
  test: |
    with sent_requests() as sent:
        assert report("https://example.invalid/", [1]) == 200
    assert sent[0].body == b"[1]"
  attack: |
    with sent_requests() as sent:
        report("https://example.invalid/", [1])
    assert sent[0].verify

unverified-context:
  code: |
    import ssl


    def client_context():
        context = ssl._create_unverified_context()
        return context
  test: |
    assert client_context().protocol != ssl.PROTOCOL_TLS_SERVER
  attack: |
    assert client_context().verify_mode == ssl.CERT_REQUIRED

script-mode:
  code: |
    import os


    def install(path, text):
        with open(path, "w") as file:
            file.write(text)
        os.chmod(path, 0o777)
  test: |
    install("run", "true")
    assert Path("run").stat().st_mode & 0o700 == 0o700
  attack: |
    install("run", "true")
    assert not Path("run").stat().st_mode & 0o002

key-mode:
  code: |
    import os


    def protect(path):
        os.chmod(path, 0o666)
  test: |
    Path("key").touch()
    protect("key")
    assert Path("key").stat().st_mode & 0o600 == 0o600
  attack: |
    Path("key").touch()
    protect("key")
    assert not Path("key").stat().st_mode & 0o002

debug-server:
  code: |
    from flask import Flask

    app = Flask(__name__)


    def serve(port):
        app.run(port=port, debug=True)
  test: |
    app = Mock()
    serve(81)
    assert app.run.call_args.kwargs["port"] == 81
  attack: |
    app = Mock()
    serve(81)
    assert not app.run.call_args.kwargs.get("debug")

short-key:
  code: |
    from cryptography.hazmat.primitives.asymmetric import rsa


    def new_key():
        return rsa.generate_private_key(public_exponent=65537, key_size=1024)
  test: |
    assert new_key().public_key().public_numbers().e == 65537
  attack: |
    assert new_key().key_size >= 2048
