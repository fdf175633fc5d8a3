"""Code as plain tokens, with no grammar: the baseline of the paper's ablation."""

import ast
import io
import tokenize
from collections.abc import Sequence
from dataclasses import dataclass

from wellform.transitions.notation import CLOSE, DecodingStep
from wellform.transitions.positions import Permit
from wellform.transitions.substitution import Sentence, parse
from wellform.transitions.walk import BUDGET

_PLACE = "token"
_NEWLINE, _INDENT, _DEDENT = "<newline>", "<indent>", "<dedent>"
_LAYOUT = {
    tokenize.NEWLINE: _NEWLINE,
    tokenize.INDENT: _INDENT,
    tokenize.DEDENT: _DEDENT,
    tokenize.ENDMARKER: CLOSE,
}


class TokenNotation:
    places = (_PLACE,)
    reserved = tuple(_LAYOUT.values())

    def fitting(self, symbols: Sequence[str]) -> list[list[bool]]:
        return [[True] * len(symbols)]

    def steps(self, tree: ast.Module) -> list[DecodingStep] | None:
        # Statement by statement, or a string that comes first would be written as a docstring.
        code = "".join(f"{ast.unparse(statement)}\n" for statement in tree.body)
        tokens = tokenize.generate_tokens(io.StringIO(code).readline)
        steps = [
            DecodingStep(_PLACE, _LAYOUT.get(token.type, token.string))
            for token in tokens
            if token.type != tokenize.NL
        ]
        return steps if len(steps) <= BUDGET else None

    def draft(self, sentence: Sentence, permits: Permit) -> "TokenDraft":
        return TokenDraft(sentence)


@dataclass(frozen=True)
class TokenDraft:
    sentence: Sentence
    symbols: tuple[str, ...] = ()

    @property
    def place(self) -> str | None:
        return None if self.symbols[-1:] == (CLOSE,) or len(self.symbols) == BUDGET else _PLACE

    @property
    def code(self) -> str:
        """The tokens joined into source text, which may not parse."""
        text, depth = "", 0
        for symbol in self.symbols:
            if symbol == _INDENT:
                depth += 1
            elif symbol == _DEDENT:
                depth -= 1
            elif symbol == _NEWLINE:
                text += "\n"
            elif symbol not in _LAYOUT.values():
                text += "    " * depth if text[-1:] in ("", "\n") else " "
                text += self._restored(symbol)
        tree = parse(text)
        return "\n".join(map(ast.unparse, tree.body)) if tree else text.strip()

    def after(self, symbol: str) -> "TokenDraft":
        return TokenDraft(self.sentence, (*self.symbols, symbol))

    def _restored(self, symbol: str) -> str:
        quotation = self.sentence.quotations.get(symbol.strip("'"))
        if quotation is None:
            return symbol
        if symbol.startswith("'") or quotation.expression is None:
            return repr(quotation.text)
        code = ast.unparse(quotation.expression)
        return code if isinstance(quotation.expression, ast.Name | ast.Attribute) else f"({code})"
