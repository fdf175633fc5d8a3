"""Settings as flags. Their names, types and help come from the one schema."""

import argparse
from functools import partial
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import ValidationError

from wellform.cli.terminal import complain
from wellform.settings import ENDPOINT_KEYS, KEYS, Settings
from wellform.settings.layers import Layer, for_file

LOCAL_MODEL = ("preset", "model", "instruct-model", "runtime", "device", "threads", "tree-model")
MODEL = (*LOCAL_MODEL, *ENDPOINT_KEYS)
DECODING = ("candidates", "max-tokens", "context-tokens")
RANKING = ("profile", "repair-threshold", "repair-methods", "disabled-rules", "line-length")
SELECTION = ("select", "ignore", "severity", "exclude", "baseline")
JAVA = ("javac", "spotbugs")

_FIELDS = {field.alias: field for field in Settings.model_fields.values()}
_METAVARS = {"endpoint": "URL", "baseline": "FILE"}
_SHORT = {"candidates": ["-n"]}


def add_settings(parser: argparse.ArgumentParser, *keys: str) -> None:
    group = parser.add_argument_group("settings")
    for key in keys:
        field = _FIELDS[key]
        names, summary = [*_SHORT.get(key, []), f"--{key}"], field.description
        if field.annotation is bool:
            group.add_argument(
                *names, dest=key, action=argparse.BooleanOptionalAction, help=summary
            )
            continue
        is_list = get_origin(field.annotation) is list
        default = ",".join(field.default) if is_list else field.default
        group.add_argument(
            *names,
            dest=key,
            action="extend" if is_list and key in SELECTION else "store",
            type=partial(_value, key, is_list),
            metavar=_METAVARS.get(key) or _metavar(field.annotation),
            help=f"{summary} Default: {'none' if default == '' else default}.",
        )


def add_language(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--language", choices=["python", "java"], default="python", help="Java needs a JDK."
    )


def given(arguments: argparse.Namespace) -> dict[str, object]:
    return {k: value for k, value in vars(arguments).items() if k in KEYS and value is not None}


def layer(arguments: argparse.Namespace) -> Layer:
    return "flags", given(arguments)


def settings_for(path: Path | None, arguments: argparse.Namespace) -> Settings:
    """Apply the flags over the settings of the project at `path`, or in the working directory."""
    settings, problems = for_file(path or Path("-"), layer(arguments))
    for problem in problems:
        complain(problem)
    return settings


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _value(key: str, is_list: bool, text: str) -> object:
    raw = [item.strip() for item in text.split(",") if item.strip()] if is_list else text
    try:
        return Settings.model_validate({key: raw}, strict=False).model_dump(by_alias=True)[key]
    except ValidationError as error:
        raise argparse.ArgumentTypeError(f"{text!r}: {error.errors()[0]['msg']}") from None


def _metavar(annotation: object) -> str:
    if get_origin(annotation) is Literal:
        return "|".join(get_args(annotation))
    return "A,B" if get_origin(annotation) is list else "NAME" if annotation is str else "N"
