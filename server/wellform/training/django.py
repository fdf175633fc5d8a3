"""The Django corpus (Oda et al., 2015) has fragments of Python 2, and comments with no quoting."""

import ast
import re

from wellform.transitions.grammar import GRAMMAR
from wellform.transitions.substitution import QUOTATION, parse

_OPENINGS = {
    "elif": "if True:\n    pass\n",
    "else": "if True:\n    pass\n",
    "except": "try:\n    pass\n",
    "finally": "try:\n    pass\n",
}
_QUOTED_OR_NAME = re.compile(
    rf"{QUOTATION.pattern} | (?P<name> \b [^\W\d]\w* (?:\.[^\W\d]\w*)* )", re.VERBOSE
)


def whole(fragment: str) -> str:
    """Add what `fragment` needs in order to parse, as TranX does (Yin and Neubig, 2018)."""
    code = fragment.strip()
    first = re.split(r"\W", code, maxsplit=1)[0]
    if code.startswith("@"):
        return f"{code}\ndef function():\n    pass"
    if code.endswith(":"):
        code += "\n    pass"
    code = _OPENINGS.get(first, "") + code
    return f"{code}\nexcept:\n    pass" if first == "try" else code


def aligned(comment: str, code: str) -> str:
    """Put backticks around the names in `comment` that also occur in `code`."""
    names = _names(code)

    def quoted(dotted: str) -> str:
        """Quote the longest known prefix of a dotted name, and then each later known part."""
        if dotted in names:
            return f"`{dotted}`"
        head, dot, last = dotted.rpartition(".")
        return f"{quoted(head)}.{quoted(last)}" if dot else dotted

    return _QUOTED_OR_NAME.sub(
        lambda match: quoted(match[0]) if match["name"] else match[0], comment
    )


def _names(code: str) -> set[str]:
    tree, names = parse(code), set()
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Attribute):
            names.add(ast.unparse(node))
        for field in GRAMMAR[type(node).__name__].fields:
            if field.type == "identifier":
                value = getattr(node, field.name)
                names.update(value if field.starred else [value])
    return names
