"""The kinds of danger that data can carry, one bit each. `enum.Flag` is too slow for this."""

from itertools import count

_bits = (1 << position for position in count())

SQL = next(_bits)
COMMAND = next(_bits)
CODE = next(_bits)
TEMPLATE = next(_bits)
DESERIALIZATION = next(_bits)
HTML = next(_bits)
HEADER = next(_bits)
COOKIE = next(_bits)
LDAP = next(_bits)
XML = next(_bits)
REGEX = next(_bits)
LOG = next(_bits)
SESSION = next(_bits)
REQUEST_URL = next(_bits)
NOSQL = next(_bits)
"""It may be a dict of query operators, as parsed JSON may."""

PARENT_PATH = next(_bits)
ABSOLUTE_PATH = next(_bits)
PATH = PARENT_PATH | ABSOLUTE_PATH
TWO_DOTS = next(_bits)
"""It may be just `..`, which names no file but does name a folder."""
FOLDER = PATH | TWO_DOTS

OTHER_SCHEME = next(_bits)
OTHER_HOST = next(_bits)
"""It may start with `//`."""
REDIRECT = OTHER_SCHEME | OTHER_HOST
URL = REQUEST_URL | REDIRECT

XPATH_UNQUOTED = next(_bits)
XPATH_APOSTROPHE = next(_bits)
XPATH_QUOTE = next(_bits)
XPATH = XPATH_UNQUOTED | XPATH_APOSTROPHE | XPATH_QUOTE

INJECTIONS = (XPATH_QUOTE << 1) - 1
LINE_BREAKS = HEADER | LOG

DECODABLE = next(_bits)
"""Decoding it may bring back what escaping or a guard has ruled out."""
UNRESOLVED = next(_bits)
"""As a path it may still hold `..`, so its start proves nothing."""

JSON = INJECTIONS | DECODABLE | UNRESOLVED
TEXT = JSON & ~NOSQL
"""All that a string from the network can do."""
ONE_LINE = TEXT & ~LINE_BREAKS
"""The same for a URL or a header, which cannot hold a line break."""
TYPED = SQL | COMMAND | CODE | TEMPLATE | LDAP | XPATH
"""What the user types at a terminal. The files and URLs that it names are theirs to choose."""

QUOTES = next(_bits)
"""It was escaped for HTML, but its quotes were left."""
SECRET = next(_bits)
PASSWORD = next(_bits)
EXCEPTION = next(_bits)
ENTITIES = next(_bits)
"""An XML parser that loads external entities."""
REQUEST = next(_bits)
"""A request object. It is harmless itself, but the functions that get it are followed."""
QUERY_TEXT = next(_bits)
"""It holds a string that reads like SQL."""
PASTED = next(_bits)
"""SQL with an unknown value between its quotes."""

EVERY = next(_bits) - 1

BY_NAME = {
    "sql": SQL,
    "command": COMMAND,
    "code": CODE,
    "template": TEMPLATE,
    "deserialization": DESERIALIZATION,
    "path": FOLDER,
    "request": REQUEST_URL,
    "redirect": REDIRECT,
    "html": HTML,
    "header": HEADER,
    "cookie": COOKIE,
    "ldap": LDAP,
    "xpath": XPATH,
    "xml": XML,
    "nosql": NOSQL,
    "regex": REGEX,
    "log": LOG,
    "session": SESSION,
    "file-path": PATH,
    "unresolved-path": UNRESOLVED,
    "secret": SECRET,
    "password": PASSWORD,
    "exception": EXCEPTION,
    "xml-entities": ENTITIES,
    "pasted-sql": PASTED,
    "injections": INJECTIONS,
    "text": TEXT,
    "one-line": ONE_LINE,
    "json": JSON,
    "typed": TYPED,
    "all": EVERY,
}
"""The names that rows and settings use."""
