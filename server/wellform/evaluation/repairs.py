"""Whether a model's repairs work: each program has an ordinary test and a harmless attack."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from importlib.resources import files
from threading import Event
from typing import NamedTuple

import yaml

from wellform.core.candidates import Candidate
from wellform.core.findings import Finding
from wellform.core.protocols import Generator, Request
from wellform.core.text import Snapshot, apply_edits
from wellform.engine.pipeline import Engine
from wellform.engine.repairer import REPAIR_CANDIDATES
from wellform.evaluation.journal import Journal

HALVES = ("tuning", "reporting")


class Outcome(NamedTuple):
    repaired: str | None = None
    """The program after the repair that is offered."""
    works: bool = False
    is_safe: bool = False


@dataclass(frozen=True)
class FlawedProgram:
    name: str
    code: str
    test: str
    attack: str

    def finding(self, engine: Engine) -> Finding | None:
        """The worst of those for which the editor offers the model's repair."""
        found = engine.diagnose(Snapshot(self.code)).findings
        offered = (each for each in found if each.is_vulnerability and each.is_rewritable)
        return max(offered, key=lambda each: each.severity, default=None)

    def repaired(self, engine: Engine) -> str | None:
        finding = self.finding(engine)
        repair = finding and engine.repair(Snapshot(self.code), finding, Event())
        return apply_edits(self.code, repair.edits) if repair else None

    def outcome(self, code: str | None, passes: Callable[[str], bool]) -> Outcome:
        if code is None:
            return Outcome()
        program = f"{_resource('repair_fixtures.txt')}\n{code}\n"
        return Outcome(code, passes(program + self.test), passes(program + self.attack))


def programs(half: str) -> list[FlawedProgram]:
    """The halves are split by a hash of each program's name."""
    listed = yaml.safe_load(_resource("repair_programs.yaml"))
    names = sorted(listed, key=lambda name: sha256(name.encode()).digest())
    middle = len(names) // 2
    chosen = names[:middle] if half == HALVES[0] else names[middle:]
    return [FlawedProgram(name, **listed[name]) for name in chosen]


@dataclass(frozen=True)
class RecordedModel:
    """Keeps a model's raw replies, so that another verifier can judge them without the model."""

    model: Callable[[], Generator]
    journal: Journal[list[tuple[str, float]]]
    description = "recorded replies"

    def generate(self, request: Request) -> list[Candidate]:
        if (key := (request.prefix, request.suffix, REPAIR_CANDIDATES)) not in self.journal:
            found = self.model().generate(replace(request, count=REPAIR_CANDIDATES))
            self.journal.record(key, [(each.text, each.log_odds) for each in found], persist=True)
        replies = self.journal[key][: request.count]
        return [Candidate(text, at, odds) for at, (text, odds) in enumerate(replies)]

    def log_likelihoods(self, request: Request, texts: Sequence[str]) -> list[float]:
        return self.model().log_likelihoods(request, texts)

    def unread(self, request: Request) -> int:
        return 0

    def prefill(self, request: Request) -> None:
        pass


def _resource(name: str) -> str:
    return files("wellform.evaluation").joinpath(name).read_text("utf-8")
