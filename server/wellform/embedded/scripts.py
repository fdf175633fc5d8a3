"""Source code: Python, JavaScript, and the languages of which little is known."""

import re

from wellform.embedded.context import (
    DIGITS,
    WORD,
    Context,
    Slot,
    all_but,
    any_of,
    open_quote,
)
from wellform.embedded.text import LETTERS

_TOKEN = re.compile(
    r"""
      (?: // | \# ) [^\n]* \n | /\* .*? \*/
    | (?<= [(,=] ) / (?: \\. | [^/\\\n*] ) (?: \\. | [^/\\\n] )*+ /
    | (?: \b [rR]?[fF][rR]? )? (?P<quote> (?> '{3} | "{3} | ['"`] ) )
      (?: \\. | (?!(?P=quote)) [^\\] )*+ (?P=quote)
    | (?P<open> (?: \b [rR]?[fF][rR]? )? ['"`] | // | \# | /\* )
    """,
    re.VERBOSE | re.DOTALL,
)
_AS_DATA = "Hand it over as data, such as JSON or an argument, and not inside the code."
_MAKES_MARKUP = re.compile(
    r"(?:\.(?:inner|outer)HTML\s*\+?=|(?:document\.write(?:ln)?|\.html|\.insertAdjacentHTML)\()"
    r"""(?:'[^'\n]*'|"[^"\n]*"|[^;\n()'"])*+(?:['"].*)?\Z"""
)
_MARKUP = Context(
    any_of("<\\"),
    ("<img src=x onerror=alert(1)>", r"\x3cimg src=x onerror=alert(1)\x3e"),
    "Set `textContent` instead.",
    "HTML that a script puts into the page",
    escapes=r"(?i)\\(?!u003c|x3c).",
)
"""A string in a script is read as HTML only once its escapes are undone."""
_ARITHMETIC = all_but(DIGITS + "+-*/%().,<>=^&| \t\n\r\v\f\xa0\u2028\x1c\x1d\x1e\x1f_")


def python(slot: Slot) -> Context:
    return _context(slot.before, "__import__('os').system('id')", "exit()", "{0}+exit()+{0}")


def javascript(slot: Slot) -> Context:
    code = _context(slot.before, "alert(1)", "alert`1`", "{0}+alert(1)+{0}", "${{alert(1)}}")
    if code.escapes and _MAKES_MARKUP.search(slot.before):
        return _MARKUP._replace(inner=code)
    return code


def other(slot: Slot) -> Context:
    """Inside quotes, or in a pattern of sed or awk, a plain word is data in every language."""
    if open_quote(slot.before, _TOKEN)[-1:] in ("'", '"') or re.search(r"/\w*$", slot.before):
        return Context(all_but(WORD + " .-"), ("'; id; '", '"; id; "', "/e id #"), _AS_DATA)
    return Context(all_but(DIGITS + ".-"), ("system('id')", "id"), _AS_DATA)


def module(slot: Slot) -> Context:
    """The name of a module to import."""
    if "." in slot.before:
        return Context(all_but(WORD), ("a.b",), "Check it with `str.isidentifier`.")
    return Context(any_of(LETTERS), ("antigravity",), "Take it from a list of allowed ones.")


def template(slot: Slot) -> Context:
    """The source of a template, for Jinja, Django, Tornado or Mako."""
    if re.search(r"(?:\{[{%]|\$\{|<%)[^}>]*$", slot.before):
        return python(slot)
    return Context(any_of(["{", "<%"]), ("{{7*7}}",), "Pass it to the template as a variable.")


def _context(before: str, *examples: str) -> Context:
    opened = open_quote(before, _TOKEN)
    quote = opened[-1:]
    fields = "{" if opened != quote or quote == "`" else ""
    is_in_field = fields and re.search(r"\{[^}]*$", before.rpartition(quote)[2])
    if quote not in ("'", '"', "`") or is_in_field:
        return Context(_ARITHMETIC, (*examples[:2], "secret"), _AS_DATA)
    breaking = (each.format(quote) for each in examples[2:])
    return Context(any_of(quote + fields + "\\"), (*breaking, "\\"), _AS_DATA, escapes=r"\\.")
