"""Constrained decoding by meaning: only attributes, imports and keywords that exist and fit."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from inspect import Parameter
from pathlib import Path

from wellform.core.protocols import Constraint, Done, Verdict
from wellform.core.text import indent_of
from wellform.python.cursor.place import Place
from wellform.python.cursor.recursion import endless_name, is_unguarded
from wellform.python.semantics.index.symbols import ClassSymbol
from wellform.python.semantics.inference import UnitSource
from wellform.python.semantics.members import Members, is_narrowed
from wellform.python.syntax.lexer import LEXEME, ending

_CHAIN = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.\w*)+")
_ATTRIBUTE = re.compile(r"\.(\w*)")
_IN_CALLS = re.compile(
    r"(?<=[(,])\s*(\w+)=(?!=) | (?P<opens>(?P<callee>(?<![\w.])[^\W\d][\w.]*)?[(\[{]) | [)\]}]",
    re.VERBOSE,
)
_HAS_PARAMETERS = re.compile(r"\b(?:def|class|lambda|case)\b")
_FROM = re.compile(r"\s*from\s+([\w.]+)\s+import\b")
_IMPORT = re.compile(r"\s*(?:from|import)\b")
_IMPORTED = re.compile(r"(?:import\s+|[,(]\s*)(\w+)")
_TARGETS = re.compile(r"\s*(?:\w+\.\w+, ?)*")
_ASSIGNS = re.compile(r" *(?:=(?!=)|:)")
_SETS_UP = re.compile(r"_*(?:init|post_init|new|enter|aenter|set_?up)\w*", re.IGNORECASE)
_CALL = re.compile(r"(?<![\w.])([^\W\d][\w.]*)\(")
_SPECIAL = re.compile(r"__\w+__")
_OF_ANY_OBJECT = frozenset({*dir(object), "__annotations__", "__dict__", "__module__"})
_OF_ANY_CLASS_OR_MODULE = frozenset(
    {*dir(type), "__annotations__", "__file__", "__package__", "__path__", "__spec__"}
)


class Names:
    """Knows which names may be written at a place. The file is read when a dot first needs it."""

    def __init__(self, place: Place, path: Path, root: Path) -> None:
        self._place, self._path, self._root = place, path, root
        self._typed = place.around.typed
        self.after = cache(self._after)
        self._offered = cache(self._offered_after)
        self._is_data = cache(self._is_uncallable)
        self._keywords = cache(self._keywords_of)
        self._importable = cache(lambda module: self._members.importable(module))

    def are_invented(self, text: str, *, is_whole: bool) -> bool:
        """Whether `text` names or calls what it cannot, or can only go on to do so."""
        code = self._typed + text
        if not ("." in code or "(" in code or "import" in code):
            return False
        code = LEXEME.sub(_blanked, code)
        for name, members in self._uses(code, is_whole=is_whole):
            own = self._typed[name.start(1) :]
            is_open = name.end(1) == len(code) and not is_whole
            fitting = (each.startswith(name[1]) if is_open else each == name[1] for each in members)
            is_users = own and not any(each.startswith(own) for each in members)
            if name[1] and not (is_users or any(fitting)):
                return True
        return self._calls_data(code) or self._recurs(code, is_whole=is_whole)

    def rests_at_cursor(self) -> list[str]:
        """What would finish the attribute at the cursor, for each member that could stand there."""
        chains = _CHAIN.finditer(LEXEME.sub(_blanked, self._typed))
        chain = next((each[0] for each in chains if each.end() == len(self._typed)), "")
        owner, _, begun = chain.rpartition(".")
        members = (owner and self.after(owner)) or ()
        rests = sorted(each[len(begun) :] for each in members if each.startswith(begun))
        return [each for each in rests if each and not self.are_invented(each, is_whole=True)]

    def prepare(self) -> None:
        """Read the file and the built-in classes now, so that the first dot need not wait."""
        self.after("list")
        self.after("self")

    def _uses(self, code: str, *, is_whole: bool) -> Iterator[tuple[re.Match[str], set[str]]]:
        """The names that are not all typed, each with those that could stand there."""
        cursor = len(self._typed)
        if origin := _FROM.match(code):
            line = re.split(r"[;)]" if "(" in code else r"[;\n]", code)[0]
            names = [m for m in _IMPORTED.finditer(line, origin.end(1)) if m.end() > cursor]
            if names and (members := self._importable(origin[1])) is not None:
                yield from ((name, members) for name in names if not name[1].startswith("__"))
        for chain in () if _IMPORT.match(code) else _CHAIN.finditer(code):
            for name in _ATTRIBUTE.finditer(code, *chain.span()):
                owner = code[chain.start() : name.start()]
                if name.end() < cursor or self.after(owner) is None:
                    continue
                is_rebound = _binds(code + self._place.around.tail, owner)
                if not is_rebound and not self._may_define(code, chain, is_whole):
                    earlier = code[: chain.start()]
                    members = self._offered(owner, self._typed.startswith("_", name.start(1)))
                    members = members | {*re.findall(rf"\b{owner}\.(\w+) ?=(?!=)", earlier)}
                    holder, _, own_name = (self._endless or "").rpartition(".")
                    if holder == owner and is_unguarded(earlier) and not ending(earlier).closers:
                        members -= {own_name}
                    yield name, members
        for callee, name in () if _HAS_PARAMETERS.search(code) else _keywords_in(code):
            is_due = name.end() > cursor and not _binds(code + self._place.around.tail, callee)
            if is_due and (members := self._keywords(callee)) is not None:
                yield name, members

    def _offered_after(self, owner: str, is_underscore_typed: bool) -> set[str]:
        """The members of a known owner. Special ones, such as `__dict__`, need a reason."""
        assert self._stand_in
        (source, statement), members = self._stand_in, self.after(owner) or set()
        is_instance = self._members.is_instance(source, owner, statement)
        every = members | (_OF_ANY_OBJECT if is_instance else _OF_ANY_CLASS_OR_MODULE)
        function = source.function(statement)
        in_special_method = function and _SPECIAL.fullmatch(function.name)
        if is_underscore_typed or (in_special_method and (owner == "self" or not is_instance)):
            return every
        used = re.findall(rf"(?<![\w.]){re.escape(owner)}\.(__\w+)", self._scope_of(owner))
        plain = {each for each in members if not _SPECIAL.fullmatch(each)}
        return plain | (every & {"__name__", *used})

    def _calls_data(self, code: str) -> bool:
        calls = () if _HAS_PARAMETERS.search(code) else _CALL.finditer(code)
        callees = (call[1] for call in calls if call.end() > len(self._typed))
        whole = code + self._place.around.tail
        return any(self._is_data(each) and not _binds(whole, each) for each in callees)

    def _is_uncallable(self, callee: str) -> bool:
        """A call elsewhere shows that the value which is known only holds a place."""
        if not self._stand_in:
            return False
        source, statement = self._stand_in
        return (
            self._members.is_uncallable(source, callee, statement)
            and not any(map(self._is_tested, (callee, callee.rpartition(".")[0])))
            and callee not in _CALL.findall(self._scope_of(callee))
        )

    def _recurs(self, code: str, *, is_whole: bool) -> bool:
        """Whether the function is made to call itself at once. Passing it on as a value is fine."""
        name = re.escape(self._endless or "")
        for use in re.finditer(rf"(?<![\w.]){name}\b", code) if name else ():
            earlier, following = code[: use.start()], code[use.end() : use.end() + 1]
            is_bare = "." in name and (following or is_whole) and not ending(earlier).closers
            is_models = use.end() - len(use[0].rpartition(".")[2]) >= len(self._typed)
            if is_models and (following == "(" or is_bare) and is_unguarded(earlier):
                return True
        return False

    @cached_property
    def _endless(self) -> str | None:
        return self._stand_in and endless_name(*self._stand_in)

    def _keywords_of(self, callee: str) -> set[str] | None:
        if not self._stand_in or self._is_tested(callee.rpartition(".")[0]):
            return None
        source, statement = self._stand_in
        found = self._members.signature(source, callee, statement)
        if found is None or any(p.kind is p.VAR_KEYWORD for p in found.parameters.values()):
            return None
        by_name = Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY
        return {name for name, each in found.parameters.items() if each.kind in by_name}

    def _may_define(self, code: str, chain: re.Match[str], is_whole: bool) -> bool:
        """Whether it may be a new attribute of `self`: in `__init__`, or before the user's `=`."""
        is_target = _TARGETS.fullmatch(code[: chain.start()].rpartition("\n")[2])
        if not (is_target and re.fullmatch(r"self\.\w*", chain[0])):
            return False
        rest = code[chain.end() :].lstrip(" ")
        if not rest and _ASSIGNS.match(self._place.around.tail):
            return True
        function = self._stand_in and self._stand_in[0].function(self._stand_in[1])
        is_setting_up = function and _SETS_UP.fullmatch(function.name)
        may_assign = _ASSIGNS.match(rest) or rest.startswith(",") or not (rest or is_whole)
        return bool(is_setting_up and may_assign)

    def _after(self, owner: str) -> set[str] | None:
        """The members of a dotted name, unless the file tests what it has, or uses another."""
        if not self._stand_in:
            return None
        source, statement = self._stand_in
        members = self._members.after(source, owner, statement)
        if members is None or self._is_tested(owner):
            return None
        text = self._scope_of(owner)
        used = re.compile(rf"(?<![\w.]){re.escape(owner)}\.(?!__)(\w+)").findall
        is_complete = members.issuperset(used(text)) or members.issuperset(
            used(LEXEME.sub(_blanked, text))
        )
        return members if is_complete else None

    def _is_tested(self, owner: str) -> bool:
        return is_narrowed(owner, self._scope_of(owner))

    def _scope_of(self, owner: str) -> str:
        """The code in which `owner` means what it means here."""
        assert self._stand_in
        (source, statement), name = self._stand_in, owner.partition(".")[0]
        if source.scopes.variable(name, statement).scope is source.module:
            return self._without_statement
        if source.unit.owner and name in ("self", "cls"):
            return self._members.class_text(ClassSymbol(self._path, source.unit.owner))
        return source.text

    @cached_property
    def _without_statement(self) -> str:
        """The whole file, with a stand-in for the statement that typing does not change."""
        place, around = self._place, self._place.around
        start, end = (
            place.whole.offset_like(place.snapshot, at) for at in (place.start, place.end)
        )
        indent = indent_of(around.typed)
        is_header = around.below and around.below.depth > len(indent)
        stand_in = indent + ("if 0:" if is_header else "_")
        text = place.whole.text
        return text[: start - len(around.typed)] + stand_in + text[end + len(around.tail) :]

    @cached_property
    def _members(self) -> Members:
        return Members(self._place.project, self._path, self._without_statement, self._root)

    @cached_property
    def _stand_in(self) -> tuple[UnitSource, ast.stmt] | None:
        """That stand-in, and the unit that it is in."""
        line = self._place.snapshot.point(self._place.around.start).line
        found = [
            (source, node)
            for source, above in self._members.sources(range(line, line + 1))
            for node in source.on_line(line - above)
            if isinstance(node, ast.stmt)
        ]
        return found[-1] if found else None


@dataclass(frozen=True)
class RealNames:
    """A constraint that also rules out names that do not exist."""

    constraint: Constraint
    names: Names

    def judge(self, text: str) -> Verdict | Done:
        return self._checked(text, self.constraint.judge(text))

    def finish(self, text: str) -> Verdict | Done:
        return self._checked(text, self.constraint.finish(text))

    def cut_back(self, text: str) -> str:
        return self.constraint.cut_back(text)

    def _checked(self, text: str, verdict: Verdict | Done) -> Verdict | Done:
        is_whole = isinstance(verdict, Done)
        kept = verdict.text if isinstance(verdict, Done) else text
        is_dead = verdict is Verdict.DEAD or self.names.are_invented(kept, is_whole=is_whole)
        return Verdict.DEAD if is_dead else verdict


def _keywords_in(code: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each keyword argument, with the dotted name that it is passed to."""
    callees: list[str | None] = []
    for found in _IN_CALLS.finditer(code):
        if found["opens"]:
            callees.append(found["callee"])
        elif not found[1]:
            del callees[-1:]
        elif callees and callees[-1]:
            yield callees[-1], found


def _blanked(lexeme: re.Match[str]) -> str:
    return "'" * len(lexeme[0]) if lexeme["string"] or lexeme["comment"] else lexeme[0]


def _binds(code: str, owner: str) -> bool:
    """Whether the code itself gives the owner's variable a value, or tests its class."""
    name = owner.partition(".")[0]
    before = r"\b(?:for|as|lambda|def|isinstance|hasattr)[ (]+(?:\w+[,(] ?)*"
    return bool(re.search(rf"{before}\b{name}\b(?!\.)|(?<![\w.]){name}\s*(?::=|=.*\n)", code))
