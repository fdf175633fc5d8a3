"""On small flawed programs: how many get a model's repair, and how many of those still work."""

import argparse
from dataclasses import replace
from functools import cache

from wellform.app import lazy_engine
from wellform.cli import evaluating, flags
from wellform.cli.terminal import progress_bar
from wellform.core.errors import WellformError
from wellform.evaluation import repairs
from wellform.evaluation.journal import Journal
from wellform.evaluation.report import ResultTable, Share


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--half", choices=repairs.HALVES, help="Default: both.")
    evaluating.add_output(parser)
    evaluating.add_run_code(parser, "Required")
    flags.add_settings(parser, "repair-methods", "max-tokens", "context-tokens", *flags.MODEL)
    parser.epilog = "The model's raw replies are kept in --output, and are verified anew each time."


def run(arguments: argparse.Namespace) -> int:
    if not (passes := evaluating.runner(arguments)):
        raise WellformError("this runs code that a model wrote; give --run-code to allow that")
    settings = flags.settings_for(None, arguments).model_copy(update={"severity": "low"})
    methods = [each for each in settings.repair_methods if each != "rules"]
    choices = {each: [each] for each in methods} | {" + ".join(methods): methods}
    outcomes: dict[str, dict[str, repairs.Outcome]] = {}
    with progress_bar() as progress:
        real = lazy_engine(settings, progress)
        model = cache(lambda: real.instruct_model() or real.generator())
        name = (settings.for_instruct_model if real.instruct_model() else settings) or settings
        recorded = repairs.RecordedModel(model, Journal(arguments.output, name.model))
        engine = replace(real, instruct_model=lambda: recorded)
        for half in [arguments.half] if arguments.half else repairs.HALVES:
            for done, program in enumerate(programs := repairs.programs(half)):
                for title, chosen in choices.items():
                    code = program.repaired(engine.configured(repair_methods=chosen))
                    outcome = program.outcome(code, passes)
                    outcomes.setdefault(f"{title}, {half}", {})[program.name] = outcome
                progress(f"Repairing the {half} half", done / len(programs))
    rows = [_row(title, list(each.values())) for title, each in outcomes.items()]
    evaluating.publish(arguments, settings, [ResultTable(name.model, rows)], outcomes)
    return 0


def _row(title: str, outcomes: list[repairs.Outcome]) -> dict[str, object]:
    offered = [each for each in outcomes if each.repaired]
    return {
        "Methods, half": title,
        "Programs": len(outcomes),
        "Repairs": len(offered),
        "Get a repair": Share(len(offered), len(outcomes)),
        "Repairs that pass the test": Share.of(each.works for each in offered),
        "And stop the attack": Share.of(each.works and each.is_safe for each in offered),
    }
