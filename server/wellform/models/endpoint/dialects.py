"""Builds the requests for the completions API and for the chat API."""

import re
from dataclasses import dataclass
from itertools import count

from wellform.core.candidates import Candidate
from wellform.core.protocols import Request
from wellform.models.endpoint.draft import StreamedDraft
from wellform.models.endpoint.wire import ReplyChoice

_RIVALS = 5
"""The most that OpenAI gives. vLLM and Ollama give 20."""
_LAST_WORD = re.compile(r" ?[^\W\d_]*\Z")
_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>\n*|\Z)", re.DOTALL)
_FENCED = re.compile(r"^(```+)[\w+-]*[ \t]*\n(?P<code>.*?)(?:^\1|\Z)", re.MULTILINE | re.DOTALL)
_QUOTED = re.compile(r"\s*`(?P<code>[^`]+)`\s*")


@dataclass(frozen=True)
class _Completions:
    request: Request
    taken_back: str
    path = "completions"

    def body(self) -> dict[str, object]:
        request = self.request
        prompt = request.prefix.removesuffix(self.taken_back)
        body: dict[str, object] = {"prompt": prompt, "max_tokens": request.max_tokens}
        if request.suffix.strip():
            body["suffix"] = request.suffix
        body["logprobs"] = _RIVALS
        return body

    def reading(self) -> StreamedDraft:
        return StreamedDraft(self.request, self.taken_back)


@dataclass(frozen=True)
class _Chat:
    request: Request
    mark: str
    path = "chat/completions"

    def body(self) -> dict[str, object]:
        code = self.request.prefix + self.mark + self.request.suffix
        fence = "`" * max([2, *map(len, re.findall("`+", code))]) + "`"
        task = (
            f"You complete code. Write what belongs at {self.mark} in the user's file, starting "
            "with the line that it is on. Reply with that code alone, and explain nothing."
        )
        messages = [
            {"role": "system", "content": task},
            {"role": "user", "content": f"{fence}\n{code}\n{fence}"},
        ]
        return {
            "messages": messages,
            "max_tokens": 2 * self.request.max_tokens,  # the reply may say some of the code again
            "chat_template_kwargs": {"enable_thinking": False},  # for llama.cpp and vLLM
        }

    def reading(self) -> "_Message":
        return _Message(self.request, self.mark)


@dataclass
class _Message:
    """A chat reply, read to its end to tell prose from code. Cleaning finds the new code."""

    request: Request
    mark: str
    reply: str = ""
    has_ended: bool = False
    is_whole: bool = False
    detour = None

    def extend(self, choice: ReplyChoice) -> None:
        self.reply += choice.written
        if choice.finish_reason:
            self.has_ended, self.is_whole = True, choice.is_whole

    def candidate(self) -> Candidate:
        reply = self.reply if self.is_whole else self.reply.rpartition("\n")[0]
        answer = _THOUGHTS.sub("", reply).replace(self.mark, "")
        block = _FENCED.search(answer) or _QUOTED.fullmatch(answer)
        code = block["code"] if block else answer
        if not self.request.lead:
            return Candidate(code, restates=True)
        typed = self.request.prefix.rpartition("\n")[2].lstrip()
        echo = re.search(rf"^[ \t]*{re.escape(typed)}", code, re.MULTILINE)
        return Candidate(self.request.lead + code[echo.end() if echo else 0 :])


Dialect = _Completions | _Chat
Reading = StreamedDraft | _Message
"""Collects one choice of a reply as it streams in."""


def completions(request: Request) -> list[Dialect]:
    """Return the requests to try in order: with token healing, then without.

    A model that is given `os.pa` never gets to `path`, which is one token to it. So it is first
    given `os.`, in the hope that it picks the word that the user has begun.
    """
    word = _LAST_WORD.findall(request.prefix[-80:])[0]
    space = " " if word == " " else ""
    return [_Completions(request, taken_back) for taken_back in dict.fromkeys([word, space])]


def chat(request: Request) -> list[Dialect]:
    code = request.prefix + request.suffix
    return [_Chat(request, next(m for n in count() if (m := f"<CURSOR{n or ''}>") not in code))]
