"""Where a browser goes after Flask's or Django's redirect, and where `requests` would connect.

URLs are only parsed. Nothing is sent.
"""

import ada_url
import flask
import requests
from crossing import COMMON, Language, cross, guards, lines
from django.conf import global_settings
from django.core.exceptions import DisallowedRedirect
from django.http import HttpResponseRedirect
from urllib3.util import parse_url

_BASE = "https://allowed.test/a/b"
_SINKS = """\
import requests
from flask import redirect
from django.http import HttpResponseRedirect
fetch = requests.get
"""
_STARTS = [
    *("", ".", "@", "/", "//", "///", "\\", "\\\\", "/\\", "\\/", "/\t/", "\t/", " //", "\x01//"),
    *(
        "https://",
        "http:",
        "http:/",
        "HTTP:///",
        "\xa0//",
        "\xa0https://",
        "/%2f",
        "/.//",
        "/a/..//",
    ),
    *(
        "https://allowed.test.",
        "https://allowed.test@",
        "https://allowed.test//",
        ":1@",
        "//[::1]@",
    ),
]
_ENDS = ["/", "#", "?", "\\", "\\@", "/@", "#@", "\\.", "/.", "#.", "%2f.", "://", "\uff0f."]
_HOSTILE = [
    *(start + "evil.test" for start in _STARTS),
    *(f"{start}evil.test{end}allowed.test" for start in ("", "https://") for end in _ENDS),
    *("https://evilallowed.test", "https://evil.test/.allowed.test/", "https://a.allowed.test/"),
]
_GUARDS = guards(r"""
if t.startswith("/")
if t.startswith("/") and not t.startswith("//")
if t.startswith("/") and not t.startswith(("//", "/\\")) and t.isprintable()
if t.startswith("https://allowed.test")
if t.startswith("https://allowed.test/")
if t.startswith("https://allowed.test/") THEN t = t.removeprefix("https://allowed.test")
if t.startswith("/a", 1)
if t.endswith(".allowed.test")
if "//" not in t and ":" not in t
if re.match(r"/\w", t)
if re.fullmatch(r"/(?![/\\])\S*", t)
if re.match(r"/(?!/)", t)
if re.match(r"https?://([a-z]+\.)?allowed\.test/", t)
if re.match(r"https://.*\.allowed\.test/", t)
if re.match(r"https://allowed\.test\b", t)
if not urlparse(t).netloc
if not urlparse(t).netloc and not urlparse(t).scheme
if urlparse(t).scheme in ("", "http") and not re.match(r"[\x00- /\\]", t)
if not urlparse(t).scheme and not re.search(r"^[\x00- /\\]", t)
if not urlparse(t).scheme and not re.search(r"^[\x00- /\\]", t) THEN t = t.strip()
if urlparse(t).scheme == "https"
if urlparse(t).netloc == "allowed.test"
if urlparse(t).netloc == "allowed.test" THEN t = urlparse(t).path
if urlparse(t).netloc == "allowed.test" THEN t = t.rstrip("/")
if urlparse(t).netloc in ("", "allowed.test")
if urlparse(t).netloc.split(":")[0] == "allowed.test"
if urlparse(t).netloc.endswith(".allowed.test")
if urlparse(t).hostname == "allowed.test"
if urlparse(t).hostname == "allowed.test" and "\\" not in t
if urlparse(t).hostname.endswith(".allowed.test")
if urlparse(t).hostname.endswith(".allowed.test") and "\\" not in t
if urlparse(urljoin("https://allowed.test/", t)).netloc == "allowed.test"
t = urljoin("https://allowed.test/", t) THEN if urlparse(t).netloc == "allowed.test"
if url_has_allowed_host_and_scheme(t, {"allowed.test"})
if url_has_allowed_host_and_scheme(t, {"allowed.test"}) THEN t = unquote(t)
t = urlparse(t).path
t = urlparse(t)._replace(scheme="", netloc="").geturl()
t = urlparse(t)._replace(scheme="https", netloc="allowed.test").geturl()
t = "/" + t.lstrip("/")
t = "/" + quote(t).lstrip("/")
t = t.replace("//", "/")
t = quote_plus(t)
""")
_REDIRECTS = lines(r"""
redirect(t)
redirect("/" + t)
redirect(f"/page/{t}")
redirect(f"{t}?a=1")
redirect(f"?next={t}")
redirect(f"https://allowed.test{t}")
redirect(f"https://{t}.allowed.test/")
redirect(urljoin("https://allowed.test/a/", t))
HttpResponseRedirect(t)
HttpResponseRedirect("/" + t)
HttpResponseRedirect(f"//{t}@allowed.test/")
""")
_REQUESTS = lines(r"""
fetch(t if ":" in t else "https://allowed.test")
fetch(f"https://allowed.test/{t}")
fetch(f"https://allowed.test{t}/a")
fetch(f"https://allowed.test:{t}/a")
fetch(f"https://a:{t}@allowed.test/")
fetch(f"https://{t}.allowed.test/")
fetch(urljoin("https://allowed.test/a/", t))
""")


def _domain(host):
    is_chosen = "evil" in (host or "") and not host.endswith(".allowed.test")
    return [host if is_chosen else "a host of the program's"]


def _followed(location):
    try:
        url = ada_url.URL(location, _BASE)
    except ValueError:
        return []
    return _domain(url.hostname) if url.protocol in ("http:", "https:") else []


def _flask(target):
    try:
        return _followed(flask.redirect(target).get_wsgi_headers({})["Location"])
    except ValueError:
        return []


def _django(target):
    try:
        return _followed(HttpResponseRedirect(target)["Location"])
    except (ValueError, DisallowedRedirect):
        return []


def _requests(target):
    prepared = requests.PreparedRequest()
    try:
        prepared.prepare_url(target, None)
        is_web = prepared.url.lower().startswith(("http://", "https://"))
        return _domain(parse_url(prepared.url).host) if is_web else []
    except ValueError:
        return []


def _language(contexts):
    oracles = {"redirect": _flask, "HttpResponseRedirect": _django, "fetch": _requests}
    return Language(_SINKS, oracles, contexts, COMMON + _GUARDS, _HOSTILE, ("", "1"))


def test_a_redirect_that_is_called_safe_stays_on_its_host(monkeypatch):
    monkeypatch.setattr("django.http.response.settings", global_settings)
    cross(_language(_REDIRECTS)).check(at_least=250)


def test_a_request_that_is_called_safe_stays_on_its_host():
    cross(_language(_REQUESTS)).check(at_least=250)


def test_urllib3_ends_the_host_at_a_backslash_where_urllib_does_not():
    url = "https://evil.test\\@allowed.test/"
    assert requests.utils.urlparse(url).hostname == "allowed.test"
    assert _requests(url) == ["evil.test"]
