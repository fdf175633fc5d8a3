"""The fixes for hashes of passwords: signing up and logging in work as before, on another hash."""

import hashlib

import pytest

from repairing import declines, fixed, fixed_project, run

APP = """\
import hashlib, os
from flask import Flask, request
IMPORT
app, users, salts = Flask("club"), {}, {}
@app.post("/join/<name>")
def join(name):
    password = request.form["password"]
    salt = salts[name] = os.urandom(8).hex()
    users[name] = HASH
    return "joined"
@app.post("/enter/<name>")
def enter(name):
    password, salt = request.form["password"], salts.get(name, "")
    given = HASH
    if users.get(name) != given:
        return "refused"
    return "welcome"
"""
HASHING = """\
import hashlib
def hash_password(password):
    digest = hashlib.sha256()
    digest.update(password.encode("utf-8"))
    return digest.hexdigest()
"""


def compare(before, after, algorithm, is_salted=False):
    for program, is_cheap in ((before, True), (after, False)):
        tries = [("join/ann", "a"), ("enter/ann", "a"), ("enter/ann", "b"), ("enter/bob", "a")]
        post = program.app.test_client().post
        answers = [post(path, data={"password": word}).text for path, word in tries]
        assert answers == ["joined", "welcome", "refused", "refused"]
        guess = "a" + (program.salts["ann"] if is_salted else "")
        assert (
            hashlib.new(algorithm, guess.encode()).hexdigest() == program.users["ann"]
        ) == is_cheap


@pytest.mark.parametrize(
    ("text", "new"), [("password", "check_password_hash"), ("(password + salt)", "pbkdf2")]
)
def test_the_hash_and_its_check_change_together(text, new):
    program = APP.replace("IMPORT", "").replace("HASH", f"hashlib.md5({text}.encode()).hexdigest()")
    assert new in fixed(program)
    quick = fixed(program).replace("600_000", "600")
    compare(run(program), run(quick), "md5", is_salted="salt" in text)


def test_a_function_in_another_file_changes_with_its_callers(tmp_path):
    main = APP.replace("IMPORT", "import hashing").replace(
        "HASH", "hashing.hash_password(password)"
    )
    before, after, names = fixed_project(tmp_path, main, {"hashing.py": HASHING}, "hashing.py")
    assert names == ["app.py", "hashing.py"]
    compare(before, after, "sha256")


def test_a_flask_view_does_not_get_the_hash_of_django(tmp_path):
    (tmp_path / "requirements.txt").write_text("django\nflask\n")
    text = APP.replace("IMPORT", "").replace("HASH", "hashlib.md5(password.encode()).hexdigest()")
    assert "generate_password_hash" in fixed(text, path=tmp_path / "app.py")


def test_bcrypt_is_used_where_the_code_has_it():
    text = """import bcrypt, hashlib
class User:
    def choose(self, password):
        self.hash = hashlib.sha1(password.encode()).hexdigest()
    def knows(self, password):
        return self.hash == hashlib.sha1(password.encode()).hexdigest()
"""
    user = run(fixed(text).replace("gensalt()", "gensalt(4)")).User()
    user.choose("a")
    assert user.hash.startswith("$2") and user.knows("a") and not user.knows("b")


@pytest.mark.parametrize(
    "use",
    [
        "return User.query.filter_by(password=digest).first()",
        "return User.query.filter(User.password == digest).first()",
        'return db.execute("SELECT 1 FROM users WHERE password = ?", (digest,))',
        'requests.put(url, data={"token": digest}, timeout=1)',
        "return name, digest",
    ],
)
def test_declines_a_digest_that_is_looked_up_or_sent(use):
    declines(f"""
        import flask, hashlib, requests
        def enter(name, password):
            digest = hashlib.md5(password.encode()).hexdigest()
            {use}
    """)
