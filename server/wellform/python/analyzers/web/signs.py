"""What can be seen of a route's protection, and what libraries and names say of it."""

import re
from collections.abc import Iterable
from enum import Flag, auto
from functools import cache, lru_cache, reduce
from importlib.resources import files
from operator import or_

import yaml

from wellform.python.library_models.patterns import expanded, matching


class Sign(Flag):
    NONE = 0
    ASKS = auto()
    """It looks at who is calling, or may do so out of sight."""
    USES = auto()
    """The caller decides more than whether it answers at all, as in a query for their records."""
    RIGHTS = auto()
    """It looks at the caller's role or permissions."""
    LOGIN = auto()
    """It refuses a caller whom it does not know."""
    PERMISSION = auto()
    """It refuses a caller who lacks a role or a permission."""
    COOKIE = auto()
    """It knows the caller by a cookie, which a browser also sends for another site."""
    TOKEN = auto()
    """It knows the caller by something that they must put into the request."""
    OPEN = auto()
    """It is declared to be public."""
    NO_CSRF = auto()
    WRITES = auto()
    """It takes a method such as POST, or changes stored data."""
    STORES = auto()
    """It plainly changes stored data."""
    EMPTY = auto()
    """Its body is still to be written."""
    WORKS = auto()
    """It does more than show a fixed page."""
    REST = auto()
    """It is a view of Django REST framework, which has its own defaults and check of CSRF."""


LEVELS = Sign.LOGIN | Sign.PERMISSION
DOINGS = Sign.WRITES | Sign.STORES | Sign.EMPTY | Sign.WORKS
"""What a route does, as opposed to whom it lets in."""
RIGHTS = re.compile(
    r"(?:^|_)(?:admins?|administrator|staff|super_?user|manager|moderator|perms?|permissions?|roles?"
    r"|scopes?|groups?|privileges?|rights|can|acl|authori[sz]ed?)(?:_|$)"
)
_LOGIN = re.compile(
    r"(?:^|_)(?:login|logged|signin|signed|auth|authenticated?|authentication|jwt|o?auth2?|token"
    r"|api_?key|bearer|user|session|signature|access|owner|member|protected|secured?|credentials)"
    r"(?:_|$)"
)
_DEMANDS = re.compile(
    r"(?:^|_)(?:requires?|required|only|check|verify|validate|ensure|assert|must|needs?|has|is"
    r"|protected|secured?|restricted|guard|authenticated?|authori[sz]ed?|current)(?:_|$)|^auth$"
)
_OPEN = re.compile(
    r"(?:^|_)(?:public|anonymous|allow_any|not_required|no_(?:auth|login)|optional|guest"
    r"|(?:auth|login)_exempt|skip_auth|unauthenticated|unprotected)(?:_|$)"
)


def combined(signs: Iterable[Sign]) -> Sign:
    return reduce(or_, signs, Sign.NONE)


@lru_cache(maxsize=8192)
def words(name: str) -> str:
    """A name or a path in lower case, with underscores between its words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|\W+", "_", name[:200]).lower()


def by_library(name: str) -> Sign | None:
    """None if no row describes it."""
    patterns = matching(name.removesuffix("()"))
    return next((_rows()[each] for each in patterns if each in _rows()), None)


@lru_cache(maxsize=4096)
def by_name(name: str) -> Sign:
    """A guess, for a guard whose code is out of sight."""
    if _OPEN.search(name := words(name)):
        return Sign.OPEN
    has_rights = RIGHTS.search(name)
    if not (has_rights or _LOGIN.search(name)):
        return Sign.NONE
    if not _DEMANDS.search(name):
        return Sign.ASKS
    if re.search("token|jwt|key|bearer|signature|basic", name):
        return Sign.ASKS | Sign.LOGIN | Sign.TOKEN
    return Sign.ASKS | (LEVELS | Sign.RIGHTS if has_rights else Sign.LOGIN)


@cache
def _rows() -> dict[str, Sign]:
    rows = yaml.load(files(__package__).joinpath("frameworks.yaml").read_bytes(), yaml.CSafeLoader)
    return {
        name: combined(Sign[each.upper()] for each in row["signs"])
        for row in rows
        for name in expanded(row["names"])
    }
