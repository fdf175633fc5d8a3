"""Fits the weights in `mixing.py` and `showing.py` on the tuning projects. Run it as `make fit`.

The second fit uses the weights that are in `mixing.py`, so copy the first's there and run it again.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wellform.app import engine
from wellform.core.candidates import Part
from wellform.core.text import Snapshot
from wellform.engine import showing
from wellform.engine.writer import context_size
from wellform.evaluation import passages, releases
from wellform.evaluation.passages import Passage
from wellform.evaluation.typist import is_right
from wellform.models.lm import mixing
from wellform.models.lm.generator import LanguageModel
from wellform.models.lm.loading import load
from wellform.models.lm.prompt import Prompt
from wellform.models.lm.runtime import log_softmax
from wellform.settings import Settings

_Floats = NDArray[np.float64]
_PASSAGES = 48
_LIKELIEST = 300
_RIDGE = 0.3


class LabelledChoice(NamedTuple):
    """A row of features for each option, and which was the right one."""

    options: _Floats
    right: int


class Key(NamedTuple):
    """What the model would offer before one key of a passage."""

    before: str
    in_string: bool
    parts: Sequence[Part]
    left: str


def fitted(choices: Sequence[LabelledChoice], start: _Floats) -> _Floats:
    """The likeliest weights of a softmax over options, by damped Newton steps, with a ridge."""
    weights = start.copy()
    for _ in range(30):
        gradient, hessian = _RIDGE * (weights - start), _RIDGE * np.eye(len(start))
        for options, right in choices:
            chances = np.exp(log_softmax((options @ weights).astype(np.float32)))
            centred = options - chances @ options
            gradient -= centred[right]
            hessian += centred.T @ (centred * chances[:, None])
        step = np.linalg.solve(hessian, gradient)
        weights -= step / max(1, np.abs(step).max())
    return weights


def loss(choices: Sequence[LabelledChoice], weights: _Floats) -> float:
    scores = (log_softmax((each.options @ weights).astype(np.float32)) for each in choices)
    return -float(np.mean([row[each.right] for row, each in zip(scores, choices, strict=True)]))


def token_choices(
    model: LanguageModel, settings: Settings, passage: Passage
) -> Iterator[LabelledChoice]:
    """The model's score and the index's evidence for the tokens that could come at each place."""
    wired, vocabulary = engine(settings, lambda: model), model.vocabulary
    site = wired.language.cursor_site(passage.snapshot, passage.start)
    size = context_size(settings)
    context = site.imported_signatures(size) + site.context(size)
    prompt = Prompt.of(vocabulary, context, "", settings.context_tokens)
    lead = vocabulary.decode(prompt.taken_back)
    truth = vocabulary.encode(lead + passage.text)
    logits = model.runtime.forward(prompt.tokens + truth, 0, len(truth) + 1)
    for at, token in enumerate(truth):
        typed = vocabulary.decode(truth[:at])[len(lead) :]
        sources = wired.language.cursor_site(*_after(passage, typed)).sources
        assert sources and model.index
        scores, search = log_softmax(logits[at]), model.index.search(sources)
        table = np.zeros((len(scores), 1 + mixing.WEIGHTS.size))
        table[:, 0], width = scores, mixing.WEIGHTS.shape[1]
        considered = [np.array([token]), np.argpartition(-scores, _LIKELIEST)[:_LIKELIEST]]
        for row, (tokens, features) in enumerate(
            mixing.evidence(scores, search, prompt.before + truth[:at])
        ):
            table[tokens, 1 + row * width : 1 + (row + 1) * width] = features
            considered.append(tokens)
        options = np.unique(np.concatenate(considered))
        yield LabelledChoice(table[options], int(options.searchsorted(token)))


def offers(model: LanguageModel, settings: Settings, passage: Passage) -> Iterator[Key]:
    """Ask at every key, without the checks and without writing past the sure parts."""
    wired, typed = engine(settings, lambda: model), ""
    wired.prefill(passage.snapshot, passage.start, Event())
    for key in passages.keys(passage.text):
        site = wired.language.cursor_site(*_after(passage, typed), context_size(settings))
        seen: set[Part] = set()
        if not site.under_note and (site.in_short_string or not site.in_prose):
            found = wired.stages(site, Event()).writer.continuations(
                1, insist=False, confidence=settings.confidence, is_worth_showing=_noting(seen)
            )
            seen.update(part for each in found for part in each.parts)
        likely = (each for each in seen if each.probability >= settings.confidence)
        parts = sorted(likely, key=lambda each: len(each.text))
        yield Key(typed[-1:], site.in_prose, parts, passage.text[len(typed) :])
        typed += key


def simulated(keys: Sequence[Key], choose: Callable[[Key], str]) -> str:
    """The results of a typist who takes each right suggestion."""
    at, shown, taken, ghost = 0, 0, list[int](), ""
    while at < len(keys):
        key = keys[at]
        if not ghost.strip() and (ghost := choose(key)):
            shown += 1
        if is_right(ghost, key.left):
            taken.append(len(passages.keys(ghost)))
            at, ghost = at + taken[-1], ""
        else:
            pressed = passages.keys(key.left)[0]
            ghost = ghost.removeprefix(pressed) if ghost.startswith(pressed) else ""
            at += 1
    saved, right = (sum(taken) - len(taken)) / len(keys), len(taken) / max(shown, 1)
    return f"{saved:.1%} of keys saved, {right:.1%} right, {np.mean(taken):.1f} keys long"


def report_mixing(choices: Sequence[LabelledChoice]) -> None:
    alone = np.r_[1.0, np.zeros(mixing.WEIGHTS.size)]
    weights, width = fitted(choices, alone), mixing.WEIGHTS.shape[1]
    print(f"Loss on {len(choices)} tokens: {loss(choices, alone):.3f} for the model alone,")
    for name, count in (("scaled", 1), ("with the file", 1 + width), ("with all", len(alone))):
        fewer = [LabelledChoice(each.options[:, :count], each.right) for each in choices]
        print(f"  {loss(fewer, fitted(fewer, alone[:count])):.3f} {name}")
    print(f"MODEL_WEIGHT = {weights[0]:.2f}")
    print(f"WEIGHTS = {weights[1:].reshape(-1, width).round(2).tolist()}")


def report_showing(keys: Sequence[Key], confidence: float) -> None:
    def row(key: Key, part: Part) -> _Floats:
        return np.array([*showing.features(part, key.before, in_string=key.in_string).values()])

    def shown(weights: _Floats, bar: float, key: Key) -> str:
        sure = [part for part in _long(key) if row(key, part) @ weights >= bar]
        return showing.preferred(sure)[0].text if sure else ""

    rows = [(row(key, part), is_right(part.text, key.left)) for key in keys for part in _long(key)]
    choices = [
        LabelledChoice(np.stack([0 * each, each]), 1 if right else 0) for each, right in rows
    ]
    weights = fitted(choices, np.zeros(len(showing.WEIGHTS)))
    print(f"WEIGHTS = {dict(zip(showing.WEIGHTS, weights.round(2).tolist(), strict=True))}")
    plain = np.array([name == "log_odds" for name in showing.WEIGHTS], float)
    for caution in np.arange(0.4, 2, 0.1):
        bar = np.log(confidence / (1 - confidence)) + caution
        print(f"CAUTION = {caution:.1f}: {simulated(keys, partial(shown, weights, bar))}")
        print(f"  by probability alone: {simulated(keys, partial(shown, plain, bar))}")


def _long(key: Key) -> list[Part]:
    return list(filter(showing.is_worth_a_tab, key.parts))


def _noting(seen: set[Part]) -> Callable[[Part], bool]:
    def is_worth_showing(part: Part) -> bool:
        seen.add(part)
        return False

    return is_worth_showing


def _after(passage: Passage, typed: str) -> tuple[Snapshot, int]:
    text, start = passage.snapshot.text, passage.start
    return replace(passage.snapshot, text=text[:start] + typed + text[start:]), start + len(typed)


def indexed(model: LanguageModel, settings: Settings, count: int) -> Iterator[Passage]:
    """Yield each passage once its project is in the index."""
    with TemporaryDirectory(prefix="wellform-") as folder:
        for passage in passages.cut_out(releases.TUNING, Path(folder), count):
            engine(settings, lambda: model).update_index(passage.snapshot, passage.start, Event())
            yield passage


def main() -> None:
    settings = Settings()
    model = load(settings, lambda step, _: print(step, file=sys.stderr))
    each = indexed(model, settings, _PASSAGES)
    report_mixing([choice for p in each for choice in token_choices(model, settings, p)])
    each = indexed(model, settings, _PASSAGES // 2)
    report_showing([key for p in each for key in offers(model, settings, p)], settings.confidence)


if __name__ == "__main__":
    main()
