"""A server that notes which tokens its model reads and writes. Its argument is the journal."""

import sys
import time
from pathlib import Path

from pydantic import BaseModel

from wellform.core.progress import Progress
from wellform.core.protocols import Request
from wellform.lsp.server import serve
from wellform.models.lm.beam import Hypothesis
from wellform.models.lm.generator import LanguageModel
from wellform.models.lm.loading import load
from wellform.models.lm.prompt import Prompt
from wellform.settings import Settings

_CHARACTERS = 100


class Writing(BaseModel):
    started: float
    """By `time.time`, which two processes agree on."""
    before: str
    """The last characters before the cursor."""
    prompt: list[int]
    cached: int
    tokens: list[int]
    typed: str
    """The start of their text, which token healing took back."""


def command(journal: Path) -> list[str]:
    return [sys.executable, "-P", "-m", __spec__.name, str(journal)]


def take(journal: Path) -> list[Writing]:
    """Read the journal of an idle server, and empty it."""
    journal.touch()
    lines = journal.read_bytes().splitlines()
    journal.unlink()
    return list(map(Writing.model_validate_json, lines))


class _RecordingModel(LanguageModel):
    def decode(self, request: Request, prompt: Prompt, budget: int) -> list[Hypothesis]:
        started, cached = time.time(), len(prompt.tokens) - self._cache.unread(prompt.tokens)
        found = super().decode(request, prompt, budget)
        for best in found[:1]:
            writing = Writing(
                started=started,
                before=request.prefix[-_CHARACTERS:],
                prompt=prompt.tokens,
                cached=cached,
                tokens=list(best.tokens),
                typed=self.vocabulary.decode(prompt.taken_back),
            )
            with Path(sys.argv[1]).open("a", encoding="utf-8") as journal:
                print(writing.model_dump_json(), file=journal)
        return found


def _load(settings: Settings, progress: Progress) -> LanguageModel:
    model = load(settings, progress)
    return _RecordingModel(model.runtime, model.vocabulary, model.index)


if __name__ == "__main__":
    serve(("flags", {}), _load)
