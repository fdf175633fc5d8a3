"""SpotBugs, or its predecessor FindBugs, on many programs in one run."""

import re
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from wellform.core.errors import ToolError
from wellform.core.findings import Factor, Finding, Gap, Level, Report, Subject
from wellform.core.text import Point, Snapshot, Span, indent_of
from wellform.java import tools
from wellform.java.javac import CLASSES, PACKAGE, Javac, package_of

_REPORT = "report.xml"
_OPTIONS = ("-textui", "-xml:withMessages", "-output", _REPORT, "-dontCombineWarnings", "-low")
# Since Java 9, `+` on strings compiles to a call that older analyzers cannot see into.
_INLINE_CONCATENATION = ("-XDstringConcat=inline",)
_ABOUT_LITERALS = re.compile("_CONSTANT_|HARDCODED|EMPTY_DB|BAD_SYNTAX|FORMAT_STRING")
_NOT_XML = re.compile(r"&#\d+;|[\ufffe\uffff]")
"""How the report quotes a string such as "\\0". It is illegal XML, and would spoil the batch."""
_FACTORS = {"SECURITY": Factor.SECURITY, "CORRECTNESS": Factor.BUGS, "MT_CORRECTNESS": Factor.BUGS}
_CONFIDENCE_BY_PRIORITY = {"1": Level.HIGH, "2": Level.MEDIUM}
_SEVERITY_UP_TO_RANK = {9: Level.HIGH, 14: Level.MEDIUM}
_DESCRIPTIONS = "https://spotbugs.readthedocs.io/en/stable/bugDescriptions.html"


class SpotBugs:
    def __init__(self, command: str, javac: Javac) -> None:
        self._command = tools.find(command) if command else tools.find("spotbugs", "findbugs")
        self._javac = javac
        if command and not self._command:
            raise ToolError(f"`spotbugs` is set to {command}, which is not a program")

    def reports(self, programs: Collection[str]) -> dict[str, Report]:
        """Return a report for every program, with a `Gap` if it could not be analysed."""
        with TemporaryDirectory(prefix="wellform-") as name:
            errors = self._compile(programs, folder := Path(name))
            reports = {each: _gap(f"it does not compile: {errors[each]}") for each in errors}
            if not (compiled := [each for each in programs if each not in errors]):
                return reports
            try:
                root = self._run(folder)
            except ToolError as error:
                return reports | dict.fromkeys(compiled, _gap(str(error)))
        return reports | _read(root, compiled)

    def _compile(self, programs: Collection[str], folder: Path) -> dict[str, str]:
        """FindBugs cannot read Java 11's nested classes, so try Java 8 first for it."""
        if self._command and Path(self._command).stem == "findbugs":
            programs = self._javac.compile(programs, folder, ("-source", "8", "-target", "8"))
        return self._javac.compile(programs, folder, _INLINE_CONCATENATION)

    def _run(self, folder: Path) -> ElementTree.Element:
        if not self._command:
            raise ToolError(
                "there is no `spotbugs` on PATH; install it, or name it with --spotbugs"
            )
        status, output = tools.run([self._command, *_OPTIONS, CLASSES], folder)
        try:
            if not status:
                report = (folder / _REPORT).read_text("utf-8", "replace")
                return ElementTree.fromstring(_NOT_XML.sub("?", report))
        except (OSError, ElementTree.ParseError) as error:
            output = f"its report cannot be read: {error}"
        cause = re.search(r".*(?:Exception|Error).*|.*\Z", output)
        raise ToolError(f"{self._command} failed: {cause and cause[0]}")


def _read(root: ElementTree.Element, programs: Collection[str]) -> dict[str, Report]:
    """Parse the XML report, which alone tells of the classes that SpotBugs had to skip."""
    by_package = {package_of(program): program for program in programs}
    reports = dict.fromkeys(by_package, _gap("the analyzer could not read its classes"))
    for stats in root.iter("ClassStats"):
        reports[_package(stats.get("class"))] = Report()
    for bug in filter(_is_wanted, root.iter("BugInstance")):
        own = bug.find("Class")
        if own is not None and (package := _package(own.get("classname"))) in by_package:
            reports[package] += Report((_finding(bug, Snapshot(by_package[package])),))
    for error in root.iter("ErrorMessage"):
        for package in set(PACKAGE.findall(error.text or "")) or by_package:
            reports[package] += _gap(f"the analyzer failed: {_without_package(error.text)}")
    return {program: reports[package] for package, program in by_package.items()}


def _is_wanted(bug: ElementTree.Element) -> bool:
    """Keep SpotBugs's default findings and all security ones: SQL injection often ranks low."""
    return bug.get("priority") in _CONFIDENCE_BY_PRIORITY or bug.get("category") == "SECURITY"


def _finding(bug: ElementTree.Element, program: Snapshot) -> Finding:
    code, rank = bug.get("type", ""), int(bug.get("rank", 20))
    return Finding(
        code,
        _without_package(bug.findtext("LongMessage")),
        _FACTORS.get(bug.get("category", ""), Factor.SMELLS),
        next((level for last, level in _SEVERITY_UP_TO_RANK.items() if rank <= last), Level.LOW),
        _CONFIDENCE_BY_PRIORITY.get(bug.get("priority", ""), Level.LOW),
        _span(bug, program),
        f"{_DESCRIPTIONS}#{code.lower().replace('_', '-')}",
        subject=Subject.LITERAL if _ABOUT_LITERALS.search(code) else Subject.OTHER,
    )


def _span(bug: ElementTree.Element, program: Snapshot) -> Span | None:
    """Class files know lines, but no columns."""
    places = (*bug.findall("SourceLine[@primary='true']"), *bug.findall("SourceLine"))
    for line in (int(place.get("start", 0)) for place in places):
        if 1 <= line <= program.line_count:
            start = Point(line, len(indent_of(program.line(line))) + 1)
            return Span(start, program.line_span(line).end)
    return None


def _package(class_name: str | None) -> str:
    return (class_name or "").partition(".")[0]


def _without_package(message: str | None) -> str:
    """Remove the generated package name, which is not the user's."""
    return re.sub(rf"{PACKAGE.pattern}[./]", "", message or "").strip()


def _gap(reason: str) -> Report:
    return Report(gaps=(Gap(reason),))
