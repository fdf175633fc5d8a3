"""How close the code for each of a corpus's sentences comes to the corpus's own."""

import ast
from collections.abc import Callable, Sequence
from threading import Event
from typing import NamedTuple

from wellform.app import describer
from wellform.core.comment_requests import Intent, Translator
from wellform.core.errors import SourceError, WellformError
from wellform.core.progress import Progress
from wellform.evaluation.bleu import bleu, is_exact
from wellform.python.syntax.grammar import parse, parses, syntax_error
from wellform.python.syntax.indentation import moved
from wellform.settings import Settings
from wellform.training.corpus import Pair

HEADER = ("BLEU", "Exact match", "Valid", "Empty")

Answerer = Callable[[str], str]
Renderer = Callable[[ast.Module], str]


class Scores(NamedTuple):
    bleu: float
    exact: float
    valid: float
    empty: float

    @property
    def cells(self) -> tuple[str, ...]:
        return f"{self.bleu:.1f}", *(f"{x:.1f}%" for x in (self.exact, self.valid, self.empty))


def scores(
    answer: Answerer, pairs: Sequence[Pair], render: Renderer | None, progress: Progress
) -> Scores:
    """`render` writes both sides anew, so that spare brackets and kinds of quotes do not count."""
    references, answers = [pair.snippet for pair in pairs], []
    for done, pair in enumerate(pairs):
        answers.append(answer(pair.intent))
        progress("Writing code", done / len(pairs))
    valid, empty = sum(map(_compiles, answers)), answers.count("")
    if render:
        references = [_rendered(code, render) for code in references]
        answers = [_rendered(code, render) for code in answers]
    exact = sum(map(is_exact, references, answers))
    return Scores(bleu(references, answers), *(100 * n / len(pairs) for n in (exact, valid, empty)))


def through_generate(settings: Settings, progress: Progress) -> Answerer:
    """Answer with the first candidate of `wellform generate`: cleaned, ranked and repaired."""
    generate = describer(settings, progress)

    def answer(sentence: str) -> str:
        try:
            return next((suggestion.candidate.text for suggestion in generate(sentence)), "")
        except SourceError:
            return ""

    return answer


def model_only(translator: Translator, blocks: tuple[str, ...] = ()) -> Answerer:
    """Answer with the model's own first choice, as papers measure it."""

    def answer(sentence: str) -> str:
        return next((c.text for c in translator.translate(Intent(sentence, blocks), Event())), "")

    return answer


def with_astor() -> Renderer:
    """The paper's renderer. It mangles newer syntax, so the product never uses it."""
    try:
        from astor import to_source
    except ImportError:
        raise WellformError("the paper's profile needs astor: install wellform[eval]") from None
    return lambda tree: str(to_source(tree, pretty_source="".join))


def _rendered(code: str, render: Renderer) -> str:
    try:
        return render(parse(code)).strip() if parses(code) else code
    except (AttributeError, TypeError, ValueError):  # astor, on a node that it does not know
        return code


def _compiles(code: str) -> bool:
    """Whether `code` compiles alone, or nested where `return` and `break` are allowed."""
    nested = f"def _():\n while _:\n{moved(code, '  ')}"
    return bool(code) and parses(code) and not (syntax_error(code) and syntax_error(nested))
