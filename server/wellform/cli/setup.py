"""`wellform setup`."""

import argparse

from wellform.app import load_model
from wellform.cli import flags
from wellform.cli.terminal import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_settings(parser, *flags.MODEL)


def run(arguments: argparse.Namespace) -> int:
    settings = flags.settings_for(None, arguments)
    with progress_bar() as progress:
        model = load_model(settings, progress)
    print(f"{settings.model} is ready ({model.description}) and works offline from now on.")
    return 0
