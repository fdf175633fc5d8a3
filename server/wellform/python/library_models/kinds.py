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
REDIRECT = next(_bits)
PATH = next(_bits)
XPATH = next(_bits)
NOSQL = next(_bits)
"""It may be a dict of query operators, as parsed JSON may."""

INJECTIONS = (NOSQL << 1) - 1
TEXT = INJECTIONS & ~NOSQL
"""All that a string from the network can do."""
LINE_BREAKS = HEADER | LOG
URL = REQUEST_URL | REDIRECT
TYPED = SQL | COMMAND | CODE | TEMPLATE | LDAP | XPATH
"""What the user types at a terminal. The files and URLs that it names are theirs to choose."""

UNTRACED = next(_bits)
"""Data of unknown origin. It is never reported, but a proof has to cover it."""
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
MARKED_SAFE = next(_bits)
"""A template's filter has marked it, so that it is shown without being escaped."""

EVERY = next(_bits) - 1

BY_NAME = {
    "sql": SQL,
    "command": COMMAND,
    "code": CODE,
    "template": TEMPLATE,
    "deserialization": DESERIALIZATION,
    "path": PATH,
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
    "secret": SECRET,
    "password": PASSWORD,
    "exception": EXCEPTION,
    "xml-entities": ENTITIES,
    "pasted-sql": PASTED,
    "injections": INJECTIONS,
    "text": TEXT,
    "json": INJECTIONS,
    "typed": TYPED,
    "all": EVERY,
}
"""The names that rows and settings use."""
