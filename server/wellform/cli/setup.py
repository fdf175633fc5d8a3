"""`wellform setup`."""

import argparse

from wellform.app import load_model, load_translator
from wellform.cli import flags
from wellform.cli.terminal import complain, printable, progress_bar
from wellform.cli.trial import try_endpoint
from wellform.core.protocols import Remote
from wellform.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_settings(parser, "generator", *flags.MODEL)


def run(arguments: argparse.Namespace) -> int:
    settings = flags.settings_for(None, arguments)
    _set_up(settings, with_tree_model=settings.uses_tree_model)
    if instruct := settings.for_instruct_model:
        from wellform.models.lm.footprint import Footprint

        if not instruct.endpoint and (shortage := Footprint.of(instruct).shortage):
            complain(f"{instruct.model} is left out, as {shortage}")
        else:
            _set_up(instruct, with_tree_model=False)
    return 0


def _set_up(settings: Settings, *, with_tree_model: bool) -> None:
    with progress_bar() as progress:
        model = load_model(settings, progress)
        if with_tree_model:
            load_translator(settings, progress)
    if isinstance(model, Remote):
        print(printable(f"{try_endpoint(model, settings)} is ready."))
    else:
        print(f"{settings.model} is ready ({model.description}) and works offline from now on.")
