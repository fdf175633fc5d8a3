"""The reply fields that Wellform reads, for completions and chat, whole or streamed."""

from pydantic import BaseModel


class _Token(BaseModel):
    token: str = ""
    logprob: float | None = None
    top_logprobs: list["_Token"] | None = None


class _Logprobs(BaseModel):
    token_logprobs: list[float | None] | None = None
    top_logprobs: list[dict[str, float | None] | None] | None = None
    content: list[_Token] | None = None


class _ReplyMessage(BaseModel):
    content: str | None = None


class ReplyChoice(BaseModel):
    index: int = 0
    text: str | None = None
    delta: _ReplyMessage | None = None
    message: _ReplyMessage | None = None
    logprobs: _Logprobs | None = None
    finish_reason: str | None = None

    @property
    def written(self) -> str:
        return self.text or (self.delta or self.message or _ReplyMessage()).content or ""

    @property
    def is_whole(self) -> bool:
        """The model has stopped of its own accord."""
        return self.finish_reason in ("stop", "eos", "eos_token", "stop_sequence")

    @property
    def log_probability(self) -> float | None:
        """The total for this choice's tokens, if the server sends it."""
        return sum(each) if (each := self.log_probabilities) else None

    @property
    def log_probabilities(self) -> list[float]:
        given = self.logprobs or _Logprobs()
        each = given.token_logprobs or [token.logprob for token in given.content or ()]
        return [score or 0 for score in each]

    @property
    def rivals(self) -> dict[str, float]:
        """The likeliest tokens in this one's place, itself included, with log-probabilities."""
        given = self.logprobs or _Logprobs()
        listed = ({t.token: t.logprob for t in e.top_logprobs or ()} for e in given.content or ())
        tops = given.top_logprobs or list(listed)
        top = (tops[0] or {}) if len(tops) == 1 else {}
        known = {text: score for text, score in top.items() if score is not None}
        return known | {self.written: self.log_probability or 0}


class _Error(BaseModel):
    message: str
    code: int | str | None = None


class _Model(BaseModel):
    id: str


class Reply(BaseModel):
    choices: list[ReplyChoice] | None = None
    data: list[_Model] | None = None
    """The answer to `/models`."""
    error: _Error | str | None = None
    message: str | None = None

    @property
    def error_text(self) -> str | None:
        return self.error.message if isinstance(self.error, _Error) else self.error or self.message

    @property
    def failure(self) -> tuple[str, int] | None:
        """What went wrong after a status of 200, and the status that it stands for, or 0."""
        if not (self.error_text and (self.error or self.choices is None)):
            return None
        code = self.error.code if isinstance(self.error, _Error) else None
        return self.error_text, code if isinstance(code, int) else 0


class OllamaReply(BaseModel):
    response: str | None = None
    message: _ReplyMessage | None = None
    logprobs: list[_Token] | None = None
    done_reason: str | None = None
    models: list[object] | None = None
    """The answer to `/ps`."""
    capabilities: list[str] | None = None
    """The answer to `/show`."""
    error: str | None = None

    @property
    def failure(self) -> tuple[str, int] | None:
        return (self.error, 0) if self.error else None

    @property
    def choice(self) -> ReplyChoice:
        return ReplyChoice(
            text=self.response,
            message=self.message,
            logprobs=_Logprobs(content=self.logprobs),
            finish_reason=self.done_reason,
        )
