"""Java as a `PromptLanguage` and a `ProgramChecker`: it is ranked and repaired, not completed."""

from collections.abc import Collection, Iterable, Sequence

from wellform.core.candidates import Candidate
from wellform.core.findings import Factor, Finding, Program, Report
from wellform.core.text import Snapshot, line_start
from wellform.java.cleaning import clean
from wellform.java.javac import Javac
from wellform.java.site import JavaSite
from wellform.java.spotbugs import SpotBugs


class Java:
    comment = "//"

    def __init__(self, javac: str = "", spotbugs: str = "") -> None:
        self.javac = Javac(javac)
        self._spotbugs = SpotBugs(spotbugs, self.javac)
        self._compiles: dict[str, bool] = {}
        self._expected: list[str] = []
        self._reports: dict[str, Report] = {}

    def expect(
        self, batch: Iterable[tuple[Snapshot, Sequence[str]]], disabled: Collection[str]
    ) -> None:
        """Announce the next prompts and suggestions, so that each tool runs once for them all."""
        programs, baselines = set(), set()
        for prompt, texts in batch:
            site = self.prompt_site(prompt)
            cleaned = filter(None, (clean(site, Candidate(text), disabled) for text in texts))
            programs |= {site.program(candidate).text for candidate in cleaned}
            baselines.add(site.baseline().text)
        errors = self.javac.errors(programs - self._compiles.keys())
        self._compiles = {each: self._compiles.get(each, each not in errors) for each in programs}
        self._expected = [*baselines, *filter(self._compiles.get, programs)]
        self._reports.clear()

    def prompt_site(self, snapshot: Snapshot) -> JavaSite:
        return JavaSite(snapshot, self._does_compile)

    def analyze(self, programs: Sequence[Program], factors: Collection[Factor]) -> list[Report]:
        """Report every factor, whichever are asked for: FRANC's Java score counts smells too."""
        texts = [program.text for program in programs]
        if new := {*texts, *self._expected} - self._reports.keys():
            self._reports |= self._spotbugs.reports(new)
        return [self._reports[text] for text in texts]

    def repair_examples(self, findings: Sequence[Finding]) -> Sequence[tuple[str, str]]:
        return ()

    def statement_start(self, text: str, offset: int) -> int:
        return line_start(text, offset)

    def _does_compile(self, program: str) -> bool:
        if program not in self._compiles:
            self._compiles[program] = not self.javac.errors([program])
        return self._compiles[program]
