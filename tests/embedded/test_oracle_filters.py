"""The `email` package reads each header, lxml each XPath, and ldap3 each filter and name."""

from email.parser import HeaderParser

from crossing import COMMON, Language, cross, guards, lines
from ldap3.core.exceptions import LDAPException
from ldap3.operation.search import parse_filter
from ldap3.utils.dn import parse_dn
from lxml import etree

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
    "' or ''='",
    '" or ""="',
    "' or 'a",
    '" or "a',
    "0 or a",
    "@id",
    "a|//a",
]
_XPATHS = lines(r"""
search(f"//a[@id='{t}']")
search(f'//a[@name="it\'s"][@id="{t}"]')
search(f"//a[@id={t}]")
""")
_SEARCHES = lines(r"""
look_up("dc=a", 2, f"(&(uid={t})(a=b))")
look_up(f"uid={t},dc=a", 2, "(a=b)")
""")
_ESCAPES = [
    "from ldap3.utils.conv import escape_filter_chars\nt = escape_filter_chars(t)",
    "from ldap3.utils.dn import escape_rdn\nt = escape_rdn(t)",
    *guards('t = t.replace("(", "").replace(")", "")\nt = t.replace(",", r"\\,")'),
]
_AS_GIVEN = (None, False, False, None, False)
"""No schema, and no escaping or checks of ldap3's own."""


def _response(_, headers):
    message = HeaderParser().parsestr(f"A: {headers['A']}".rstrip("\n") + "\nZ: z\n\n")
    return [*message.keys(), *(["a body"] if message.get_payload().strip() else [])]


def _search(path):
    """The nodes that it finds, where no plain value finds any."""
    try:
        found = etree.fromstring('<a id="no input" name="it\'s"><a/></a>').xpath(path)
    except (etree.XPathError, ValueError):
        found = []
    return ["a search", *(each.get("id") for each in found)]


def _look_up(base, scope, search):
    try:
        return [*("a part" for _ in parse_dn(base)), *_tests(parse_filter(search, *_AS_GIVEN))]
    except LDAPException:
        return []


def _tests(node):
    return [node.tag, *(tag for each in node.elements for tag in _tests(each))]


def test_a_header_that_is_called_safe_stays_one():
    contexts = ['Response("", headers={"A": t})', 'Response("", headers={"A": f"a={t}; B: b"})']
    language = Language(_SINKS, {"Response": _response}, contexts, COMMON + _GUARDS, _HOSTILE)
    cross(language).check(at_least=60)


def test_an_xpath_that_is_called_safe_reads_no_other_node():
    language = Language(_SINKS, {"search": _search}, _XPATHS, COMMON + _GUARDS, _HOSTILE, ("1",))
    cross(language).check(at_least=60)


def test_a_search_that_is_called_safe_keeps_its_filter_and_its_base():
    sinks = "import ldap\nlook_up = ldap.initialize().search_s"
    hostile = ["*", "a)(b=*", "a)(|(b=a", "a,ou=b", "a+ou=b", "a\\,ou=b", "\\"]
    language = Language(sinks, {"look_up": _look_up}, _SEARCHES, COMMON + _ESCAPES, hostile)
    cross(language).check(at_least=40)
