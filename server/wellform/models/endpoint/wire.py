"""The reply fields that Wellform reads, for completions and chat, whole or streamed."""

from pydantic import BaseModel


class _Token(BaseModel):
    logprob: float | None = None


class _Logprobs(BaseModel):
    token_logprobs: list[float | None] | None = None
    content: list[_Token] | None = None


class _Message(BaseModel):
    content: str | None = None


class Choice(BaseModel):
    index: int = 0
    text: str | None = None
    delta: _Message | None = None
    message: _Message | None = None
    logprobs: _Logprobs | None = None
    finish_reason: str | None = None

    @property
    def written(self) -> str:
        return self.text or (self.delta or self.message or _Message()).content or ""

    @property
    def is_whole(self) -> bool:
        """The model has stopped of its own accord."""
        return self.finish_reason in ("stop", "eos", "eos_token", "stop_sequence")

    @property
    def log_probability(self) -> float:
        """The total for this choice's tokens, or 0 if the server does not send it."""
        given = self.logprobs or _Logprobs()
        each = given.token_logprobs or [token.logprob for token in given.content or ()]
        return sum(filter(None, each))


class _Error(BaseModel):
    message: str


class _Model(BaseModel):
    id: str


class Reply(BaseModel):
    choices: list[Choice] | None = None
    data: list[_Model] | None = None
    """The answer to `/models`."""
    error: _Error | str | None = None
    message: str | None = None

    @property
    def error_text(self) -> str | None:
        return self.error.message if isinstance(self.error, _Error) else self.error or self.message
