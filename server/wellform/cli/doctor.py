"""`wellform doctor`. It tries each part for real, and downloads nothing."""

import argparse
import platform
import sys
from collections.abc import Callable
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from wellform import __version__
from wellform.app import describer, engine, load_model
from wellform.checking import codes
from wellform.cli import flags
from wellform.cli.terminal import printable
from wellform.cli.trial import try_endpoint, try_local
from wellform.core.errors import WellformError
from wellform.core.installation import explaining_missing_libraries
from wellform.core.text import Snapshot
from wellform.python.analyzers.bandit.config import BanditConfig
from wellform.settings import Settings
from wellform.settings.layers import for_file

_LIBRARIES = ("bandit", "ruff", "pygls")
_OPTIONAL_LIBRARIES = ("onnxruntime", "transformers", "torch")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_settings(parser, "generator", *flags.MODEL)


def run(arguments: argparse.Namespace) -> int:
    here = Path("doctor.py")
    settings, problems = for_file(here, flags.layer(arguments))
    print(f"Wellform {__version__} on Python {platform.python_version()} ({sys.executable})")
    checks: dict[str, Callable[[], str]] = {
        "libraries": _libraries,
        "settings": lambda: _settings(settings, problems),
        "analyzers": lambda: _analyzers(settings, here),
        "model": lambda: _model(settings),
        "instruct model": lambda: _instruct_model(settings),
        "tree model": lambda: _tree_model(settings),
    }
    status = 0
    for name, check in checks.items():
        try:
            with explaining_missing_libraries():
                print(printable(f"ok       {name}: {check()}"), flush=True)
        except (WellformError, ImportError) as error:
            print(printable(f"PROBLEM  {name}: {error}"), flush=True)
            status = 1
    return status


def _libraries() -> str:
    present = (*_LIBRARIES, *filter(find_spec, _OPTIONAL_LIBRARIES))
    return ", ".join(f"{name} {version(name)}" for name in present)


def _settings(settings: Settings, problems: list[str]) -> str:
    if problems := [*problems, *codes.problems(settings)]:
        raise WellformError("; ".join(problems))
    chosen = settings.model_dump(by_alias=True, exclude_defaults=True)
    return ", ".join(f"{key} = {value!r}" for key, value in chosen.items()) or "the defaults"


def _analyzers(settings: Settings, path: Path) -> str:
    with_ruff = engine(settings.model_copy(update={"ruff_diagnostics": True}))
    gaps = with_ruff.diagnose(Snapshot("print()\n", path)).gaps
    if problems := [*(gap.reason for gap in gaps), *BanditConfig.of(path).warnings]:
        raise WellformError("; ".join(problems))
    return "Bandit and Ruff run, and so does the taint analysis"


def _model(settings: Settings) -> str:
    return _endpoint(settings) if settings.endpoint else _local_model(settings)


def _instruct_model(settings: Settings) -> str:
    from wellform.models.lm.footprint import Footprint, gigabytes
    from wellform.models.lm.loading import prepared_folder

    if not (own := settings.for_instruct_model):
        return "none, so `model` answers everything"
    is_default = settings.instruct_model == "auto"
    if not own.endpoint and (is_default or prepared_folder(own)):
        needs = Footprint.of(own)
        if shortage := needs.shortage:
            return f"{own.model} is not used, as {shortage}"
        if is_default and not needs.is_prepared:
            size = f" ({gigabytes(needs.download)} to download)" if needs.download else ""
            return f"`model` answers until `wellform setup` prepares {own.model}{size}"
    return _model(own)


def _endpoint(settings: Settings) -> str:
    return try_endpoint(load_model(settings, _quietly), settings)


def _local_model(settings: Settings) -> str:
    from wellform.models.lm.loading import prepared_folder

    if (folder := prepared_folder(settings)) is None:
        raise WellformError(
            f"{settings.model} is not prepared, or is damaged; run `wellform setup`"
        )
    try_local(model := load_model(settings, _quietly), settings)
    return f"{settings.model} loads and writes ({model.description}), from {folder}"


def _quietly(step: str, share: float | None) -> None:
    pass


def _tree_model(settings: Settings) -> str:
    if not settings.uses_tree_model:
        return f"not used, as {'`endpoint` is set' if settings.endpoint else '`generator` is `lm`'}"
    from wellform.models.tree import storage

    folder = storage.chosen_folder(settings)
    if encoder := storage.missing_encoder(folder):
        raise WellformError(f"{encoder} is not downloaded; run `wellform setup`")
    alone = settings.model_copy(update={"generator": "tree"})
    describer(alone, _quietly)("get the length of `rows`")
    return f"loads and writes, from {folder}"
