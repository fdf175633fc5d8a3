"""Models that say what a test tells them to. Run as a program, it is a server with such a model."""

import json
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers

from wellform.core.candidates import Candidate
from wellform.models.lm.generator import LanguageModel
from wellform.models.lm.runtime import Runtime
from wellform.models.lm.vocabulary import Vocabulary


def byte_tokenizer(*markers):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({piece: at for at, piece in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(r"[\s\S]"), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|endoftext|>", *markers])
    return tokenizer


class FakeRuntime(Runtime):
    """Keeps tokens where a network keeps its cache. `predict` turns a row of them into logits."""

    description = "fake"
    context_length = 10**6

    def __init__(self, predict):
        self.predict = predict
        self.rows = [[]]
        self.tokens_read = self.passes = 0

    def extend(self, rows):
        self.rows = [self.rows[row.parent][: row.start] + list(row.tokens) for row in rows]
        self.tokens_read += sum(len(row.tokens) for row in rows)
        self.passes += 1
        ends = [
            range(len(t) - r.last + 1, len(t) + 1) for r, t in zip(rows, self.rows, strict=True)
        ]
        return [
            np.array([self.predict(text[:end]) for end in own], "f4")
            for text, own in zip(self.rows, ends, strict=True)
        ]

    def save(self, length):
        return [np.array(self.rows[0][:length])]

    def restore(self, layers):
        self.rows = [layers[0].tolist()]


@dataclass
class Script:
    says: list[str] = field(default_factory=list)
    """Likeliest first."""
    repairs: list[str] = field(default_factory=list)
    """What it says instead when its prompt asks for a repair."""
    raw: bool = False
    """Hands over the texts as they are, like a model that no constraint steers."""
    seconds_a_token: float = 0
    seconds_to_load: float = 0
    seconds_to_prefill: float = 0
    journal: str | None = None
    """A file that gets a line for each request that is carried out to its end."""
    prompt: str | None = None
    """A file that holds the prompt of the last request."""
    description: str = "scripted"

    def __post_init__(self):
        time.sleep(self.seconds_to_load)
        self.requests = []
        self._vocabulary = Vocabulary(byte_tokenizer())

    def generate(self, request):
        self.requests.append(request)
        if self.prompt:
            Path(self.prompt).write_text(request.prefix)
        texts = self.repairs if " Fixed Code:" in request.prefix else self.says
        if self.raw:
            return [Candidate(text, index) for index, text in enumerate(texts)][: request.count]
        candidates = self._decode(request, texts)
        self._record("wrote after", request)
        return candidates

    def unread(self, request):
        return 0

    def prefill(self, request):
        request.stop.wait(self.seconds_to_prefill)
        self._record("read up to", request)

    def _record(self, deed, request):
        if self.journal:
            with Path(self.journal).open("a") as journal:
                print(deed, repr(request.prefix.rpartition("\n")[2]), file=journal)

    def _decode(self, request, texts):
        vocabulary, context = self._vocabulary, request.prefix.removesuffix(request.lead)
        paths = [[*vocabulary.encode(context + text), vocabulary.separator] for text in texts]

        def predict(row):
            time.sleep(self.seconds_a_token * (len(row) >= len(context)))
            logits = np.full(vocabulary.size, -np.inf)
            for rank, path in reversed(list(enumerate(paths))):
                if len(row) < len(path) and path[: len(row)] == row:
                    logits[path[len(row)]] = -rank
            return logits

        model = LanguageModel(FakeRuntime(predict), vocabulary)
        # A token here is a byte, a quarter of a real one.
        budget = request.max_tokens * 4
        return model.generate(replace(request, suffix="", context_tokens=10**6, max_tokens=budget))


def load(settings, progress):
    print("A stray print must not reach the client.")
    return Script(**json.loads(settings.model))


if __name__ == "__main__":
    from wellform.lsp.server import serve

    serve(("flags", {}), load)
