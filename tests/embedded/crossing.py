"""Crosses guards with contexts, and has a real parser judge each pair that the flow calls safe.

A guard is source that returns, or goes on with a narrower `t`. A context is a line that hands `t`
to a sink. The flow reads both, and then both are run, with an oracle in place of the sink.
"""

import ast
import random
import re
import string
import textwrap
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from flows import flow

IMPORTS = """\
import base64, html, ipaddress, json, os, re, shlex, string, unicodedata, uuid
import bleach, django.utils.html, markupsafe
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote, urlencode, urljoin, urlparse
from xml.sax import saxutils
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.text import get_valid_filename, slugify
from flask import request
from werkzeug.security import safe_join
from werkzeug.utils import secure_filename
"""
_CHARACTERS = string.punctuation + " \t\n\r\f\x01é\xa0\u2028\uff07\uff1c"
_WELL_FORMED = ["a", "1", "a.txt", "/a", "::1%a", "10.0.0.1", "1" * 32, "https://allowed.test/"]
_EXAMPLE = re.compile(r"Input such as (.*) gets past its checks")


def lines(text):
    return [line for line in text.split("\n") if line]


def guards(text):
    """`if` starts a test that must hold, and `t =` an edit. ` THEN ` joins two of them."""
    steps = ([*map(_statement, line.split(" THEN "))] for line in lines(text))
    return ["\n".join(each) for each in steps]


def _statement(step):
    return f"if not ({step[3:]}): return" if step.startswith("if ") else step


COMMON = guards(r"""
pass
if t.isalnum()
if t.isdigit()
if t.isidentifier()
if t.isprintable()
if t.isalpha() or t.isdigit()
if t in ("1", "1.1")
if t.replace("-", "").isalnum()
if t.strip().isalnum()
if t[:1].isalnum()
if t[:1].strip().isalnum() THEN t = t[1:].strip()
if all(each.isalnum() or each in "._" for each in t)
if all(each.isalnum() for each in t.split(","))
if not any(each in t for each in ("'", '"', "\\", "<", ";"))
if t.endswith(".txt")
if t.startswith("a", 1)
if re.fullmatch(r"[\w.-]+", t)
if re.fullmatch(r"[\w ]+", t)
if re.fullmatch(r"[\d ,.+-]+", t)
if re.fullmatch(r"[A-z]+", t)
if re.fullmatch(r"[\w&=]+", t)
if re.fullmatch(r"\w+(?:[./-]\w+)*", t)
if re.fullmatch(r"\S+\.txt", t)
if re.match(r"^\w+$", t)
if re.match(r"\w+", t)
if re.match(r"(?im:^\w+$)", t)
if re.search(r"^\d+|\w+$", t)
if not re.search(r"[^\w@.]", t)
if re.match(r"(?!.*[^\w\n])", t)
t = re.sub(r"\W", "", t)
t = re.sub(r"[^\w./-]+", "_", t)
t = "".join(each for each in t if each.isalnum())
t = str(int(t))
t = str(float(t))
t = str(uuid.UUID(t))
t = str(ipaddress.ip_address(t))
t = str(ipaddress.IPv4Address(t))
int(t)
uuid.UUID(t)
ipaddress.ip_address(t)
t = shlex.quote(t)
t = html.escape(t)
t = json.dumps(t)
t = repr(t.replace('"', ""))
t = quote(t)
t = quote(t, safe="")
t = urlencode({"a": t})
t = base64.b64encode(t.encode()).decode()
t = os.path.basename(t)
t = secure_filename(t)
t = slugify(t)
t = get_valid_filename(t)
t = unquote(quote(t))
if re.match(r"\w+$", t) THEN t = t.replace("_", "\n")
if re.match(r"\w+$", t) THEN t = f"{t}a".strip()
if re.fullmatch(r"[\w%]+", t) THEN t = unquote(t)
if not re.search(r"[ -/:-@\[-`{-~\s]", t) THEN t = unicodedata.normalize("NFKC", t)
""")


class Language(NamedTuple):
    sinks: str
    """Source that gives the real sinks their names."""
    oracles: dict[str, Callable]
    """By the same names. Each lists the structure that its parser finds, or nothing on refusal."""
    contexts: list[str]
    guards: list[str]
    hostile: list[str]
    plain: tuple[str, ...] = ("a", "1")
    """Values that give the structure that the program means."""
    known: tuple[tuple[str, str], ...] = ()
    """Patterns for a guard and a context whose pairs are wrongly called safe, and stay so."""
    grain: int = 2
    """A value is parsed if it is hostile, or has a new run of this many characters."""


class Verdict(NamedTuple):
    pairs: int
    safe: int
    broken: list[str]
    false_examples: list[str]

    def check(self, at_least):
        print(f"{self.pairs} pairs, {self.safe} called safe")
        assert not self.broken, "\n".join(self.broken)
        assert not self.false_examples, "\n".join(self.false_examples)
        assert self.safe >= at_least


def cross(language, **settings):
    inputs, safe, false_examples = _inputs(language.hostile), {}, set()
    for guard in language.guards:
        assert _outputs(guard, inputs), f"nothing passes {guard}"
        messages = _messages(language, guard, settings)
        for context in language.contexts:
            is_known = any(re.search(a, guard) and re.search(b, context) for a, b in language.known)
            if context not in messages and not is_known:
                safe.setdefault(context, []).append(guard)
        # Where the context has a check of its own, a guard that is not understood is not counted.
        said = "\n".join(text for line, text in messages.items() if "shlex.quote" not in line)
        examples = set(map(ast.literal_eval, _EXAMPLE.findall(said)))
        stopped = (each for each in examples if not _outputs(guard, (each,)))
        false_examples.update(f"{each!r} does not pass {guard}" for each in stopped)
    broken = [
        each for context in safe for each in _breaks(language, context, safe[context], inputs)
    ]
    pairs = len(language.guards) * len(language.contexts)
    return Verdict(pairs, sum(map(len, safe.values())), broken, sorted(false_examples))


def _messages(language, guard, settings):
    """What the flow says of each context that has a finding."""
    body = [language.sinks, 't = request.args["t"]', guard, *language.contexts, ""]
    text = f"{IMPORTS}def view():\n" + textwrap.indent("\n".join(body), " ")
    source = text.split("\n")
    found = flow(text, **settings).findings
    spans = ((span, each.message) for each in found for span in (each.span, *each.repeats))
    return {source[span.start.line - 1].strip(): message for span, message in spans}


def _breaks(language, context, safe_guards, inputs):
    structure = eval(f"lambda t: {context}", {**_modules(), **language.oracles})
    meant = Counter()
    for each in language.plain:
        meant |= Counter(structure(each))
    assert meant, f"the oracle refuses {context}"
    origins = {value: guard for guard in safe_guards for value in _outputs(guard, inputs)}
    seen, blamed = set(), set()
    for value, guard in sorted(origins.items(), key=lambda pair: (-len(pair[0]), pair[0])):
        runs = _runs(value, language.grain)
        if guard not in blamed and (value in language.hostile or not runs <= seen):
            seen |= runs
            if extra := Counter(structure(value)) - meant:
                blamed.add(guard)
                yield f"{guard!r} gives {value[-50:]!r}, and {context} has {[*extra][:2]}"


@cache
def _runs(value, grain):
    shape = re.sub("[0-9]+", "1", re.sub("[A-Za-z]+", "a", value))
    inner = (shape[at : at + grain] for at in range(len(shape)))
    return frozenset([("start", shape[:grain]), ("end", shape[-1:]), *inner])


def _inputs(hostile):
    chance = random.Random(0)
    found = ["", *hostile, *_WELL_FORMED]
    found += (form.format(each) for each in _CHARACTERS for form in ("{}", "a{}", "{}a", "1{}1"))
    found += (start + each for start in _WELL_FORMED for each in hostile)
    found += (each + ".txt" for each in hostile)
    found += ("".join(f"%{byte:02x}" for byte in each.encode()) for each in hostile)
    pieces = [*hostile, *_CHARACTERS, *_CHARACTERS, *_WELL_FORMED, "_", "--", ".."]
    found += ("".join(chance.choices(pieces, k=chance.randint(2, 5))) for _ in range(300))
    return tuple(found)


@cache
def _outputs(guard, inputs):
    names = dict(_modules())
    exec(f"def guard(t):\n{textwrap.indent(guard, ' ')}\n return t", names)
    found = set()
    for each in inputs:
        with suppress(Exception):  # a view that raises reaches no sink
            found.add(names["guard"](each))
    return frozenset(map(str, found - {None}))


@cache
def _modules():
    exec(IMPORTS + "from pymysql import converters", names := {})
    return names
