"""The tree model's beam beside the language model's one line, and a server that holds both."""

import asyncio
import statistics
import time
from collections.abc import Iterator
from threading import Event

from wellform.app import lazy_engine
from wellform.core.progress import Progress
from wellform.evaluation.bench import Figure
from wellform.evaluation.bench.memory import peak_bytes
from wellform.lsp.client import Client
from wellform.python.scratch import Scratch, scratch_file
from wellform.settings import Settings

_SENTENCES = (
    "sort `rows` by the second column",
    "join the items of `words` with ', '",
    "get the key of the largest value in dictionary `scores`",
    "convert string `text` to a datetime with format '%Y-%m-%d'",
    "remove duplicates from list `names`",
    "flatten the list of lists `groups`",
    "find all numbers in string `line`",
    "make a dictionary from lists `keys` and `values`",
    "check whether file `path` exists",
    "count the occurrences of 'a' in `word`",
)


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    yield _speed(settings, progress)
    both = settings.model_copy(update={"generator": "merged", "instruct_model": "none"})
    peak = asyncio.run(peak_bytes(both, progress, _work))
    detail = f"resident, over {len(_SENTENCES)} comments"
    yield Figure(
        "Peak memory of the server with both models", peak / 1e9, " GB", detail, at_most=1.8
    )


async def _work(client: Client, progress: Progress) -> None:
    for done, sentence in enumerate(_SENTENCES):
        progress("Driving a server", done / len(_SENTENCES))
        text = scratch_file(sentence).text
        await client.complete(client.open(text), len(text))


def _speed(settings: Settings, progress: Progress) -> Figure:
    both = lazy_engine(settings, progress)
    both.generator(), both.translator()
    times: dict[str, list[float]] = {"tree": [], "lm": []}
    for done, sentence in enumerate(_SENTENCES):
        progress("Answering with each model", done / len(_SENTENCES))
        snapshot = scratch_file(sentence)
        site = Scratch().cursor_site(snapshot, len(snapshot.text))
        for name, seconds in times.items():
            writer = both.configured(generator=name).stages(site, Event()).writer
            started = time.perf_counter()
            writer.continuations(1, insist=True)
            seconds.append(time.perf_counter() - started)
    # The first sentence fills the language model's cache with the lines above the comment.
    beam, line = (statistics.median(seconds[1:]) * 1000 for seconds in times.values())
    detail = f"{beam:.0f} ms for a beam of 15, {line:.0f} ms for one greedy line; medians"
    return Figure(
        "The tree model's speed over the language model's", line / beam, "x", detail, at_least=1
    )
