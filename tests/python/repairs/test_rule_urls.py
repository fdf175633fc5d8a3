"""Repairs for redirects and outgoing requests. No redirect is followed, and no request is sent."""

from unittest.mock import Mock

import ada_url
import pytest

from repairing import check, fixed, offers, run
from web_apps import application, repaired
from wellform.core.fixes import Safety
from wellform.core.text import apply_edits

AWAY = ["https://evil.test/", "//evil.test", "///evil.test", "http://localhost.evil.test/"]
DISGUISED = ["/\\evil.test", "/\t/evil.test", " //evil.test", "https:evil.test"]


def host(answer):
    """Where a browser would go."""
    return ada_url.URL(answer.headers.get("location", "/"), "http://localhost/").host


@pytest.mark.parametrize(
    ("framework", "body"),
    [
        ("flask", "return redirect(name)"),
        ("flask", 'reply = Response(status=302)\nreply.headers["Location"] = name\nreturn reply'),
        ("quart", 'return redirect(name or "/home")'),
        ("django", "return HttpResponseRedirect(name)"),
        ("fastapi", "return RedirectResponse(url=name)"),
        ("aiohttp", "raise web.HTTPFound(name)"),
        ("tornado", "self.redirect(name)"),
    ],
)
def test_a_redirect_stays_on_the_site(framework, body):
    answers = repaired(framework, body)
    own = ["http://localhost/a"] if framework in ("flask", "quart", "django") else []
    for name in ("/", "/a/b?c=//d", "/?page=2", *own):
        assert [each.headers["location"] for each in answers(name)] == [name, name]
    assert [host(each) for each in answers(AWAY[0])] == ["evil.test", "localhost"]
    assert {host(answers(name)[1]) for name in AWAY + DISGUISED} == {"localhost"}


def test_a_slash_in_front_is_not_enough():
    answers = repaired("flask", 'return redirect("/" + name)')
    assert [each.headers["location"] for each in answers("a/b")] == ["/a/b", "/a/b"]
    assert [host(each) for each in answers("/evil.test")] == ["evil.test", "localhost"]


def test_a_refused_target_gives_way_to_the_default():
    check("""
          from django.shortcuts import redirect
        + from django.utils.http import url_has_allowed_host_and_scheme

          def view(request):
        -     return redirect(request.GET.get("next", "/home/"))
        +     target = request.GET.get("next", "/home/")
        +     if not url_has_allowed_host_and_scheme(target, request.get_host()):
        +         target = "/home/"
        +     return redirect(target)
    """)


def test_a_target_that_was_not_sent_raises_no_error():
    answers = repaired("flask", 'return redirect(request.args.get("next"))')
    before, after = answers("")
    assert before == after


def test_a_shared_target_is_checked_once_where_it_is_read():
    start = 'def back():\n    return request.args.get("name")\n'
    body = 'if len(name) > 99:\n    return redirect(back())\nreturn redirect(back() or "/home")'
    assert fixed(application("flask", body, start)).count("re.match") == 1
    answers = repaired("flask", body, start)
    assert [each.headers["location"] for each in answers("/a")] == ["/a", "/a"]
    assert [each.headers["location"] for each in answers(AWAY[0])] == [AWAY[0], "/home"]


def test_a_path_cannot_change_a_fixed_host():
    answers = repaired("flask", 'return redirect("https://docs.example.com" + name)')
    assert {each.headers["location"] for each in answers("/a")} == {"https://docs.example.com/a"}
    assert [host(each) for each in answers("@evil.test")] == ["evil.test", "docs.example.com"]


@pytest.mark.parametrize(
    "body",
    [
        'if name.startswith("https://example.com"):\n    return redirect(name)',
        'return redirect(f"https://{name}/")',
    ],
)
def test_a_redirect_that_is_meant_to_leave_waits_for_its_hosts(body):
    text = application("flask", body)
    assert fixed(text) == text
    assert "Allow only some hosts (fill in which)" in [each.title for each in offers(text)]


def test_an_outgoing_request_gets_a_list_of_hosts_to_fill_in(monkeypatch):
    monkeypatch.setattr("requests.get", get := Mock())
    text = application("flask", "requests.get(name, timeout=1)\nreturn ''", "import requests")
    [fix] = offers(text)
    assert fix.safety == Safety.MANUAL
    for program, calls in ((text, 2), (apply_edits(text, fix.edits), 1)):
        get.reset_mock()
        for url in ("https://example.com/a", "https://example.com@evil.test/"):
            run(program).app.test_client().get(query_string={"name": url})
        assert (get.call_count, get.call_args_list[0].args) == (calls, ("https://example.com/a",))
