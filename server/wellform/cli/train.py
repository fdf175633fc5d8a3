"""`wellform train`."""

import argparse
import tomllib
from pathlib import Path

from tqdm import tqdm

from wellform.cli import flags
from wellform.cli.terminal import progress_bar
from wellform.core.errors import WellformError
from wellform.training import corpus
from wellform.training.recipe import PRESETS, Recipe, recipe

_SWITCHES = {
    "substitution": "Put placeholders in for quoted names, strings and lists.",
    "grammar": "Write actions under the mask, rather than plain tokens.",
    "pointer": "Copy words of the sentence as well as generate symbols.",
}
_KEYS = (*_SWITCHES, "encoder", "epochs", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        type=Path,
        help="JSON or JSON Lines with `intent` and `snippet`, or the folder of the Django corpus.",
    )
    parser.add_argument(
        "--output",
        metavar="FOLDER",
        type=Path,
        required=True,
        help="Where the model goes. The same command again resumes a run that was cut off.",
    )
    parser.add_argument(
        "--pretrain",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="Noisier pairs to learn first, such as mined ones. May be repeated.",
    )
    group = add_recipe(parser)
    for name, summary in _SWITCHES.items():
        group.add_argument(f"--{name}", action=argparse.BooleanOptionalAction, help=summary)
    group.add_argument("--seed", metavar="N", type=int, help="Default: 1.")


def add_recipe(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    group = parser.add_argument_group("recipe", "Flags override the file, and that the preset.")
    group.add_argument("--preset", choices=PRESETS, default=PRESETS[0], help="Default: small.")
    group.add_argument("--config", metavar="FILE", type=Path, help="Any keys of a recipe, in TOML.")
    group.add_argument(
        "--encoder", metavar="NAME", help="`bilstm`, a model on the hub or a folder."
    )
    group.add_argument("--epochs", metavar="N", type=int, help="The most passes over the data.")
    flags.add_settings(parser, "device", "threads")
    return group


def chosen_recipe(arguments: argparse.Namespace, **changes: object) -> Recipe:
    try:
        keys = tomllib.loads(arguments.config.read_text("utf-8-sig")) if arguments.config else {}
    except ValueError as error:
        raise WellformError(f"{arguments.config}: {error}") from None
    given = {key: value for key in _KEYS if (value := getattr(arguments, key, None)) is not None}
    return recipe(arguments.preset, keys | given | changes)


def run(arguments: argparse.Namespace) -> int:
    chosen, skipped = chosen_recipe(arguments), corpus.Skipped()
    pairs, dev = corpus.train_and_dev(arguments.data, skipped)
    noisy = {
        (pair.intent, pair.snippet): pair
        for path in arguments.pretrain
        for pair in corpus.read(path, skipped)
    }
    for line in skipped.lines():
        print(line)
    from wellform.training.run import train
    from wellform.training.trainer import Console

    with progress_bar() as progress:
        data, console = corpus.Data(pairs, dev, list(noisy.values())), Console(progress, tqdm.write)
        train(chosen, data, arguments.output, flags.settings_for(None, arguments), console)
    return 0
