"""The calls and strings that one of Bandit's checks could flag. The others need no visit."""

import ast
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from types import CodeType, FunctionType
from typing import Any

from bandit.core import extension_loader
from bandit.plugins.general_hardcoded_password import RE_CANDIDATES

_WORD = re.compile(r"\w+")
_FOUND_INSIDE_NAMES = re.compile("chmod|extractall|system|popen|Popen|check_|RawSQL|hashlib")
"""Some checks look for a part of a call's name, and not for the whole of it."""


class Interest:
    """Each check compares names with constants in its own module, or in its settings."""

    def __init__(self, checks: Mapping[str, Sequence[Any]]) -> None:
        calls = checks.get("Call", ())
        self._wants_all = any(not each.run.__module__.startswith("bandit.") for each in calls)
        blacklisted = extension_loader.MANAGER.blacklist.get("Call", ())
        texts = [name for each in blacklisted for name in each["qualnames"]]
        for check in calls:
            texts += [repr(check.settings), *_constants(vars(sys.modules[check.run.__module__]))]
        self._words = frozenset(_WORD.findall(" ".join(texts)))

    def in_call(self, call: ast.Call, aliases: Mapping[str, str]) -> bool:
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        name = aliases.get(name, name).rpartition(".")[2] if type(call.func) is ast.Name else name
        if self._wants_all or name in self._words or _FOUND_INSIDE_NAMES.search(name):
            return True
        keywords = (each.arg for each in call.keywords if each.arg)
        return any(each in self._words or RE_CANDIDATES.search(each) for each in keywords)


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
