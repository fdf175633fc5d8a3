"""`wellform eval`. Each module here is one evaluation, and its docstring is its help."""

import argparse
import pkgutil
from importlib import import_module


def add_arguments(parser: argparse.ArgumentParser) -> None:
    evaluations = parser.add_subparsers(title="evaluations", metavar="NAME", required=True)
    for _, name, _ in pkgutil.iter_modules(__path__):
        module = import_module(f"{__name__}.{name}")
        summary, aliases = module.__doc__, getattr(module, "ALIASES", ())
        subparser = evaluations.add_parser(name, aliases=aliases, help=summary, description=summary)
        module.add_arguments(subparser)
        subparser.set_defaults(evaluate=module.run)


def run(arguments: argparse.Namespace) -> int:
    status: int = arguments.evaluate(arguments)
    return status
