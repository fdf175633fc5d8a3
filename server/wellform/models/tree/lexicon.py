"""The symbols that a model knows, by number."""

from collections import Counter
from collections.abc import Iterable, Sequence

from wellform.transitions.notation import Notation, readings
from wellform.transitions.substitution import PLACEHOLDERS

START, RARE_NAME, RARE_STRING = range(3)
STAND_INS = {RARE_NAME: "x", RARE_STRING: "''"}
"""What is written where the model expects a leaf that it neither knows nor can copy."""
PLACEHOLDER_SYMBOLS = [symbol for name in PLACEHOLDERS for symbol in readings(name)]

_SPECIAL = ("(start)", "(name)", "'(string)'")
_MIN_COUNT = 2


def frequent(items: Iterable[str]) -> list[str]:
    return [item for item, count in Counter(items).most_common() if count >= _MIN_COUNT]


def choose_symbols(notation: Notation, corpus: Iterable[str], apis: Iterable[str]) -> list[str]:
    """Return the output vocabulary: the frequent symbols of `corpus`, and all of `apis`."""
    symbols = [*_SPECIAL, *notation.reserved, *PLACEHOLDER_SYMBOLS, *frequent(corpus), *apis]
    return list(dict.fromkeys(symbols))


class Lexicon:
    def __init__(self, symbols: Sequence[str]) -> None:
        self.symbols = list(symbols)
        self.numbers = {symbol: number for number, symbol in enumerate(symbols)}

    def __len__(self) -> int:
        return len(self.symbols)

    def number(self, symbol: str) -> int:
        return self.numbers.get(symbol, RARE_STRING if symbol[-1] in "'\"" else RARE_NAME)
