"""Wires settings into an engine, and loads the model when it is first needed."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from threading import Event

from wellform.core.candidates import Suggestion
from wellform.core.comment_requests import Translator
from wellform.core.errors import ModelError
from wellform.core.history import History
from wellform.core.installation import explaining_missing_libraries
from wellform.core.progress import Progress
from wellform.core.protocols import Generator
from wellform.engine.next_edits import NextEdits
from wellform.engine.pipeline import Engine, RankingEngine
from wellform.python.checker import PythonChecker
from wellform.python.language import Python
from wellform.python.scratch import Scratch, ScratchChecker, scratch_file
from wellform.python.semantics.project import Project
from wellform.settings import MODEL_KEYS, Settings

Loader = Callable[[Settings, Progress], Generator]


@explaining_missing_libraries()
def load_model(settings: Settings, progress: Progress) -> Generator:
    if settings.has_bad_endpoint:
        raise ModelError("`endpoint` is not a URL such as http://localhost:11434")
    # Imported here, so that work without a model never pays for numpy or a runtime.
    if settings.endpoint:
        from wellform.models.endpoint.generator import RemoteModel

        return RemoteModel(settings)
    from wellform.models.lm.loading import load

    return load(settings, progress)


@explaining_missing_libraries()
def load_instruct_model(settings: Settings, progress: Progress) -> Generator | None:
    """None if `model` is to answer. Only a model that the user has named is downloaded."""
    if not (own := settings.for_instruct_model):
        return None
    if not own.endpoint:
        from wellform.models.lm.footprint import Footprint

        needs = Footprint.of(own)
        is_missing = settings.instruct_model == "auto" and not needs.is_prepared
        if lack := "`wellform setup` has not prepared it" if is_missing else needs.shortage:
            progress(f"Going on without {own.model}, as {lack}", None)
            return None
    return load_model(own, progress)


@explaining_missing_libraries()
def load_translator(settings: Settings, progress: Progress) -> Translator:
    from wellform.models.tree.loading import load

    return load(settings, progress)


def model_choice(settings: Settings) -> dict[str, object]:
    given = settings.model_dump(by_alias=True)
    return {key: given[key] for key in MODEL_KEYS} | {"is bad": settings.has_bad_endpoint}


def _no_model() -> Generator:
    raise ModelError("this work was not given a model")


def engine(
    settings: Settings,
    generator: Callable[[], Generator] = _no_model,
    translator: Callable[[], Translator | None] = lambda: None,
    project: Project | None = None,
) -> Engine:
    project = (project or Project()).excluding(settings.excludes)
    for_prompts = project.excluding(lambda _: True) if settings.may_lack_exclusions else project
    checker = PythonChecker(project, settings)
    return Engine(Python(for_prompts), checker, generator, settings, translator)


def next_edits(settings: Settings, project: Project, history: History) -> NextEdits:
    # Imported here, so that `check` never pays for it.
    from wellform.python.next_edits import PythonLearner

    project = project.excluding(settings.excludes)
    return NextEdits(PythonLearner(project), PythonChecker(project, settings), history)


def lazy_engine(settings: Settings, progress: Progress) -> Engine:
    """Loads each model if and when the work calls for it."""
    generator = cache(lambda: load_model(settings, progress))
    wired = engine(settings, generator, cache(lambda: load_translator(settings, progress)))
    return replace(wired, instruct_model=cache(lambda: load_instruct_model(settings, progress)))


def ranking_engine(settings: Settings, progress: Progress, language: str) -> RankingEngine:
    """An engine for `python` or `java`, which loads the model only for a repair."""
    python = lazy_engine(settings, progress)
    if language == "python":
        return python
    from wellform.java.language import Java

    java = Java(settings.javac, settings.spotbugs)
    if "repair_methods" not in settings.model_fields_set:  # Java has neither rules nor examples
        settings = settings.model_copy(update={"repair_methods": ["p2", "rewind"]})
    return RankingEngine(
        java, java, python.generator, settings, instruct_model=python.instruct_model
    )


def describer(settings: Settings, progress: Progress) -> Callable[[str], list[Suggestion]]:
    """Return a function that suggests code for a sentence that comes without a file."""
    checker = ScratchChecker(Project(), settings)
    scratch = replace(lazy_engine(settings, progress), language=Scratch(), checker=checker)

    def describe(sentence: str) -> list[Suggestion]:
        snapshot = scratch_file(sentence)
        return scratch.complete(snapshot, len(snapshot.text), Event())

    return describe
