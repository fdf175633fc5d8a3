"""The values in a command: their code, and a check of those that could pass for an option."""

import ast
import re
from collections.abc import Sequence
from http import HTTPStatus

from wellform.embedded import programs
from wellform.embedded.text import HOLE
from wellform.python.repairs.rule import IsTainted
from wellform.python.repairs.writing.guards import Guard
from wellform.python.repairs.writing.literals import Splice, as_text, quoted, splice
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import name_for, string
from wellform.python.semantics.libraries.options import end_of_options
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.provenance import ingredients
from wellform.python.semantics.scopes import Comprehension
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Hole, Template
from wellform.python.semantics.texts import is_text
from wellform.python.semantics.value_types import is_number

_NAMES_AN_OPTION = re.compile(r"(?i)flag|opt|switch|param|arg|mode|verbos|recurs|force|extra")
REFUSES_OPTIONS = "a value that starts with `-` is no option"


class Values:
    def __init__(self, rewrite: Rewrite, source: ProjectFile, is_tainted: IsTainted | None) -> None:
        self.rewrite, self.source, self.is_tainted = rewrite, source, is_tainted
        self.stops_options = False
        self.variables: dict[ast.expr, str] = {}
        """For each value that was checked, the name that now holds it."""

    def splice(self, hole: Hole) -> Splice:
        is_plain = hole.conversion != "int" and is_text(self.source, hole.node)
        own = splice(self.source, Hole(hole.node, "none" if is_plain else hole.conversion))
        name = self.variables.get(hole.node)
        return Splice(name, own.is_text) if name else own

    def end_options(self, words: Sequence[Template], *, may_use_dashes: bool = True) -> int | None:
        """Return where `--` is to go. Where it cannot, check each value that needs that."""
        texts = [word.text for word in words]
        if may_use_dashes and (at := end_of_options(texts)) is not None:
            starts = [word.holes[0].node for word in words[at:] if word.text.startswith(HOLE)]
            is_needed = not all(is_number(self.source, each) for each in starts)
            if is_needed and not any(map(self._may_be_meant_as_option, starts)):
                self.stops_options = True
                return at
        for at in range(1, len(words)):
            role = programs.role(texts[:at]).kind
            if role == "option" or (role == "unknown" and not texts[at - 1].startswith("-")):
                self.refuse_dashes([words[at]])
        return None

    def refuse_dashes(self, words: Sequence[Template]) -> None:
        """In each tainted value that starts one of these words."""
        for hole in (word.holes[0] for word in words if word.text.startswith(HOLE)):
            if self.is_tainted and self.is_tainted(hole.node):
                self._refuse_dash(hole)

    def _may_be_meant_as_option(self, value: ast.expr) -> bool:
        parts = ingredients(self.source, value)
        is_written = any((string(each) or "").startswith("-") for each in parts)
        return is_written or bool(_NAMES_AN_OPTION.search(name_for(value) or ""))

    def _refuse_dash(self, hole: Hole) -> None:
        source, value, lines = self.source, hole.node, []
        if value in self.variables:
            return
        is_quoted = origin(source, value).startswith("shlex.")
        if is_quoted or any(isinstance(each, _MAY_SKIP) for each in source.ancestors(value)):
            raise UnsureError
        name = source.code(value)
        if not isinstance(value, ast.Name):
            name = self.rewrite.at(source, value).fresh_name(name_for(value) or "value")
            lines.append(f"{name} = {splice(source, Hole(value)).code}")
        self.variables[value], self.stops_options = name, True
        guard = Guard(self.rewrite, source, value)
        lines.append(
            f"if {as_text(source, self.splice(hole), value)}.startswith({quoted(source, '-')}):"
        )
        lines.append(source.indent_unit + guard.refusal(HTTPStatus.BAD_REQUEST, "Invalid argument"))
        self.rewrite.above(source.statement(value), *lines)


_MAY_SKIP = ast.IfExp | ast.Lambda | Comprehension
