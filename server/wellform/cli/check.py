"""`wellform check`."""

import argparse
import sys
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from os.path import isdir, isfile
from pathlib import Path
from threading import RLock
from typing import TextIO

from wellform.checking import codes
from wellform.checking.baselines import Baselines
from wellform.checking.delivery import delivered
from wellform.checking.discovery import discover, upstream
from wellform.checking.file_settings import FileSettings, resolve_dotdot, shortest
from wellform.checking.job import Job, Mode
from wellform.checking.outcome import Outcome
from wellform.checking.patch import patch
from wellform.checking.pool import available_cores, exit_cleanly_on_signals, new_project
from wellform.checking.repeats import Repeats
from wellform.checking.run import Run
from wellform.checking.saving import remove_abandoned_drafts
from wellform.checking.since import MergeBase
from wellform.cli import flags
from wellform.cli.reports import FOR_PEOPLE, FORMATS, STATISTICS, WITH_FINGERPRINTS
from wellform.cli.reports.tally import Tally
from wellform.cli.reports.text import failure_line
from wellform.cli.terminal import complain, printable
from wellform.core.errors import WellformError
from wellform.engine.baseline import Accepted

_STDIN = "-"
_PATIENCE_SECONDS = 1.5

_Outcomes = Generator[Outcome, None, None]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="PATH", nargs="+", help="Files, notebooks, folders, or - for stdin.")
    add("--fix", action="store_true", help="Apply the safe fixes, and report what is left.")
    add("--unsafe-fixes", action="store_true", help="Allow fixes that change behaviour as well.")
    add("--diff", action="store_true", help="Print the fixes as a patch, and write nothing.")
    add("--output-format", choices=FORMATS, default="text", help="Default: text.")
    add("--statistics", action="store_true", help="Print a count for each code instead.")
    add("--exit-zero", action="store_true", help="Exit with 0 even if findings remain.")
    add(
        "--write-baseline", metavar="FILE", help="Accept today's findings, by recording them there."
    )
    add("--since", metavar="REV", help="Report only what is new since the merge base with REV.")
    add("--stdin-filename", metavar="PATH", type=Path, help="The file that stdin stands for.")
    add("--no-cache", action="store_true", help="Read and write no cache.")
    add(
        "-j",
        "--jobs",
        metavar="N",
        type=flags.positive,
        help="Processes. Default: one for each core.",
    )
    flags.add_settings(parser, *flags.SELECTION, "ruff-diagnostics", "line-length")


def run(arguments: argparse.Namespace) -> int:
    """Exits with 1 if findings remain, and with 2 if a file could not be checked or fixed."""
    _refuse_conflicts(arguments)
    exit_cleanly_on_signals()
    mode = Mode.DIFF if arguments.diff else Mode.FIX if arguments.fix else Mode.REPORT
    arguments.baseline = arguments.write_baseline or arguments.baseline
    if arguments.select and not arguments.severity and all(map(codes.is_whole, arguments.select)):
        arguments.severity = "notice"  # a code that is named is shown, whatever the project sets
    writes = mode is not Mode.REPORT or bool(arguments.write_baseline)
    file_settings = FileSettings(flags.layer(arguments), complain, writes=writes)
    is_piped = _STDIN in arguments.paths
    given = [arguments.stdin_filename or Path(each) for each in arguments.paths]
    piped = sys.stdin.buffer.read() if is_piped else b""
    try:
        baselines = Baselines(file_settings, given, writing=bool(arguments.write_baseline))
    except WellformError:
        if mode is Mode.FIX:  # an editor that filters its buffer must get it back
            sys.stdout.buffer.write(piped)
        raise
    since = None if arguments.since is None else _Since(arguments, given)
    stream = sys.stderr if mode is Mode.DIFF or (is_piped and mode is Mode.FIX) else sys.stdout
    tally = Tally(mode)
    if is_piped:
        outcomes = _check_stdin(arguments, file_settings, mode, piped)
    else:
        found = list(discover(given, file_settings))
        for path in (each for each in found if isinstance(each, Path)):
            baselines.load(path)
        outcomes = _check_paths(arguments, file_settings, mode, found)
    with closing(outcomes):
        new = since.applied(outcomes, baselines) if since else map(baselines.applied, outcomes)
        shown = map(Repeats(file_settings).applied, new)
        _report(map(tally.add, shown), arguments, stream)
    if arguments.write_baseline:
        baselines.write()
    else:
        _warn_of_stale(baselines.stale())
    summary = f"{tally}\n{since}" if since else tally
    print(summary, file=stream if arguments.output_format in FOR_PEOPLE else sys.stderr)
    return 0 if arguments.exit_zero and not tally.failed else tally.status


class _Since:
    """Leaves out, and counts, the findings that the merge base had too."""

    def __init__(self, arguments: argparse.Namespace, paths: Sequence[Path]) -> None:
        self._base = MergeBase(
            arguments.since, paths, flags.layer(arguments), _processes(arguments)
        )
        self._old = 0

    def applied(self, outcomes: Iterable[Outcome], baselines: Baselines) -> list[Outcome]:
        """Each judges all the findings. In turn, they could accept a finding and then its copy."""
        outcomes, shown = list(outcomes), []
        for outcome, introduced in zip(outcomes, self._base.introduced(outcomes), strict=True):
            left = baselines.applied(outcome)
            entries = tuple(each for each in left.entries if each in introduced.entries)
            self._old += len(left.entries) - len(entries)
            shown.append(replace(left, entries=entries, minor=()))
        return shown

    def __str__(self) -> str:
        return (
            f"Compared with the merge base {self._base.commit[:10]}: {self._old} left out as old."
        )


def _refuse_conflicts(arguments: argparse.Namespace) -> None:
    if _STDIN in arguments.paths and len(arguments.paths) > 1:
        raise WellformError("`-` cannot be combined with other paths")
    if arguments.stdin_filename and _STDIN not in arguments.paths:
        raise WellformError("--stdin-filename needs `-` as the path")
    if arguments.diff and arguments.output_format != "text":
        raise WellformError(f"--diff prints a patch, so it cannot print {arguments.output_format}")
    if arguments.statistics and (arguments.diff or arguments.output_format not in STATISTICS):
        raise WellformError("--statistics prints text or JSON, and no patch")
    if arguments.write_baseline and (arguments.fix or arguments.diff or _STDIN in arguments.paths):
        raise WellformError(
            "--write-baseline records saved files as they are, so it fixes nothing and reads no `-`"
        )
    if arguments.since is not None and (
        arguments.fix or arguments.diff or arguments.write_baseline
    ):
        raise WellformError(
            "--since only reports: it cannot fix, print a patch or write a baseline"
        )
    if arguments.since is not None and _STDIN in arguments.paths:
        raise WellformError("--since compares saved files, so it reads no `-`")
    # An unset variable gives one, and it would mean the working directory.
    if "" in (*arguments.paths, arguments.write_baseline):
        raise WellformError("a path is empty")


def _check_stdin(
    arguments: argparse.Namespace, file_settings: FileSettings, mode: Mode, data: bytes
) -> _Outcomes:
    path = arguments.stdin_filename or Path(_STDIN)
    outcome = Outcome(path, skipped=True)
    if not file_settings.excludes(path):
        outcome = replace(_job(path, arguments, file_settings, mode), piped=data).run(new_project())
    fixed = outcome.revisions[0].new if outcome.revisions else data
    if mode is Mode.FIX:  # whatever happened, an editor that filters its buffer must get it back
        sys.stdout.buffer.write(fixed)
    yield replace(outcome, output=patch(path, data, fixed))


def _check_paths(
    arguments: argparse.Namespace,
    file_settings: FileSettings,
    mode: Mode,
    found: Sequence[Path | Outcome],
) -> _Outcomes:
    yield from (each for each in found if isinstance(each, Outcome))
    paths = [each for each in found if isinstance(each, Path)]
    if mode is Mode.FIX:
        remove_abandoned_drafts(paths)
    folders = tuple(_absolute(Path(each, "-")).parent for each in filter(isdir, arguments.paths))
    regular = map(Path, filter(isfile, arguments.paths))  # a pipe can be read only once
    named = frozenset(map(_absolute, set(paths).intersection(regular)))
    callers = set(upstream(named, file_settings)).difference(map(shortest, paths)) if named else ()
    job = partial(_job, arguments=arguments, file_settings=file_settings)
    jobs = [
        *(job(path, mode=mode) for path in paths),
        *(replace(job(path, mode=Mode.REPORT), through=named) for path in sorted(callers)),
    ]
    jobs = [replace(each, folders=folders) for each in jobs]
    # The callers of a file must be checked against what its fixes leave.
    cache_name = None if arguments.no_cache or mode is Mode.FIX else flags.layer(arguments)
    outcomes = _with_bar(Run(jobs, cache_name).outcomes(_processes(arguments)), jobs, arguments)
    with closing(outcomes):
        yield from outcomes if mode is Mode.REPORT else delivered(jobs, outcomes, mode)


def _with_bar(outcomes: _Outcomes, jobs: Sequence[Job], arguments: argparse.Namespace) -> _Outcomes:
    # JSON stops in the middle of a line, which a bar on the same screen would draw over.
    is_in_the_way = arguments.output_format not in FOR_PEOPLE and sys.stdout.isatty()
    if is_in_the_way or not sys.stderr.isatty():
        yield from outcomes
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would make forking unsafe
    tqdm.set_lock(RLock())  # its own is a semaphore, which a killed process leaks
    bar = tqdm(total=len(jobs), unit=" files", delay=_PATIENCE_SECONDS, miniters=1, leave=False)
    with bar, closing(outcomes):
        for outcome in outcomes:
            if outcome.entries or outcome.failures:
                bar.clear()
            yield outcome
            bar.update()


def _job(path: Path, arguments: argparse.Namespace, file_settings: FileSettings, mode: Mode) -> Job:
    settings = file_settings.settings(path)
    is_compared = bool(settings.baseline or arguments.since)
    identifies = is_compared or arguments.output_format in WITH_FINGERPRINTS
    return Job(path, settings, mode, arguments.unsafe_fixes, identifies=identifies)


def _processes(arguments: argparse.Namespace) -> int:
    return arguments.jobs or available_cores()


def _absolute(path: Path) -> Path:
    return resolve_dotdot(path).absolute()


def _report(outcomes: Iterable[Outcome], arguments: argparse.Namespace, stream: TextIO) -> None:
    if arguments.diff or arguments.statistics or arguments.output_format not in FOR_PEOPLE:
        outcomes = map(_warn_of_failures, outcomes)
    if arguments.diff:
        for outcome in outcomes:
            _print_patch(outcome.output)
    else:
        formats = STATISTICS if arguments.statistics else FORMATS
        for piece in formats[arguments.output_format](outcomes):
            print(piece, end="", file=stream, flush=True)


def _warn_of_failures(outcome: Outcome) -> Outcome:
    """Print failures on standard error, where they are seen even if the output goes to a file."""
    for failure in outcome.failures:
        complain(failure_line(outcome.path, failure))
    return outcome


def _warn_of_stale(entries: Sequence[Accepted]) -> None:
    for each in entries:
        where = f" in `{each.scope}`" if each.scope else ""
        complain(f"{each.path}: stale in the baseline: {each.code}{where} is gone or has changed")
    if entries:
        complain("--write-baseline drops stale entries, and accepts any new findings")


def _print_patch(patch: bytes) -> None:
    if sys.stdout.isatty():
        for line in patch.splitlines():
            print(printable(line.decode(errors="backslashreplace").expandtabs()))
    else:
        sys.stdout.buffer.write(patch)
    sys.stdout.flush()
