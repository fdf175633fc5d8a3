"""html5lib reads each page, ada its links, and Python's parser its scripts.

The scripts here are written so that they mean the same in Python.
"""

import ast
import re
import warnings
from urllib.parse import unquote

import ada_url
import html5lib
import pytest
from crossing import COMMON, Language, cross, guards, lines

_BASE = "https://allowed.test/"
_HOSTILE = [
    *(start + "<img src=x onerror=alert(1)>" for start in ("", "-->", "</script>", "</textarea>")),
    *(f"{quote} onfocus=alert(1) {quote}" for quote in ("", "'", '"')),
    *(f"{quote}+alert(1)+{quote}" for quote in ("'", '"', "&#39;", "&quot", "%27", "\\'")),
    *(f"{start}script:alert(1)" for start in ("java", " Java", "java\t", "\xa0java", "\x01java")),
    *("javascript&#58;alert(1)", "javascript://allowed.test/%0aalert(1)", "javascript", "script"),
    *("alert(1)", "alert", "&quot&alert&&quot", "&quot&alert&quot", "//evil.test", "\\", "onfocus"),
    *("<a title=\"' onfocus=alert(1) '\">", "&lt;img src=x onerror=alert(1)&gt;", "' onfocus=a "),
]
_GUARDS = guards(r"""
t = html.escape(t, quote=False)
t = html.escape(t)[:40]
t = html.escape(t).upper()
t = html.escape(t).replace("\n", "<br>")
t = html.escape(t).replace("&amp;", "&")
t = html.unescape(html.escape(t))
t = html.escape(html.escape(t))
t = str(markupsafe.escape(t))
t = django.utils.html.escape(t)
t = django.utils.html.escapejs(t)
t = django.utils.html.strip_tags(t)
t = saxutils.escape(t)
t = saxutils.quoteattr(t)
t = bleach.clean(t)
t = bleach.clean(t).replace('"', "'")
t = html.escape(json.dumps(t))
t = json.dumps(t).replace("<", "\\u003c")
t = t.replace("<", "").replace(">", "")
t = t.replace("/", "")
t = t.replace('"', "&quot;")
t = re.sub(r"<[^>]*>", "", t)
if t.startswith("http") THEN t = html.escape(t)
if t.startswith(("https://", "/")) THEN t = html.escape(t)
if not t.lower().startswith("javascript:") THEN t = html.escape(t)
if urlparse(t).scheme in ("http", "https") THEN t = html.escape(t)
if urlparse(t).scheme in ("", "https") THEN t = html.escape(t)
if not urlparse(t).scheme THEN t = html.escape(t.strip())
if urlparse(t).netloc == "allowed.test" THEN t = html.escape(t)
""")
_CONTEXTS = lines(r"""
page(f"<p>{t}</p>")
page(f"<p>1 <{t}></p>")
page(f"<h{t}>")
page(f"<!-- {t} -->")
page(f"<textarea>{t}</textarea>")
page(f"<svg><title>{t}</title></svg>")
page(f'<title-bar><a href="{t}">')
page(f'<p title="{t}">')
page(f"<p class=a title='{t}'>")
page(f"<p title={t}>")
page(f'<p title="a>b" {t}="alert(1)">')
page(f'<a href="{t}">')
page(f'<a href="{t}:alert(1)">')
page(f'<a HREF = "/find?q={t}">')
page(f'''<a href="javascript:show('{t}')">''')
page(f'<form action="{t}">')
page(f'<iframe srcdoc="<p>{t}"></iframe>')
page(f'<script src="{t}"></script>')
page(f'''<p onclick="show('{t}')">''')
page(f'''<p onclick='show("{t}")'>''')
page(f'<p onclick="show({t})">')
page(f"<script>a = {t}</script>")
page(f"<script>a = '{t}'</script>")
page(f'<script>a = "it\'s {t}"</script>')
""")
_CODE = lines(r"""
run(f"a = {t}")
run(f"a = '{t}'")
run(f'a = ["\\"", "{t}"]')
run(f"a = f'{{{t}}}'")
run(f"a = '''it's''' + {t}")
run(f"a = '''{t}'''")
run(f"a = 4 // 2, '{t}'")
run(f"a = 1 # {t}")
""")


def _page(text):
    yield "a page"
    for element in html5lib.parse(text, namespaceHTMLElements=False).iter():
        tag = element.tag if isinstance(element.tag, str) else ""
        if tag.rpartition("}")[2] in ("img", "script"):
            yield tag
        if tag == "script":
            yield from _script(element.text or "")
        for name, value in element.attrib.items():
            yield from _attribute(tag, name, value)


def _attribute(tag, name, value):
    if name.startswith("on"):
        yield from [name, *_script(value)]
    elif name == "srcdoc":
        yield from _page(value)
    elif name in ("href", "src", "action"):
        try:
            url = ada_url.URL(value, _BASE)
        except ValueError:
            return
        if url.protocol == "javascript:" and tag != "script":
            yield from ["a script", *_script(unquote(url.href.partition(":")[2]))]
        elif tag == "script":
            yield url.hostname or "allowed.test"


def _script(code):
    """The names that it reads."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = [*ast.walk(ast.parse(code))]
    except SyntaxError:
        nodes = []
    names = (each.id for each in nodes if isinstance(each, ast.Name))
    return ["a script", *(each for each in names if re.match("alert", each))]


@pytest.fixture
def pages():
    sinks = "from flask import Response as page"
    return Language(sinks, {"page": _page}, _CONTEXTS, COMMON + _GUARDS, _HOSTILE, grain=1)


def test_what_is_called_safe_starts_no_script(pages):
    cross(pages).check(at_least=600)


def test_what_is_called_safe_stays_data_in_python():
    cross(Language("run = exec", {"run": _script}, _CODE, COMMON, _HOSTILE)).check(at_least=100)
