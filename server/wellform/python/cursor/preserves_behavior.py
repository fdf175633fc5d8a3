"""Tell a real repair of a bug or a smell from one that only silences the analyzer.

Here the old code may be what is wrong, so the new is not held to it as `same_job` would.
"""

import ast
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Self

from wellform.core.findings import Finding, Subject
from wellform.python.syntax.error_recovery import recover
from wellform.python.syntax.grammar import parse
from wellform.python.syntax.lexer import LEXEME
from wellform.python.syntax.lines import logical_lines

_INERT_CALLS = frozenset({"format", "id", "len", "print", "repr", "str", "type"})
# These only reshape or inspect a text, so none of them does the work of a flagged call.
_TEXT_METHODS = frozenset(dir(str) + dir(bytes))
_PLACEHOLDERS = re.compile(r"%(?:\(\w+\))?\w|\{[^{}]*\}")
_RESULT = re.compile(r"(?:return|yield)\b(?!\s*(?:None)?\Z)")


@dataclass(frozen=True)
class _Traits:
    kind: type
    inputs: frozenset[str]
    """Names whose values are used, as opposed to called."""
    names: frozenset[str]
    targets: frozenset[str]
    callees: frozenset[str]
    words: frozenset[str]

    @classmethod
    def of(cls, statement: ast.AST) -> Self:
        nodes = list(ast.walk(statement))
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        called = {id(_root(call.func)) for call in calls}
        names = [node for node in nodes if isinstance(node, ast.Name)]
        texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
        return cls(
            kind=type(statement),
            inputs=frozenset(name.id for name in names if id(name) not in called),
            names=frozenset(name.id for name in names),
            targets=frozenset(_targets(nodes)),
            callees=frozenset(ast.unparse(call.func).rpartition(".")[2] for call in calls),
            words=frozenset(re.findall(r"\w+", _PLACEHOLDERS.sub(" ", " ".join(texts)))),
        )


def keeps_statement(old: str, new: str, findings: Sequence[Finding]) -> bool:
    """Whether statement `new` takes the inputs of `old`, acts on them and sets the same names."""
    before, after = _traits(old), _traits(new)
    if before is None or after is None:
        return False
    acts = bool(_working(after.callees)) or not _working(before.callees)
    replaceable = len({f.code for f in findings if Subject.ARGUMENTS not in f.subject})
    return (
        before.kind is after.kind
        and before.targets == after.targets
        and before.inputs <= after.names
        and acts
        and len(before.callees - after.callees - _INERT_CALLS) <= replaceable
        and (before.words <= after.words or any(Subject.LITERAL in f.subject for f in findings))
    )


def keeps_result(old: str, new: str) -> bool:
    """Whether suggestion `new` hands back a result if `old` did."""
    return _returns_value(_without_unused_functions(new, old)) or not _returns_value(old)


def adds_recursion(old: str, new: str, function: str) -> bool:
    """Whether `new` leaves its job to the `function` that it is in."""
    own = {function, f"self.{function}", f"cls.{function}"}
    return own.isdisjoint(_calls(old)) and not own.isdisjoint(_calls(new))


def _without_unused_functions(new: str, old: str) -> str:
    """Remove the functions that `new` adds and never uses: their bodies do not run."""
    lines, known = logical_lines(new), {line.function_name for line in logical_lines(old)}
    for at, header in enumerate(lines[:-1]):
        if header.is_header and (name := header.function_name) and name not in known:
            # Go by the body's depth, since the first line may have lost its indentation.
            after = (line for line in lines[at + 1 :] if line.depth < lines[at + 1].depth)
            rest = new[: header.start] + new[next((line.start for line in after), len(new)) :]
            if not re.search(rf"\b{name}\b", _bare(rest)):
                return _without_unused_functions(rest, old)
    return new


def _calls(code: str) -> list[str]:
    """The dotted names that are called, in text that may start in the middle of a statement."""
    return re.findall(r"([\w.]*\w)\(", _bare(code))


def _bare(code: str) -> str:
    """Blank out strings, comments and every bracket but `(`."""
    return LEXEME.sub(lambda lexeme: "(" if lexeme[0] == "(" else " ", code)


def _working(callees: Set[str]) -> Set[str]:
    """The callees that may do more than shape or show a text."""
    return callees - _INERT_CALLS - _TEXT_METHODS


def _returns_value(code: str) -> bool:
    return any(_RESULT.match(line.code) for line in logical_lines(code))


def _traits(code: str) -> _Traits | None:
    # Inside a loop in a coroutine every statement compiles. Error recovery gives a header its body.
    recovered = recover(f"async def _():\n while 0:\n  {code}")
    if recovered is None:
        return None
    loop = parse(recovered.text).body[0].body[0]  # type: ignore[attr-defined]
    return _Traits.of(loop.body[0]) if len(loop.body) == 1 else None


def _root(node: ast.expr) -> ast.expr:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node


def _targets(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", None), ast.Store):
            yield ast.unparse(node)
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
