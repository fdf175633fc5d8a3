"""The standard library's parsers read each header and each XPath."""

from email.parser import HeaderParser
from xml.etree.ElementPath import xpath_tokenizer

from crossing import COMMON, Language, cross, guards, lines

_SINKS = """\
from flask import Response
from lxml.etree import XPath as search
"""
_GUARDS = guards(r"""
t = t.replace("\n", "")
t = t.replace("\r\n", "")
t = t.replace("\r", "").replace("\n", " ")
t = t.splitlines()[0]
t = " ".join(t.split())
t = re.sub(r"\s+", " ", t)
if re.match(r".*$", t)
t = t.replace("'", "")
t = t.replace("'", "''")
t = t.replace("'", "\\'")
t = t.replace('"', "&quot;")
""")
_HOSTILE = [
    "a\r\nB: b",
    "a\nB: b",
    "a\rB: b",
    "a\n",
    "a_B",
    "' or 'a",
    '" or "a',
    "0 or a",
    "a|//a",
]
_XPATHS = lines(r"""
search(f"//a[@id='{t}']")
search(f'//a[@name="it\'s"][@id="{t}"]')
search(f"//a[@id={t}]")
search(f"//a[{t}]")
""")


def _response(_, headers):
    message = HeaderParser().parsestr(f"A: {headers['A']}".rstrip("\n") + "\nZ: z\n\n")
    return [*message.keys(), *(["a body"] if message.get_payload().strip() else [])]


def _search(path):
    """The names in it. Without one, a value is a number or a string."""
    return [name for _, name in xpath_tokenizer(path) if name[:1].isalpha()]


def test_a_header_that_is_called_safe_stays_one():
    contexts = ['Response("", headers={"A": t})', 'Response("", headers={"A": f"a={t}; B: b"})']
    language = Language(_SINKS, {"Response": _response}, contexts, COMMON + _GUARDS, _HOSTILE)
    cross(language).check(at_least=50)


def test_an_xpath_that_is_called_safe_reads_no_other_node():
    language = Language(_SINKS, {"search": _search}, _XPATHS, COMMON + _GUARDS, _HOSTILE, ("1",))
    cross(language).check(at_least=50)
