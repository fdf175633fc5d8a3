"""Repairs for values in searches, headers, logs and answers, each run before and after."""

import logging
from types import SimpleNamespace

import jwt
import pytest

from repairing import before_and_after, check, declines, fixed, offers, run
from web_apps import application, repaired
from wellform.core.fixes import Safety
from wellform.core.text import apply_edits

USERS = """'<all><user name="ann" id="1"/><user name="bob" id="2"/></all>'"""
DIRECTORY = """
    import ldap3

    connection = ldap3.Connection(ldap3.Server("mock"), client_strategy=ldap3.MOCK_SYNC)
    for dn in ("ou=a,o=b", "cn=ann,ou=a,o=b", "cn=bob,ou=a,o=b"):
        connection.strategy.add_entry(dn, {"objectClass": "person"})
    connection.bind()
"""


def texts(answers):
    return [each.text for each in answers]


@pytest.mark.parametrize(
    ("search", "attack"),
    [
        ('connection.search("o=b", f"(&(objectClass=person)(cn={name}))")', "*"),
        ('wanted = "(cn=%s)" % name\nconnection.search("o=b", search_filter=wanted)', "*n*"),
    ],
)
def test_a_directory_is_searched_for_the_value_itself(search, attack):
    answers = repaired("flask", f"{search}\nreturn str(len(connection.response))", DIRECTORY)
    assert texts(answers("ann")) == ["1", "1"]
    before, after = texts(answers(attack))
    assert (int(before) > 0, after) == (True, "0")


def test_a_name_and_a_filter_each_get_their_escape():
    check("""
          import ldap
          from flask import request
        + from ldap.dn import escape_dn_chars
        + from ldap.filter import escape_filter_chars

          def find(connection):
              unit, name = request.args["unit"], request.args["name"]
        -     return connection.search_s("ou=" + unit, ldap.SCOPE_BASE, "(cn=" + name + ")")
        +     return connection.search_s("ou=" + escape_dn_chars(unit), ldap.SCOPE_BASE, "(cn=" + escape_filter_chars(name) + ")")
    """)  # noqa: E501


@pytest.mark.parametrize(
    ("search", "name", "attack"),
    [
        ("root.xpath(f\"//user[@name='{name}']\")", "ann", "' or ''='"),
        ('root.xpath("//user[@id=%s]" % name)', "1", "1 or true()"),
        ('root.findall("user[@name=\'" + name + "\']")', "ann", "ann']/../user[.='"),
    ],
)
def test_xpath_only_compares_the_value(search, name, attack):
    start = f"from lxml import etree\nroot = etree.fromstring({USERS})"
    answers = repaired("flask", f"return str(len({search}))", start)
    assert texts(answers(name)) == ["1", "1"]
    before, after = answers(attack)
    assert before.text == "2"
    assert after.text == "0" or after.status == 400


@pytest.mark.parametrize("pattern", ["name", 'f"^{name}$"'])
def test_a_pattern_matches_the_value_itself(pattern):
    answers = repaired("flask", f'return str(bool(re.search({pattern}, "abc")))', "import re")
    assert texts(answers("abc")) == ["True", "True"]
    assert texts(answers("(.+)+")) == ["True", "False"]


def test_a_filter_takes_an_operator_as_a_value():
    check("""
          from flask import request
          from pymongo import MongoClient

          def find():
        -     return MongoClient().app.users.find_one({"name": request.json["name"], "on": True})
        +     return MongoClient().app.users.find_one({"name": {"$eq": request.json["name"]}, "on": True})
    """)  # noqa: E501


def test_a_header_stays_one_line():
    programs = before_and_after("""
        from http.server import BaseHTTPRequestHandler
        from urllib.parse import unquote

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_header("X-Name", f"a {unquote(self.path)}")
    """)

    def sent(path):
        for program in programs:
            handler = object.__new__(program.Handler)
            handler.path, handler.request_version = path, "HTTP/1.1"
            handler.do_GET()
            yield b"".join(handler._headers_buffer).splitlines()

    assert list(sent("/b%20c")) == [[b"X-Name: a /b c"]] * 2
    assert [len(each) for each in sent("/%0D%0ASet-Cookie:%20a=b")] == [2, 1]


def test_a_header_that_was_not_sent_stays_unset():
    answers = repaired("flask", 'return Response("a", content_type=request.args.get("type"))')
    assert {each.headers["content-type"] for each in answers("")} == {"text/html; charset=utf-8"}


@pytest.mark.parametrize(
    "entry",
    [
        'log.warning("Got %s", name)',
        "log.warning(f\"Got '{name}'\")",
        'log.warning("Got " + name)',
        "line = \"Got '%s'\" % name\nlog.warning(line)",
        'log.warning("Got {}".format(name))\nlog.warning(f"Got {name}")',
    ],
)
def test_an_entry_stays_one_line(caplog, entry):
    start = "import logging\nlog = logging.getLogger('program')"
    repaired("flask", f"{entry}\nreturn ''", start)("a\nforged")
    assert "\n" in caplog.messages[0]
    assert set(caplog.messages[len(caplog.messages) // 2 :]) == {r"Got 'a\nforged'"}


@pytest.mark.parametrize(
    "entry",
    [
        'log.warning("Login %d: %s", 1, password)',
        'log.warning(f"Login {1}: {password}")',
        'login = [password]\nlog.warning("Login 1: %r", login)',
    ],
)
def test_a_secret_is_left_out_of_the_log(caplog, entry):
    start = "import getpass, logging\nlog = logging.getLogger('program')\n"
    body = f"password = getpass.getpass()\n{entry}".replace("\n", "\n    ")
    for program in before_and_after(f"{start}def login():\n    {body}\n"):
        program.login.__globals__["getpass"] = SimpleNamespace(getpass=lambda: "k9")
        program.login()
    assert "k9" in caplog.messages[0]
    assert caplog.messages[1:] == ["Login 1: ***"]


@pytest.mark.parametrize(
    ("framework", "answer", "message"),
    [
        ("flask", 'return f"Failed: {error}", 500', "Failed"),
        ("flask", "return traceback.format_exc(), 500", "Internal error"),
        ("flask", "return jsonify(error=str(error)), 500", '{"error":"Internal error"}\n'),
        ("django", 'return HttpResponse("No (%s)" % error, status=500)', "No (internal error)"),
    ],
)
def test_an_exception_goes_to_the_log_instead_of_the_client(caplog, framework, answer, message):
    done = "return 'fine'" if framework == "flask" else "return HttpResponse('fine')"
    body = f"try:\n    1 / len(name)\nexcept Exception as error:\n    {answer}\n{done}"
    answers = repaired(framework, body, "import traceback")
    assert texts(answers("a")) == ["fine", "fine"]
    before, after = answers("")
    assert "division by zero" in before.text
    assert after[:2] == (500, message)
    [record] = caplog.records
    assert (record.levelno, record.exc_info[0]) == (logging.ERROR, ZeroDivisionError)


def test_a_function_that_takes_the_exception_still_gets_it():
    start = "def describe(error):\n    return f'{type(error)}: {error.args}'"
    body = "try:\n    int(name)\nexcept Exception as error:\n    return jsonify(describe(error))"
    declines(application("flask", body, start))


def test_an_exception_is_not_logged_twice():
    check("""
          import logging
          from django.http import JsonResponse

          def view(request):
              try:
                  return JsonResponse(request.work())
              except Exception as error:
                  logging.error("Failed: %s", error)
        -         return JsonResponse({"error": str(error)})
        +         return JsonResponse({"error": "Internal error"})
    """)


@pytest.mark.parametrize(
    ("framework", "response"), [("flask", "Response()"), ("django", "HttpResponse()")]
)
@pytest.mark.parametrize(
    ("arguments", "flags"),
    [
        ('"session", value', {"Secure", "HttpOnly"}),
        ('"csrftoken", value, secure=False', {"Secure"}),
    ],
)
def test_a_cookie_gets_its_flags(framework, response, arguments, flags):
    body = f"reply, value = {response}, str(len(name))\nreply.set_cookie({arguments})\n"
    body += "reply['Set-Cookie'] = str(reply.cookies)\n" * (framework == "django") + "return reply"
    answers = repaired(framework, body)("a")
    before, after = (set(each.headers["set-cookie"].split("; ")) for each in answers)
    assert after == before | flags != before


@pytest.mark.parametrize(
    "arguments",
    [
        'options={"verify_signature": False}',
        'KEY, algorithms=["HS256", "none"], options={"verify_signature": False, "require": []}',
    ],
)
def test_a_forged_token_is_refused(arguments):
    old, new = before_and_after(f"""
        import os
        import jwt

        KEY = os.urandom(32)

        def issue(claims):
            return jwt.encode(claims, KEY)

        def read(token):
            return jwt.decode(token, {arguments})
    """)
    assert [each.read(each.issue({"a": 1})) for each in (old, new)] == [{"a": 1}] * 2
    forged = jwt.encode({"a": 2}, bytes(32))
    assert old.read(forged) == {"a": 2}
    with pytest.raises(jwt.InvalidSignatureError):
        new.read(forged)


def test_a_token_with_no_key_in_sight_waits_for_you(monkeypatch):
    text = "import jwt\ndef read(token):\n    return jwt.decode(token, verify=False)\n"
    [fix] = offers(text)
    monkeypatch.setenv("JWT_KEY", key := "k" * 32)
    assert fix.safety == Safety.MANUAL
    assert run(apply_edits(text, fix.edits)).read(jwt.encode({"a": 1}, key)) == {"a": 1}


@pytest.mark.parametrize(
    "parse",
    [
        "root = etree.fromstring(name)",
        "parser = etree.XMLParser(recover=True)\nroot = etree.XML(name, parser)",
        "root = etree.fromstring(name, parser=etree.XMLParser(resolve_entities=True))",
        "root = objectify.fromstring(name)",
    ],
)
def test_entities_are_not_expanded(parse):
    start = "from lxml import etree, objectify"
    answers = repaired("flask", f"{parse}\nreturn jsonify(root.text)", start)
    assert texts(answers("<a>b &amp; c</a>")) == ['"b & c"\n'] * 2
    document = '<!DOCTYPE a [<!ENTITY b "expanded">]><a>&b;</a>'
    assert ["expanded" in each for each in texts(answers(document))] == [True, False]


def test_sax_reads_no_other_file(tmp_path):
    (tmp_path / "secret").write_text("secret")
    text = application(
        "flask",
        """
        parser = xml.sax.make_parser()
        parser.setFeature(xml.sax.handler.feature_external_ges, True)
        parser.setContentHandler(handler := xml.sax.ContentHandler())
        handler.characters = (found := []).append
        parser.parse(io.StringIO(name))
        return jsonify(found)
        """,
        "import io, xml.sax",
    )
    (tmp_path / "pyproject.toml").write_text("[project]\ndependencies = ['flask']")
    name = f'<!DOCTYPE a [<!ENTITY b SYSTEM "{tmp_path}/secret">]><a>&b;</a>'
    programs = map(run, (text, fixed(text, path=tmp_path / "app.py")))
    replies = [each.app.test_client().get(query_string={"name": name}) for each in programs]
    assert ["secret" in each.json for each in replies] == [True, False]


def test_leaving_pickle_waits_for_you():
    text = "import pickle\ndef read(data):\n    return pickle.loads(data)\n"
    [fix] = offers(text)
    assert (fix.safety, fixed(text)) == (Safety.MANUAL, text)
    assert run(apply_edits(text, fix.edits)).read(b"[1]") == [1]


@pytest.mark.parametrize(
    ("body", "start"),
    [
        ('connection.search("o=b", search_filter=name)', DIRECTORY),
        ('root.xpath(f"//{name}")', ""),
        ("root.xpath(f\"//a[@b='c-{name}']\")", ""),
        ("pymongo.MongoClient().a.b.find(request.json)", "import pymongo"),
    ],
)
def test_syntax_that_the_request_gives_is_not_escaped(body, start):
    declines(application("flask", body, start))
