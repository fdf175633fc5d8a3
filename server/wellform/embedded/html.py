"""HTML: the state that a browser's tokenizer is in where a value stands."""

import re
from html import unescape

from wellform.embedded import scripts, urls
from wellform.embedded.context import (
    DIGITS,
    HARMLESS,
    WORD,
    Breaker,
    Context,
    Slot,
    all_but,
    any_of,
)
from wellform.embedded.text import ANY, HOLE, Text, Trait, made_of, replaced

REPLACEMENTS = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#x27;"}

_IN_TAG = r"""(?: =\s*"[^"]*"? | =\s*'[^']*'? | [^>] )*+"""
_TOKEN = re.compile(
    rf"""
      <!-- .*? (?: --> | (?P<comment>\Z) )
    | < (?P<raw> script | style | textarea | title | xmp | iframe | no(?:script|embed|frames) )
      (?=[\s/>]) {_IN_TAG} >
      (?P<content> .*? ) (?: </(?P=raw) | (?P<in_raw>\Z) )
    | </? (?P<tag> [a-z!{HOLE}] [^\s/>]* | \Z ) (?P<attributes> {_IN_TAG} ) (?: > | (?P<in_tag>\Z) )
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = re.compile(
    r"""
    (?P<name> [^\s/=]+ ) \s*=\s*
    (?: "[^"]*" | '[^']*' | (?P<quote> ["']? ) (?P<value> (?<=["']).* | \S* ) \Z | \S* )
    """,
    re.VERBOSE | re.DOTALL,
)
_NO_SCRIPT = re.compile(
    r"""(?i)<script[^>]*\stype=["']?(?:(?P<json>application/(?:ld\+)?json)|text/[\w-]*(?:template|html))"""
)
_LINKS = frozenset({"href", "src", "action", "formaction", "data", "xlink:href"})
_LOADS_CODE = frozenset({"script", "base", "embed", "object"})
_ENTITY = r"&#?\w+;"
_UNENDED = {"quot": made_of('"'.count), "lt": made_of("<".count)}
"""Entities that need no semicolon."""
_HANDLER = re.compile(r"on|@|hx-on|x-|v-|ng-|:")
"""Attributes that hold a script, for the browser or for a framework such as Alpine or Vue."""
_EXAMPLE = "<img src=x onerror=alert(1)>"
_ESCAPE = "Escape it with `markupsafe.escape` or `html.escape`."

_TEXT = Context(
    (("<", Trait.ACTIVE_MARKUP),),
    (_EXAMPLE, "<img/src/onerror=alert(1)>", "<img src=x onerror=alert(1) "),
    _ESCAPE,
    escapes=r"</?(?!script|style)\w+ ?/?>",
)
_COMMENT = Context(any_of(">"), (f"-->{_EXAMPLE}",), _ESCAPE)
_TAG_NAME = Context(all_but(DIGITS), ("script",), "Take the tag from a list of allowed ones.")
_BETWEEN_ATTRIBUTES = Context(
    all_but(WORD + "- "), ("onfocus=alert(1) autofocus",), "Put it in a quoted attribute."
)
_STYLE = Context(
    all_but(WORD + " #%,.-"), ("red;background:url(//evil.test)",), "Allow only a plain word."
)


def context(slot: Slot) -> Context:
    *_, last = None, *_TOKEN.finditer(slot.before)
    if last and last["comment"] is not None:
        return _COMMENT
    if last and last["in_raw"] is not None:
        is_data = _NO_SCRIPT.match(slot.before, last.start(), last.start("content"))
        return _raw_text(last["raw"].lower(), Slot(last["content"], slot.after), is_data)
    if not last or last["in_tag"] is None:
        return _TEXT
    if not last["attributes"]:
        return _TAG_NAME
    *_, attribute = None, *_ATTRIBUTE.finditer(last["attributes"])
    if not attribute or attribute["quote"] is None:
        if re.search(r"\s(?:data|aria)-[\w-]*$", slot.before):
            return _BETWEEN_ATTRIBUTES._replace(breakers=all_but(WORD + "-"))
        return _TAG_NAME if re.match(r"\w*\s*=", slot.after) else _BETWEEN_ATTRIBUTES
    value = Slot(unescape(attribute["value"]), slot.after)
    return _attribute(attribute["quote"], _by_name(last["tag"], attribute["name"], value))


def left_open(page: str) -> str:
    """The end of a page that decides the context of what follows. Between tags it is empty."""
    *_, last = None, *_TOKEN.finditer(page)
    if not last or all(last[each] is None for each in ("comment", "in_raw", "in_tag")):
        return ""
    if last["comment"] is not None:
        return "<!--" + page[last.start() + 4 :][-2:]
    if last["in_tag"] is not None:
        return page[last.start() :]
    # In a script, only these two can stay open from one line to the next.
    lines, _, rest = last["content"].rpartition("\n")
    is_closed = not lines.count("`") % 2 and lines.rfind("/*") <= lines.rfind("*/")
    return page[last.start() : last.start("content")] + (rest if is_closed else last["content"])


def escaped(text: Text = ANY) -> Text:
    for old, new in REPLACEMENTS.items():
        text = replaced(text, old, new)
    return text


def is_escapable(before: str) -> bool:
    """Whether escaping is enough for any value that follows this text."""
    return context(Slot(before)).attack(escaped()) is None


def _raw_text(element: str, slot: Slot, is_data: re.Match[str] | None) -> Context:
    """No entity is read in a script or a style, and only the element's end tag ends it."""
    closing = Context(any_of(["</", "<!--"]), (f"</{element}>{_EXAMPLE}", "<!--<script>"), _ESCAPE)
    if is_data:  # a script may put a template into the page
        return closing if is_data["json"] else closing._replace(inner=context(slot))
    if element == "script":
        remedy = "Use Jinja's `tojson` or Django's `json_script`, or a `data-` attribute."
        return closing._replace(
            remedy=remedy, inner=scripts.javascript(slot)._replace(remedy=remedy)
        )
    return closing._replace(inner=_STYLE if element == "style" else _TEXT)  # SVG has no raw text


def _attribute(quote: str, inner: Context) -> Context:
    """An entity that the value brings along is decoded before the inner language reads it."""
    entities: list[Breaker] = [] if inner is HARMLESS else [("&", "#"), ("&", ";")]
    entities += (("&" + name,) for name, only in _UNENDED.items() if inner.attack(only))
    return Context(
        any_of(quote or " \t\n\f\r>\"'") + tuple(entities),
        (f"{quote} onfocus=alert(1) autofocus {quote}", f">{_EXAMPLE}", "javascript&#58;alert(1)"),
        _ESCAPE if quote else "Put the attribute's value in quotes, and escape it.",
        escapes=_ENTITY,
        unescape=unescape,
        inner=inner,
    )


def _by_name(tag: str, name: str, value: Slot) -> Context:
    tag, name = tag.lower(), name.lower()
    if _HANDLER.match(name):
        return scripts.javascript(value)
    if name in _LINKS and tag in _LOADS_CODE:
        return urls.lenient_address(value)
    if name in _LINKS and tag not in ("img", "audio", "video", "source"):
        return urls.link(value)
    if name == "content" and re.search(r"(?i)\burl=", value.before):  # a refresh
        return urls.lenient_address(Slot(value.before.partition("=")[2], value.after))
    if name == "srcdoc":
        return context(value)
    return _STYLE if name == "style" else HARMLESS
