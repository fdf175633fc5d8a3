"""URLs: whether a value can choose the host or the scheme, as the WHATWG standard parses them."""

import re

from wellform.embedded import scripts
from wellform.embedded.context import (
    HARMLESS,
    UNPROVED,
    WORD,
    Breaker,
    Context,
    Slot,
    any_of,
)
from wellform.embedded.text import ALPHABET, HOLE, HOST_TRAITS, START, Trait

_SKIPPED = "\t\n\r"
"""A parser removes these wherever they stand, and any space or control character at the start."""
_LEADING = "".join(each for each in ALPHABET if each <= " ")
_FIXED_HOST = re.compile(
    rf"(?:[^/?#]*:)?//+[^/?#]+[/?#] | [^/?#:]+ (?:[?#]|/(?!/)) | /[^/] | [?#] | {HOLE}://.+/",
    re.VERBOSE,
)
_IN_A_QUERY = re.compile(rf"{HOLE}+&[\w.-]+=")
"""A further parameter is added only to a URL that has a query."""
_SECOND_SLASH = tuple(START + each for each in "/\\" + _SKIPPED)
_ABSOLUTE = ((":", Trait.SCHEME), (START + "//",))
_RELATIVE = (
    *_ABSOLUTE,
    *any_of(f"{START}/{each[1]}" for each in _SECOND_SLASH[1:]),
    (START + "\\",),
    *((START + space, slash) for space in _LEADING for slash in "/\\"),
    *((START + space, ":") for space in "\xa0\u2028"),  # `requests` strips these, unlike `urlparse`
)
_EXAMPLES = (
    *("https://evil.test", "//evil.test", "///evil.test", "/\t/evil.test", "/\\evil.test"),
    *("https:evil.test", " ///evil.test", "https://evil.test\\@allowed.test"),
    "https://evil.test\\.allowed.test",
)
_REMEDY = (
    "Compare the parsed `netloc` with a list that has no empty one, or put the value after a fixed "
    "start such as `https://host/` or `/page/`."
)


def address(slot: Slot) -> Context:
    """For a reader that finds the same host as `urllib.parse`, or encodes backslashes first."""
    return _address(slot, HOST_TRAITS)


def encoded_address(slot: Slot) -> Context:
    """Django and Starlette encode backslashes and white space, so only slashes start a host."""
    return _address(slot, HOST_TRAITS, is_encoded=True)


def werkzeug_address(slot: Slot) -> Context:
    """Werkzeug encodes a backslash in a user's name, but not in the host."""
    return _address(slot, HOST_TRAITS[1:])


def lenient_address(slot: Slot) -> Context:
    """For browsers and urllib3, which end the host at a backslash, unlike `urllib.parse`."""
    return _address(slot, HOST_TRAITS[2:])


def _address(slot: Slot, with_backslash: Breaker, *, is_encoded: bool = False) -> Context:
    """Ruling out one of the traits `with_backslash` holds even against that character."""
    context = _host(slot, is_encoded=is_encoded)
    needs = (HOST_TRAITS, ("\\", *with_backslash))
    return context._replace(breakers=tuple(a + b for b in needs for a in context.breakers))


def host(slot: Slot) -> Context:
    """The name of a host, with no URL around it."""
    return address(Slot("//" + slot.before, slot.after))


def link(slot: Slot) -> Context:
    """Where a browser goes on a click. Any host will do, but `javascript:` runs."""
    before = _read(slot.before).lower()
    if before.startswith("javascript:"):
        code = scripts.javascript(Slot(slot.before.partition(":")[2], slot.after))
        return code._replace(breakers=(*code.breakers, ("%",)))
    if re.search("[:/?#]", before):
        return UNPROVED if before.startswith("data:") else HARMLESS
    if HOLE in before:
        return UNPROVED
    if not any(each.startswith(before) for each in ("javascript", "vbscript", "data")):
        return HARMLESS
    is_scheme = slot.after.lstrip(HOLE).startswith(":")
    return _SCHEME._replace(breakers=any_of("jJ")) if is_scheme else _SCHEME


_SCHEME = Context(
    ((":", Trait.SCHEME, Trait.SCRIPT_SCHEME),),
    ("javascript:alert(1)",),
    "Escaping does not stop a scheme. Check that it starts with `https://` or `/`.",
)


def _host(slot: Slot, *, is_encoded: bool) -> Context:
    # `shlex.quote` adds its quote only where a shell needs one.
    before, after = _read(slot.before).removesuffix("'"), _read(slot.after)
    if _FIXED_HOST.match(before) or _IN_A_QUERY.match(before):
        return HARMLESS
    if before == "/":
        slashes = _SECOND_SLASH[:1] if is_encoded else _SECOND_SLASH
        return Context(any_of(slashes), ("/evil.test", "\t/evil.test"), _REMEDY)
    if not before or before.isalnum():
        return Context(_ABSOLUTE if is_encoded else _RELATIVE, _EXAMPLES, _REMEDY)
    if re.match(r"[^/?#]*(?:@|\.[^/?#.]+\.[a-z]+\b)", after):  # a user, or a label of a domain
        return Context(any_of("/\\?#"), ("evil.test/", "evil.test#"), _REMEDY)
    if re.search(r"//.+:$", before):  # a port
        return Context(any_of("@"), ("@evil.test",), _REMEDY)
    has_host = not before.endswith(("/", ":"))
    ends_host = "/?#" if has_host else ""
    starts = (START + each for each in ALPHABET if each not in ends_host)
    breakers = any_of(starts) if has_host else any_of(WORD)
    if not before.strip(HOLE):  # text that cannot be a path is put where a path or a query goes on
        breakers = tuple((*each, "/", "@") for each in breakers)
        return Context(breakers, ("@evil.test", "@evil.test/"), _REMEDY, inner=UNPROVED)
    return Context(breakers, ("@evil.test", ".evil.test") if has_host else ("evil.test",), _REMEDY)


def _read(text: str) -> str:
    kept = re.sub(f"[{_SKIPPED}]", "", text)
    return kept.lstrip(_LEADING).replace("\\", "/")
