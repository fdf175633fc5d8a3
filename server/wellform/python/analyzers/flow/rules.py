"""The codes that data flow reports, each with an example from `rules.toml`."""

import tomllib
from functools import cache
from importlib.resources import files

from wellform.core.findings import Rule
from wellform.python.library_models.weaknesses import WEAKNESSES, Weakness


@cache
def documented() -> list[Rule]:
    first = {each.code: each for each in reversed(WEAKNESSES.values())}
    pages = tomllib.loads(files(__package__).joinpath("rules.toml").read_text("utf-8"))
    return [described(first[code], **page) for code, page in pages.items()]


def described(weakness: Weakness, why: str, flagged: str, safe: str) -> Rule:
    details = (
        f"## Example\n\n```python\n{flagged}```\n\n"
        f"## What to do\n\n{weakness.advice}\n\n```python\n{safe}```"
    )
    return Rule(weakness.code, weakness.title, " ".join(why.split()), details, weakness.url)
