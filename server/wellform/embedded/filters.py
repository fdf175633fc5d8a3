"""The small languages of searches: LDAP's filters and names, XPath, and regular expressions."""

import re

from wellform.embedded.context import (
    DIGITS,
    UNPROVED,
    WORD,
    Context,
    Slot,
    all_but,
    any_of,
    open_quote,
)
from wellform.embedded.text import HOLE

_LITERAL = re.compile(r"""'[^']*'|"[^"]*"|(?P<open>['"])""")
_AS_VARIABLE = "Pass it as a variable, such as `$id`."

_FILTER = Context(any_of("*()"), ("*", "*)(uid=*"), "Use `escape_filter_chars`.")
_NAME = Context(
    any_of(",+\\"), ("a,ou=admins",), "Use `escape_dn_chars` or `escape_rdn`.", escapes=r"\\."
)


def ldap(slot: Slot) -> Context:
    """A filter is in parentheses. A text that is all the value's could be either."""
    if "(" in slot.before:
        return _FILTER
    if "=" in slot.before:
        return _NAME
    return _FILTER._replace(inner=UNPROVED if HOLE in slot.before else _NAME)


def xpath(slot: Slot) -> Context:
    if quote := open_quote(slot.before, _LITERAL):
        return Context(any_of(quote), (f"{quote} or {quote}1{quote}={quote}1",), _AS_VARIABLE)
    if slot.before.rstrip().endswith(("=", "<", ">", "[")):
        return Context(all_but(DIGITS + ".+-_ \t\n\r"), ("0 or true()", "id"), _AS_VARIABLE)
    return Context(all_but(WORD + "-"), ("a|//*",), "Allow only a plain word.")


def regex(_: Slot) -> Context:
    return Context(any_of("*+{|?"), ("(a+)+$", "(a*)*$"), "Use `re.escape`.", escapes=r"\\.")
