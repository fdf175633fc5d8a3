"""What a string that is not known can be, after the guards and escapes that it has passed."""

import re
import string
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

HOLE = "\0"
"""In a text, it stands for a value, which is taken to leave the text around it as it was."""
GAP = "\ue000"
"""In a text, it stands for a stretch that was forgotten and may open a quote or a tag."""
START = "\ue001"
END = "\ue002"
"""In a substring, they stand for the ends of the whole: `START + "/"` is a leading slash."""

LETTERS = string.ascii_letters + "é"
ALPHABET = "".join(map(chr, range(1, 128))) + "é\u0663\uff1c\xa0\u2028"
"""ASCII, and a letter, a digit, a symbol, a space and a line break that stand for the rest."""

LONGEST = 8000
"""How much of a constant text is kept."""

_LONGEST_ESCAPE = 24


class Trait(StrEnum):
    """Something that text can be shown to be free of, and that no substring captures."""

    ACTIVE_MARKUP = "active-markup"
    """Tags and attributes that run scripts."""
    INNER_LINE_BREAK = "inner-line-break"
    """One that is not its last character. The `$` of a pattern lets a last one through."""
    SCHEME = "scheme"
    SCRIPT_SCHEME = "script-scheme"
    OTHER_DOMAIN = "other-domain"
    """A `hostname`, as `urllib.parse` reads it, that does not end in a domain of the program's."""
    OTHER_HOSTNAME = "other-hostname"
    """A `hostname` that the program did not choose in full."""
    OTHER_NETLOC = "other-netloc"
    """The same of the `netloc`, which includes a user's name before the host."""
    INNER_ADDRESS = "inner-address"
    """A host whose address is not known to be public. No attack needs it, since a redirect or a
    second lookup can lead elsewhere."""
    UNCHECKED_KEY = "unchecked-key"
    """It was checked in a loop over it. If it is a mapping, that says nothing of its values."""
    INNER_PARENT = "inner-parent"
    """A `..` that follows a name, which normalizing a path removes."""
    OUTSIDE_BASE = "outside-base"
    """A path that leads out of the folder to which it is joined."""
    OUTSIDE_AFTER_NAME = "outside-after-name"
    """The same, where it continues a name in that folder, as in `logs/old_` and then the text."""
    OUTSIDE_PREFIX = "outside-prefix"
    """A path that does not start with the same characters as its base."""


HOST_TRAITS = (Trait.OTHER_DOMAIN, Trait.OTHER_HOSTNAME, Trait.OTHER_NETLOC)
"""A check that rules out one of these also rules out those before it."""
URL_TRAITS = frozenset({Trait.SCHEME, Trait.SCRIPT_SCHEME, *HOST_TRAITS})
_MADE_BY = {
    Trait.ACTIVE_MARKUP: re.compile(r"""[\w<>"'=&]\0|\0(?!<\w+ ?/?>$).*[<"']""", re.DOTALL),
    Trait.INNER_LINE_BREAK: re.compile(r"\0.*\n", re.DOTALL),
}
"""The replacements that may give a text a trait, as the old character, a hole and the new text."""
_MADE_BY_SEPARATORS = re.compile(r"[^\W_]\0|[./:\\@?]|#\0|\0[a-z\s#]", re.IGNORECASE)
_SHOWN_BY = {
    Trait.INNER_LINE_BREAK: re.compile(r"\n.", re.DOTALL),
    Trait.SCHEME: re.compile(r"^\w+:"),
    Trait.SCRIPT_SCHEME: re.compile(r"^(?!https:)"),
    Trait.OTHER_DOMAIN: re.compile(r"^(?!.*\\[.@]allowed\.test$)"),
    Trait.OTHER_HOSTNAME: re.compile(r"^(?!.*\\@allowed\.test$)"),
    Trait.OTHER_NETLOC: re.compile(r"^"),
}
"""The examples of attacks that would not pass a check for a trait."""


class Text(NamedTuple):
    lacks: frozenset[str] = frozenset()
    """Substrings that it does not hold outside its `escapes`, and traits that it does not have."""
    escapes: frozenset[str] = frozenset()
    """What replacements have put in it, such as `&lt;`."""
    starts: frozenset[str] = frozenset()
    """It starts with one of these, if there are any."""
    sample: str = ""
    """Input that passes its checks, with a hole for an attack. Empty if there was no check, and
    with a gap if no such input is known."""

    def may_hold(self, part: str) -> bool:
        """Whether it may have this trait, or hold this substring outside its escapes."""
        return part not in self.lacks and (
            isinstance(part, Trait) or self.lacks.isdisjoint(_substrings(part))
        )

    def admits(self, whole: str) -> bool:
        shown = (trait for trait, pattern in _SHOWN_BY.items() if pattern.search(whole))
        is_known = GAP not in whole and self.lacks.isdisjoint(shown)
        return is_known and self.flattened().may_hold(START + whole + END)

    def forgetting(self, parts: Iterable[str]) -> "Text":
        """Once part of a check is forgotten, no input is known to pass it."""
        if len(lacks := self.lacks.difference(parts)) == len(self.lacks):
            return self
        return self._replace(lacks=lacks, sample=self.sample and GAP)

    def flattened(self) -> "Text":
        """The same, with its escapes taken for any other text."""
        if not self.escapes:
            return self
        return self.keeping(lambda part: not any(_can_make(each, part) for each in self.escapes))

    def keeping(self, holds: Callable[[str], bool], *, traits: bool = True) -> "Text":
        """Forget its escapes, and that it lacks any substring of which `holds` is false."""
        lost = [p for p in self.lacks if not (traits if isinstance(p, Trait) else holds(p))]
        return self.forgetting(lost)._replace(escapes=frozenset())

    def with_escapes(self, change: Callable[[str], str]) -> "Text":
        return self._replace(escapes=frozenset(filter(None, map(change, self.escapes))))

    def after(self, start: str) -> "Text":
        """What the rest can be, if it starts so."""
        rest = {
            START + part[at:]
            for part in self.lacks
            for at in range(1, len(part))
            if not isinstance(part, Trait) and (START + start).endswith(part[:at])
        }
        inner = frozenset(part for part in self.lacks if START not in part)
        return Text(inner | rest, self.escapes, sample=self.sample)


ANY = Text()


def lacking(parts: Iterable[str]) -> Text:
    return Text(frozenset(parts), sample=HOLE)


def made_of(allows: Callable[[str], object]) -> Text:
    return lacking(each for each in ALPHABET if not allows(each))


@lru_cache(maxsize=1024)
def either(a: Text, b: Text) -> Text:
    lacks = (part for part in a.lacks | b.lacks if _is_without(a, part) and _is_without(b, part))
    starts = a.starts | b.starts if a.starts and b.starts else ANY.starts
    kept = frozenset(lacks)
    is_like_a = all(part in kept or (a.starts and START in part) for part in a.lacks)
    sample = a.sample and b.sample and (a.sample if is_like_a or HOLE not in a.sample else GAP)
    return Text(kept, a.escapes | b.escapes, starts, sample)


@lru_cache(maxsize=1024)
def both(text: Text, shown: Text) -> Text:
    """`text`, once a guard has shown more of it."""
    is_longer = min(map(len, shown.starts), default=0) > min(map(len, text.starts), default=0)
    samples = {text.sample, shown.sample}
    return Text(
        text.lacks | shown.lacks,
        frozenset(each for each in text.escapes if shown.may_hold(each)),
        shown.starts if is_longer else text.starts,
        GAP if len(samples - {"", HOLE}) > 1 else max(samples, key=lambda each: (len(each), each)),
    )


@lru_cache(maxsize=1024)
def cut(text: Text) -> Text:
    """Any substring of it."""
    inner = text.flattened().keeping(
        lambda part: START not in part and END not in part, traits=False
    )
    return Text(inner.lacks, sample=GAP if text.starts else inner.sample)


def before_query(text: Text) -> Text:
    """The start of it, up to a `?` or a `#`."""
    kept = text.flattened().keeping(lambda part: END not in part, traits=False)
    hosts = text.lacks & {Trait.SCHEME, Trait.SCRIPT_SCHEME, *HOST_TRAITS}
    is_whole = all({"?", "#"}.isdisjoint(each) for each in text.starts)
    return kept._replace(lacks=kept.lacks | hosts, starts=text.starts if is_whole else ANY.starts)


def shuffled(text: Text) -> Text:
    """Any of its characters, in any order."""
    return cut(text).keeping(lambda part: len(part) == 1)


@lru_cache(maxsize=1024)
def replaced(text: Text, old: str, new: str) -> Text:
    """The result of `str.replace`."""
    if not old or not new:
        return _removed(text, old) if old else shuffled(text._replace(escapes=text.escapes | {new}))
    if len(old) > 1 and any(_can_make(each, old) for each in text.escapes):
        text = text.flattened()
    escapes = {each.replace(old, new) for each in text.escapes}
    escapes |= {new} if text.may_hold(old) else set()
    is_single = len(old) == 1
    made = (
        trait
        for trait in Trait
        if not is_single or _MADE_BY.get(trait, _MADE_BY_SEPARATORS).search(old + HOLE + new)
    )
    result = Text(
        text.forgetting(made).lacks | {old},
        frozenset(escapes),
        frozenset(each.replace(old, new) for each in text.starts) if is_single else ANY.starts,
        text.sample or HOLE,
    )
    is_long = max(map(len, escapes), default=0) > _LONGEST_ESCAPE
    # One character is no escape, and a later guard sees it like any other.
    return result.flattened() if is_long or escapes == {new[0]} else result


@lru_cache(maxsize=256)
def translated(text: Text, gone: frozenset[str], new: frozenset[str]) -> Text:
    """Each of the characters that are `gone` has become one or more of the `new` ones."""
    flat = text.flattened()
    if not any(map(flat.may_hold, gone)):
        return flat
    kept = flat.keeping(new.isdisjoint)
    starts = kept.starts if all(map(gone.isdisjoint, kept.starts)) else ANY.starts
    return Text(kept.lacks | (gone - new), starts=starts, sample=text.sample)


@lru_cache(maxsize=1024)
def stripped(text: Text, characters: str, *, at_start: bool, at_end: bool) -> Text:
    """The result of `str.strip`, `lstrip` or `rstrip`."""
    stays = (each for each in text.escapes if each.strip(characters) == each)
    text = text if len([*stays]) == len(text.escapes) else text.flattened()
    keeps_start = not at_start or not any(text.may_hold(START + each) for each in characters)
    keeps_start |= bool(text.starts) and all(each[0] not in characters for each in text.starts)

    def holds(part: str) -> bool:
        """What it lacks at an end, it must also lack next to whatever is stripped there."""
        is_hidden = (START in part and not keeps_start) or (END in part and at_end)
        inside = (part.replace(START, each).replace(END, each) for each in characters)
        at_one_end = (part.replace(end, each) for end in (START, END) for each in characters)
        return not (is_hidden and any(map(text.may_hold, (*inside, *at_one_end))))

    lacks = text.keeping(holds, traits=characters.isspace()).lacks
    if keeps_start:
        lacks |= text.lacks & URL_TRAITS if characters in "/?#&" else set()
    elif Trait.SCHEME in lacks:
        lacks -= URL_TRAITS
    lacks |= {START + each for each in characters if at_start}
    if at_end and "\n" in characters and Trait.INNER_LINE_BREAK in text.lacks:
        lacks |= {"\n"}
    # Where a start's own end is stripped, nothing follows it, so it is still taken as it was.
    return Text(lacks, text.escapes, text.starts if keeps_start else ANY.starts, text.sample)


def _is_without(text: Text, part: str) -> bool:
    """How a text starts also shows how it does not."""
    if not text.may_hold(part):
        return True
    if not (text.starts and part.startswith(START)):
        return False
    known = (START + re.split(f"[{HOLE}{GAP}]", each)[0] for each in text.starts)
    return not any(each.startswith(part) or part.startswith(each) for each in known)


def _removed(text: Text, old: str) -> Text:
    """Removing joins what stood around it: without its `../`, `....//` is another."""
    if not text.may_hold(old) and not any(_can_make(each, old) for each in text.escapes):
        return text
    is_intact = not any(_can_make(each, old) for each in text.escapes)
    kept = (text if is_intact else text.flattened()).keeping(lambda p: len(p) == 1, traits=False)
    is_gone = len(set(old)) == 1
    escapes = text.escapes if is_intact else ANY.escapes
    return Text(kept.lacks | {old} if is_gone else kept.lacks, escapes, sample=text.sample or HOLE)


@lru_cache(maxsize=2048)
def _substrings(text: str) -> frozenset[str]:
    ends = range(len(text) + 1)
    return frozenset(text[start:end] for start in ends for end in ends[start + 1 : start + 40])


def _can_make(escape: str, part: str) -> bool:
    """Whether `part` can overlap `escape`, in a text that holds both."""
    overlaps = (
        escape.endswith(part[:at]) or escape.startswith(part[at:]) for at in range(1, len(part))
    )
    return part in escape or escape in part or any(overlaps)
