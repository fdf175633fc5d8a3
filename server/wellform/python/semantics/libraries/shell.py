"""Shell command lines, as far as POSIX sh and the rules need them."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, pairwise
from typing import Self

from wellform.python.semantics.origins import origin
from wellform.python.semantics.reaching import candidates, definition
from wellform.python.semantics.source import Source, UnsureError
from wellform.python.semantics.string_templates import MARK, Hole, Template, template
from wellform.python.semantics.value_types import is_number

_TOKEN = re.compile(
    r"""
      (?P<space> [ \t]+ )
    | (?P<single> '[^']*' )
    | (?P<double> "(?: [^"\\] | \\. )*" )
    | (?P<redirect> [<>]+&? )
    | (?P<operator> [|&;()\n]+ )
    | (?P<bare> (?: [^ \t\n'"\\|&;()<>] | \\. )+ )
    | (?P<stray> . )
    """,
    re.VERBOSE | re.DOTALL,
)
_EXPANDS = {
    "bare": re.compile(r"[*?[$`\\]|\{.*(?:,|\.\.)|^[~#!]"),
    "double": re.compile(r"[$`\\]"),
}
# Where quoting a value does not keep the shell from reading it.
_BEYOND_QUOTING = re.compile(rf"`|\$[({{]|<<|(?:^|\s)#|[$\\~]{MARK}")
_ASSIGNMENT = re.compile(r"\w+=")

_KEYWORDS = "! { if then elif else while until do"
# Builtins that are no program, or that mean nothing as one.
_BUILTINS = """
    . : alias case cd command eval exec exit export for hash read set source time trap type ulimit
    umask unset wait
"""
_CMD_PROGRAM = re.compile(
    r"assoc|attrib|call|chcp|clip|cls|color|copy|del|dir|erase|explorer|fc|findstr|icacls|ipconfig"
    r"|md|mklink|mode|move|net|netsh|notepad|pause|rd|reg|ren|robocopy|sc|schtasks|start|taskkill"
    r"|tasklist|title|type|ver|where|wmic|xcopy|.*\.(?:exe|bat|cmd|com|msi)"
)
_CMD_SYNTAX = re.compile(
    r"(?i)%[a-z_]{2,}%|\b[a-z]:\\|\w\\\w|> ?nul\b|\s/[a-z?](?![^\s:])"
    r"|\| ?find \"|^set \w+=|^ping -n \d"
)
_ON_WINDOWS = re.compile(r"(?i)'(?:nt|win|win32|windows)'|\b(?:is_|on_)?win(?:dows|32)?\b")
_RUNS_ITS_ARGUMENTS = re.compile(
    r"eval|ssh|su|watch|trap|cmd|powershell|pwsh|osascript|\.|source|shell|sqlite3"
)
_RUNS_ITS_FIRST = re.compile(
    r"sudo|doas|env|-?exec|nohup|nice|time|timeout|xargs|start|[gmn]?awk|sed|adb"
)
_INTERPRETER = re.compile(
    rf"(?:ba|da|k|z)?sh|python[\d.]*|perl|ruby|node|php|mysql|psql|sed|{MARK}"
)
_CODE_OPTION = re.compile(r"-[a-z]?[cer]")

_SEVERAL_WORDS = re.compile(
    r"(?:^|[\W_])(?:cmd|cmdline|command|args|argv|arguments|opts|options|flags|params|files|paths"
    r"|packages|glob)\W*$|['\"]\.join\(|quoted|quote\w*\(|escap|list2cmdline",
    re.IGNORECASE,
)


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
        text = template(source, node)
        line = cls(source, node, text, list(_TOKEN.finditer(text.text)))
        is_readable = text.quote and not any(token["stray"] for token in line.tokens)
        if not is_readable or line._is_for_cmd or (text.holes and not line._holds_only_data()):
            raise UnsureError
        return line

    @property
    def needs_shell(self) -> bool:
        program = next((word.text for word in self.words()), "")
        is_program = program.lower() not in ("", *_BUILTINS.split(), *_KEYWORDS.split())
        return not is_program or bool(_ASSIGNMENT.match(program)) or any(map(_acts, self.tokens))

    def words(self) -> Iterator[Template]:
        """Yield the words of every command, without their quotes."""
        return (word for command in self._commands() for word in command)

    def is_quoted(self, hole: Hole) -> bool:
        return origin(self.source, hole.node) in ("shlex.quote()", "shlex.join()")

    def holes(self, token: re.Match[str]) -> tuple[Hole, ...]:
        return self.template.holes_in(*token.span())

    @property
    def _is_for_cmd(self) -> bool:
        """Whether it is for Windows' shell, whose quoting differs and which no library does."""
        programs = (command[0].text.lower() for command in self._commands() if command)
        around = list(self.source.ancestors(self.node))
        return (
            any(map(_CMD_PROGRAM.fullmatch, programs))
            or bool(_CMD_SYNTAX.search(self.template.text))
            or any(map(_is_windows_branch, [self.node, *around], around))
        )

    def _commands(self) -> list[list[Template]]:
        commands: list[list[Template]] = [[]]
        is_joined = False
        for token in self.tokens:
            text = token["bare"] or (token["single"] or token["double"] or " ")[1:-1]
            is_word = token.lastgroup in ("bare", "single", "double")
            if is_word:
                part = self.template.part(*token.span(), text)
                commands[-1].append(commands[-1].pop() + part if is_joined else part)
            elif token["operator"]:
                commands.append([])
            is_joined = is_word
        return commands

    def _holds_only_data(self) -> bool:
        loose = (hole for token in self.tokens if token["bare"] for hole in self.holes(token))
        nested = (hole for token in self.tokens if not token["bare"] for hole in self.holes(token))
        return not (
            _BEYOND_QUOTING.search(self.template.text)
            or any(hole.conversion == "repr" for hole in self.template.holes)
            or any(map(self._may_be_several_words, loose))
            or any(re.search(r"replace\(|escap", ast.unparse(hole.node)) for hole in nested)
            or any(map(self._runs_a_value, self._commands()))
        )

    def _may_be_several_words(self, hole: Hole) -> bool:
        if self.is_quoted(hole):
            return False
        values = [hole.node, *candidates(self.source, hole.node)]
        for value in values:
            if isinstance(value, ast.Call) and origin(self.source, value.func) == "os.path.join":
                values += value.args
            is_one_word = re.fullmatch(r"[^\s*?~$'\"]+", template(self.source, value).text)
            if not is_one_word or _SEVERAL_WORDS.search(ast.unparse(value)):
                return True
        return False

    def _runs_a_value(self, command: list[Template]) -> bool:
        """Whether a value chooses the program, or is code for it."""
        words = list(dropwhile(_precedes_program, command))
        if words and any(origin(self.source, h.node) != "sys.executable" for h in words[0].holes):
            return True
        names = [word.text.rpartition("/")[2].lower().removesuffix(".exe") for word in words]
        for at, name in enumerate(names):
            is_run = not at or name == "-exec" or any(map(_RUNS_ITS_FIRST.fullmatch, names[:at]))
            # Any program may start an interpreter that it is given by name.
            is_interpreter = _INTERPRETER.fullmatch(name) and (is_run or name != MARK)
            rest = words[at + 1 :]
            code = (b for a, b in pairwise(rest) if _CODE_OPTION.fullmatch(a.text))
            if (
                (is_run and _RUNS_ITS_ARGUMENTS.fullmatch(name) and any(w.holes for w in rest))
                or (is_run and _RUNS_ITS_FIRST.fullmatch(name) and _first_operand(words[at:]).holes)
                or (is_interpreter and any(word.holes for word in code))
            ):
                return True
        return False


def _is_windows_branch(inner: ast.AST, outer: ast.AST) -> bool:
    if not isinstance(outer, ast.If) or inner is outer.test:
        return False
    test = ast.unparse(outer.test)
    holds = (inner in outer.orelse) == bool(re.search(r"!=|\bnot\b", test))
    return bool(_ON_WINDOWS.search(test)) if holds else "'posix'" in test


def _first_operand(command: list[Template]) -> Template:
    """The first argument that is no option, number, assignment, user or group."""
    operands = (
        word
        for before, word in pairwise(command)
        if not re.match(r"-|\d|\w+=", word.text) and before.text not in ("-u", "-g")
    )
    return next(operands, Template(""))


def _acts(token: re.Match[str]) -> bool:
    """Whether the shell does more with `token` than pass it on."""
    if token["redirect"] or token["operator"]:
        return True
    expands = _EXPANDS.get(token.lastgroup or "")
    return bool(expands and expands.search(token[0]))


def _precedes_program(word: Template) -> bool:
    return word.text in _KEYWORDS.split() or bool(_ASSIGNMENT.match(word.text))


def is_quoted(source: Source, call: ast.Call) -> bool:
    """Whether the command's values are all quoted with `shlex`, which Bandit cannot tell."""
    if not call.args:
        return False
    try:
        line = CommandLine.of(source, call.args[0])
        return any(map(line.is_quoted, line.template.holes)) and all(
            (token["bare"] and line.is_quoted(hole)) or is_number(source, hole.node)
            for token in line.tokens
            for hole in line.holes(token)
        )
    except (UnsureError, RecursionError):
        return False
