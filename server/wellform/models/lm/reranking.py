"""Without fill-in-the-middle, ranks hypotheses by how well each leads into the code below.

Reading that code once for each would cost more than writing them. So they race: all read a few more
of its tokens in each pass, and one that falls far behind drops out.
"""

import re
from dataclasses import dataclass, replace

from wellform.core.protocols import Request
from wellform.core.text import indent_of
from wellform.models.lm.beam import MAX_REGRET, Hypothesis
from wellform.models.lm.branches import Branches
from wellform.models.lm.cache import shared_length
from wellform.models.lm.prompt import Prompt
from wellform.models.lm.runtime import log_softmax

_SUFFIX_START = re.compile(r".*(?:\n\s*\S.*){1,2}")
"""The rest of the cursor's line, and the next two that are not blank."""
_SUFFIX_CHARACTERS = 160
_GAP = re.compile(r"(?:[ \t]*\n){2,}(?P<indent>[ \t]*)")
_TOKENS_A_PASS = 6


@dataclass
class _Runner:
    hypothesis: Hypothesis
    tokens: list[int]
    """Its text and the code below."""
    likelihoods: list[float]
    """Of the tokens that have been read."""
    regret: float


def code_below(request: Request) -> str:
    """It is empty if that is another definition, which says nothing about this one.

    Scoring that would favour whichever text ends the block.
    """
    if gap := _GAP.match(request.suffix):
        own = indent_of(request.prefix.rpartition("\n")[2])
        if gap[0].count("\n") > 2 or len(gap["indent"]) < len(own):
            return ""
    following = _SUFFIX_START.match(request.suffix)
    return following[0][:_SUFFIX_CHARACTERS] if following and not request.lead else ""


def reranked(
    found: list[Hypothesis], below: str, prompt: Prompt, branches: Branches
) -> list[Hypothesis]:
    """Best first. The regret of each becomes how far it is behind the best."""
    runners = racing = [_runner(each, below, prompt) for each in found]
    # The texts end alike, so equally far from their ends they are at the same place in the code.
    for left in reversed(range(0, len(prompt.vocabulary.encode(below)), _TOKENS_A_PASS)):
        ends = [max(len(each.tokens) - left, 1) for each in racing]
        if len(racing) < 2 or not branches.has_room(max(ends) + _TOKENS_A_PASS):
            break
        _read(racing, ends, branches)
        best = max(sum(each.likelihoods) for each in racing)
        for each in racing:
            each.regret = best - sum(each.likelihoods)
        racing = [each for each in racing if each.regret <= MAX_REGRET]
    ordered = sorted(runners, key=lambda each: each.regret)
    return [replace(each.hypothesis, regret=each.regret) for each in ordered]


def _runner(hypothesis: Hypothesis, below: str, prompt: Prompt) -> _Runner:
    spaced = (hypothesis.text + below).replace("\t", "    ")  # as the prompt is
    tokens = prompt.vocabulary.encode(prompt.vocabulary.decode(prompt.taken_back) + spaced)
    known = hypothesis.likelihoods[: shared_length(hypothesis.tokens, tokens)]
    return _Runner(hypothesis, tokens, list(known), hypothesis.regret)


def _read(runners: list[_Runner], ends: list[int], branches: Branches) -> None:
    texts = []
    for each, end in zip(runners, ends, strict=True):
        del each.likelihoods[end - 1 :]
        known = len(each.likelihoods)
        texts.append((each.tokens[:known], each.tokens[known : end - 1]))
    for each, logits in zip(runners, branches.read(texts), strict=True):
        new = each.tokens[len(each.likelihoods) :][: len(logits)]
        each.likelihoods += log_softmax(logits)[range(len(new)), new].tolist()
