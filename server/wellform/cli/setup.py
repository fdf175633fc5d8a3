"""`wellform setup`."""

import argparse

from wellform.app import load_model, load_translator
from wellform.cli import flags
from wellform.cli.terminal import printable, progress_bar
from wellform.cli.trial import try_endpoint
from wellform.core.protocols import Remote


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_settings(parser, "generator", *flags.MODEL)


def run(arguments: argparse.Namespace) -> int:
    settings = flags.settings_for(None, arguments)
    with progress_bar() as progress:
        model = load_model(settings, progress)
        if settings.uses_tree_model:
            load_translator(settings, progress)
    if isinstance(model, Remote):
        print(printable(f"{try_endpoint(model, settings)} is ready."))
        return 0
    print(f"{settings.model} is ready ({model.description}) and works offline from now on.")
    return 0
