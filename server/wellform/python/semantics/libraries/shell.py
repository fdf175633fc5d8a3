"""A command line in the source, and whether a repair can pass or quote its values as data."""

import ast
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

from wellform.embedded import shell
from wellform.embedded.context import Slot
from wellform.embedded.text import HOLE
from wellform.python.semantics.origins import origin
from wellform.python.semantics.reaching import candidates, definition
from wellform.python.semantics.source import Source, UnsureError
from wellform.python.semantics.string_templates import Hole, Template, template

_ON_WINDOWS = re.compile(r"(?i)'(?:nt|win|win32|windows)'|\b(?:is_|on_)?win(?:dows|32)?\b")

_SEVERAL_WORDS = re.compile(
    r"(?:^|[\W_])(?:cmd|cmdline|command|args|argv|arguments|opts|options|flags|params|files|paths"
    r"|packages|glob)\W*$",
    re.IGNORECASE,
)
_MADE_OF_WORDS = re.compile(r"(?i)['\"]\.join\(|quoted|quote\w*\(|escap|list2cmdline")


@dataclass(frozen=True)
class CommandLine:
    source: Source
    node: ast.expr
    """The expression that builds it."""
    template: Template
    tokens: Sequence[re.Match[str]]

    @classmethod
    def of(cls, source: Source, argument: ast.expr) -> Self:
        """Raises `UnsureError` unless it is for sh, and each value in it is one word of data."""
        node = definition(source, argument)
        line = cls.reading(source, node, template(source, node))
        if line.is_for_cmd or not line.takes_as_data(line.template.holes):
            raise UnsureError
        return line

    @classmethod
    def reading(cls, source: Source, node: ast.expr, text: Template) -> Self:
        line = cls(source, node, text, list(shell.TOKEN.finditer(text.text)))
        if not text.quote or any(token["stray"] for token in line.tokens):
            raise UnsureError
        return line

    def words(self) -> Iterator[Template]:
        """Yield the words of every command, without their quotes."""
        holes = iter(self.template.holes)
        for command in shell.commands(self.template.text):
            for word in command.words:
                own = tuple(islice(holes, word.count(HOLE)))
                yield Template(word, own, quote=self.template.quote[:1])

    def unquoted(self, word: Template) -> Template:
        """Unwrap the calls of `shlex.quote` that stand in a word."""

        def bare(hole: Hole) -> Hole:
            match hole.node:
                case ast.Call(function, [value]) if origin(self.source, function) == "shlex.quote":
                    return Hole(value, "none")
            return hole

        return replace(word, holes=tuple(map(bare, word.holes)))

    def is_quoted(self, hole: Hole) -> bool:
        return origin(self.source, hole.node) in ("shlex.quote()", "shlex.join()")

    def holes(self, token: re.Match[str]) -> tuple[Hole, ...]:
        return self.template.holes_in(*token.span())

    @property
    def is_for_cmd(self) -> bool:
        """Whether it is for Windows' shell, whose quoting differs and which no library does."""
        around = list(self.source.ancestors(self.node))
        is_on_windows = any(map(_is_windows_branch, [self.node, *around], around))
        return is_on_windows or shell.is_for_cmd(self.template.text)

    def takes_as_data(
        self, holes: Collection[Hole], is_tainted: Callable[[ast.expr], bool] | None = None
    ) -> bool:
        """Whether each of these holes would be one word of data, if it were quoted.

        Text from outside that is one argument must be one word, whatever it is called.
        """
        own = [(t, hole) for t in self.tokens for hole in self.holes(t) if hole in holes]
        loose = (hole for token, hole in own if token["bare"])
        nested = (hole for token, hole in own if not token["bare"])
        return not holes or not (
            shell.BEYOND_QUOTING.search(self.template.text)
            or any(hole.conversion == "repr" for hole in holes)
            or any(
                self._may_be_several_words(h, bool(is_tainted and is_tainted(h.node)))
                for h in loose
            )
            or any(re.search(r"replace\(|escap", ast.unparse(hole.node)) for hole in nested)
            or not all(shell.is_only_data(slot) for hole, slot in self.slots() if hole in holes)
        )

    def _may_be_several_words(self, hole: Hole, is_tainted: bool) -> bool:
        if self.is_quoted(hole):
            return False
        values = [hole.node, *candidates(self.source, hole.node)]
        for value in values:
            if isinstance(value, ast.Call) and origin(self.source, value.func) == "os.path.join":
                values += value.args
            is_one_word = re.fullmatch(r"[^\s*?~$'\"]+", template(self.source, value).text)
            is_named_so = not is_tainted and _SEVERAL_WORDS.search(ast.unparse(value))
            if not is_one_word or is_named_so or _MADE_OF_WORDS.search(ast.unparse(value)):
                return True
        return False

    def slots(self) -> Iterator[tuple[Hole, Slot]]:
        """One for each value, except the path of Python itself."""
        before, *parts = self.template.text.split(HOLE)
        for at, hole in enumerate(self.template.holes):
            is_python = origin(self.source, hole.node) == "sys.executable"
            if not is_python:
                yield hole, Slot(before, HOLE.join(parts[at:]))
            before += ("python" if is_python else HOLE) + parts[at]


def _is_windows_branch(inner: ast.AST, outer: ast.AST) -> bool:
    if not isinstance(outer, ast.If) or inner is outer.test:
        return False
    test = ast.unparse(outer.test)
    holds = (inner in outer.orelse) == bool(re.search(r"!=|\bnot\b", test))
    return bool(_ON_WINDOWS.search(test)) if holds else "'posix'" in test
