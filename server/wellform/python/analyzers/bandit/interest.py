"""The calls and strings that one of Bandit's checks could flag. The others need no visit."""

import ast
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from bandit.core import extension_loader
from bandit.plugins.general_hardcoded_password import RE_CANDIDATES

_WORD = re.compile(r"\w+")
_FOUND_INSIDE_NAMES = re.compile("chmod|extractall|system|popen|Popen|check_|RawSQL|hashlib")
"""Some checks look for a part of a call's name, and not for the whole of it."""
_READ_AS_A_WHOLE = frozenset({ast.Assign, ast.Attribute, ast.BinOp, ast.Compare, ast.JoinedStr})
"""A string in one of these is judged by what stands beside it, as a password or as a query."""


class Interest:
    """Each check compares names with constants in its own module, or in its settings."""

    def __init__(self, checks: Mapping[str, Sequence[Any]]) -> None:
        modules = (each.run.__module__ for group in checks.values() for each in group)
        self._wants_all = not all(each.startswith("bandit.") for each in modules)
        blacklisted = extension_loader.MANAGER.blacklist.get("Call", ())
        texts = [name for each in blacklisted for name in each["qualnames"]]
        for check in checks.get("Call", ()):
            texts += [repr(check.settings), *_constants(vars(sys.modules[check.run.__module__]))]
        self._words = frozenset(_WORD.findall(" ".join(texts)))
        settings = (each for check in checks.get("Str", ()) for each in check.settings)
        folders = (each.get("tmp_dirs") for each in settings if isinstance(each, dict))
        self._starts = ("0.0.0.0", "/", *(str(f)[:1] for each in folders for f in each or ()))

    def may_fail(self, node: Any, parent: ast.AST, aliases: Mapping[str, str]) -> bool:
        if type(node) is ast.Constant:
            is_text = type(node.value) in (str, bytes) and type(parent) is not ast.Expr
            return is_text and (self._wants_all or self._in_string(node.value, parent))
        if self._wants_all:
            return True
        if type(node) is ast.Call:
            return self._in_call(node, aliases)
        return type(node) is not ast.FunctionDef or bool(node.args.defaults)

    def _in_string(self, text: object, parent: ast.AST) -> bool:
        return isinstance(text, str) and bool(
            type(parent) in _READ_AS_A_WHOLE
            or text.startswith(self._starts)
            or (type(parent) in (ast.Dict, ast.Subscript) and _names_a_password(text))
        )

    def _in_call(self, call: ast.Call, aliases: Mapping[str, str]) -> bool:
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        name = aliases.get(name, name).rpartition(".")[2] if type(call.func) is ast.Name else name
        if name in self._words or _FOUND_INSIDE_NAMES.search(name):
            return True
        keywords = (each.arg for each in call.keywords if each.arg)
        return any(each in self._words or _names_a_password(each) for each in keywords)


_names_a_password = lru_cache(maxsize=4096)(RE_CANDIDATES.search)


def _constants(namespace: Mapping[str, object]) -> Iterator[str]:
    """The strings of a module that could be names, so not its messages and docstrings."""
    agenda = [value for name, value in namespace.items() if not name.startswith("__")]
    while agenda:
        match agenda.pop():
            case str(text) if " " not in text:
                yield text
            case FunctionType(__code__=code):
                agenda.append(code)
            case CodeType(co_consts=constants):
                agenda += constants
            case tuple(items) | frozenset(items) | list(items) | set(items):
                agenda += items
            case dict(table):
                agenda += (*table, *table.values())
