"""Writing a template back as a string literal, over the lines that it had."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from wellform.embedded.text import HOLE
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import Source, UnsureError
from wellform.python.semantics.string_templates import Hole, Template
from wellform.python.semantics.value_types import kind
from wellform.python.syntax.lexer import ending

_TIGHT = ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.Constant | ast.JoinedStr
_NEEDS_PARENTHESES = ast.NamedExpr | ast.Lambda | ast.Yield | ast.YieldFrom


@dataclass(frozen=True)
class Splice:
    """Code for what goes into a hole."""

    code: str
    is_text: bool
    is_tight: bool = True
    """It can be an operand without parentheses."""

    @property
    def operand(self) -> str:
        return self.code if self.is_tight else f"({self.code})"


def builtin(source: Source, name: str, at: ast.AST) -> str:
    if source.scopes.variable(name, at).bindings:
        raise UnsureError
    return name


def splice(source: Source, hole: Hole) -> Splice:
    node, code = hole.node, source.code(hole.node)
    if isinstance(node, _NEEDS_PARENTHESES) or (isinstance(node, ast.Tuple) and code[0] != "("):
        code = f"({code})"
    if hole.conversion == "repr" or (hole.conversion == "int" and kind(source, node) is not int):
        convert = builtin(source, hole.conversion, node)
        return Splice(f"{convert}({code})", is_text=hole.conversion == "repr")
    is_text = hole.conversion == "none" or kind(source, node) is str
    return Splice(code, is_text, isinstance(node, _TIGHT))


def as_text(source: Source, value: Splice, at: ast.AST) -> str:
    return value.code if value.is_text else f"{builtin(source, 'str', at)}({value.code})"


def quoted(source: Source, text: str) -> str:
    """Write `text` as a literal in the file's preferred quotes."""
    return literal(source, Template(text, quote=source.quote), source.module)


def literal(
    source: Source, template: Template, at: ast.AST, splices: Sequence[Splice] | None = None
) -> str:
    """Write `template` as an expression. `splices` default to the holes' own code."""
    if splices is None:
        splices = [splice(source, hole) for hole in template.holes]
    if template.text == HOLE:
        return as_text(source, splices[0], at)
    is_old = isinstance(source, ProjectFile) and source.manifest.supports_python_before(3, 6)
    for quote in [] if splices and is_old else _quotes(template):
        # What Python 3.11 allows in an f-string, whichever version runs this.
        if not any(re.search(rf"{quote}|[\\#\n]|^\{{", value.code) for value in splices):
            code = _pieces(template, quote, splices)
            return f"({code})" if _breaks_line(source, code, at) else code
    texts = [
        literal(source, Template(text, quote=template.quote[:1]), at) if text else ""
        for text in template.text.split(HOLE)
    ]
    operands = texts[:1]
    for value, text in zip(splices, texts[1:], strict=True):
        code = as_text(source, value, at)
        operands += [f"({code})" if value.is_text and not value.is_tight else code, text]
    return " + ".join(filter(None, operands))


def _quotes(template: Template) -> list[str]:
    """Order the quotes to try: the template's own first, unless the others save an escape."""
    own = template.quote or '"'
    other = ("'" if own[0] == '"' else '"') * len(own)
    return sorted([own, other], key=lambda quote: quote in template.text)


def _pieces(template: Template, quote: str, splices: Sequence[Splice]) -> str:
    values, text, start = iter(splices), template.text, 0
    prefix = "f" * bool(splices)
    code = prefix + quote
    for seam in (*template.seams, None):
        end = seam.offset if seam else len(text)
        body = _escaped(text[start:end], quote)
        if splices:
            body = body.replace("{", "{{").replace("}", "}}")
        code += re.sub(HOLE, lambda _: f"{{{next(values).code}}}", body)
        if seam and seam.is_inside:
            code += seam.gap
        elif seam and start < end < len(text):
            code += quote + seam.gap + prefix + quote
        start = end
    return code + quote


def _escaped(text: str, quote: str) -> str:
    is_long = len(quote) == 3
    bare = HOLE + "\n\t" * is_long
    body = "".join(
        char if char in bare or (char.isprintable() and char != "\\") else repr(char)[1:-1]
        for char in text
    )
    clashing = rf"{quote[0]}(?={quote[0]}{{2}}|{quote[0]}?\Z)" if is_long else quote
    return re.sub(clashing, r"\\\g<0>", body)


def _breaks_line(source: Source, code: str, at: ast.AST) -> bool:
    """Whether `code` would end the statement early, for want of brackets around `at`."""
    if not ending(code).line_start:
        return False
    return not ending(source.text[source.start(source.statement(at)) : source.start(at)]).closers
