"""How a request is put to a model that continues text, and to one that chats."""

import re
from dataclasses import dataclass
from itertools import count
from typing import Protocol

from wellform.core.protocols import Request

_FENCED = re.compile(r"^(```+)[\w+-]*[ \t]*\n(.*?)(?:^\1|\Z)", re.MULTILINE | re.DOTALL)
_ECHOED_LINES = 8


class Dialect(Protocol):
    @property
    def path(self) -> str: ...

    def body(self) -> dict[str, object]: ...

    def continuation(self, reply: str, *, whole: bool) -> str:
        """What `reply` puts at the cursor. As the reply grows, so does this."""


@dataclass(frozen=True)
class Completions:
    request: Request
    path = "completions"

    def body(self) -> dict[str, object]:
        request = self.request
        # To a tokenizer, a last space is the start of the next word, so the model writes it again.
        body = {"prompt": request.prefix.removesuffix(" "), "max_tokens": request.max_tokens}
        if request.suffix.strip():
            body["suffix"] = request.suffix
        if request.confidence:
            body["logprobs"] = 1
        return body

    def continuation(self, reply: str, *, whole: bool) -> str:
        return reply.removeprefix(" ") if self.request.prefix.endswith(" ") else reply


@dataclass(frozen=True)
class Chat:
    request: Request
    path = "chat/completions"

    def body(self) -> dict[str, object]:
        before, after = self.request.prefix, self.request.suffix
        # Neither the mark nor the fence may occur in the user's code.
        mark = next(m for n in count() if (m := f"<CURSOR{n or ''}>") not in before + after)
        fence = "`" * max([2, *map(len, re.findall("`+", before + after))]) + "`"
        task = (
            f"You complete code. Write what belongs at {mark} in the user's file, starting with "
            "the line that it is on. Reply with that code alone, and explain nothing."
        )
        messages = [
            {"role": "system", "content": task},
            {"role": "user", "content": f"{fence}\n{before}{mark}{after}\n{fence}"},
        ]
        # The reply may well say some of the code again.
        return {"messages": messages, "max_tokens": 2 * self.request.max_tokens}

    def continuation(self, reply: str, *, whole: bool) -> str:
        """Only the whole reply shows where its prose ends and what it repeats."""
        if not whole:
            return ""
        fenced = _FENCED.search(reply)
        return _after_echo(self.request.prefix, fenced[2] if fenced else reply)


def _after_echo(before: str, code: str) -> str:
    """`code` from where it has said the last lines of `before` again, if it does."""
    lines = [line.strip() for line in before.split("\n") if line.strip()][-_ECHOED_LINES:]
    gap = before[len(before.rstrip()) :]
    for first in range(len(lines)):
        pattern = r"^[ \t]*" + r"\s*\n\s*".join(map(re.escape, lines[first:]))
        if echo := re.search(pattern + r"(?=\s)" * bool(gap), code, re.MULTILINE):
            rest = code[echo.end() :]
            return rest.lstrip() if gap.endswith((" ", "\t")) else rest.removeprefix(gap)
    # On a line that is indented already, the reply's own indentation would count twice.
    return code.lstrip() if "\n" in gap and not gap.endswith("\n") else code
