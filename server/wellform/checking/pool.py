"""Run jobs on several processes, and give their outcomes in order.

The standard pools hang or give up on everything when one worker dies, as when memory runs out.
"""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from multiprocessing.connection import Connection, wait
from typing import NamedTuple

from wellform.checking.job import Job
from wellform.checking.outcome import Outcome
from wellform.core.stack import with_large_stack
from wellform.python.facts import Facts
from wellform.python.files.file_tree import Observed
from wellform.python.semantics.project import Project

_MOST_PROCESSES = 60 if sys.platform == "win32" else sys.maxsize
"""Windows waits for at most 63 pipes at once."""
_MAX_WAITING = 500
"""How many outcomes may wait behind a slow file."""
_BATCH = 100
_MANY_OBJECTS = 1_000_000
_FACTS_BYTES = 400_000_000
_TREE_BYTES = 100_000_000

_Task = tuple[int, Job]


class Result(NamedTuple):
    """An outcome and what was read for it. Fixes read more: some search the whole project."""

    outcome: Outcome
    for_findings: Observed
    for_fixes: Observed


def new_project() -> Project:
    """The trees of units are parts of those of modules, so the two budgets mostly overlap."""
    return Project(facts=Facts(_FACTS_BYTES), trees=Facts(_TREE_BYTES), modules=Facts(_TREE_BYTES))


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def exit_cleanly_on_signals() -> None:
    """Have SIGTERM and SIGHUP raise, once, so that drafts are removed and workers stopped."""
    endings = [signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        endings.append(signal.SIGHUP)

    def leave(number: int, _: object) -> None:
        for each in endings:
            signal.signal(each, lambda *_: None)
        sys.exit(128 + number)

    for each in endings:
        signal.signal(each, leave)


def run_all(jobs: Iterable[Job], processes: int, project: Project) -> Generator[Result, None, None]:
    """Closing the generator stops the workers. If forked, they start with the project's facts."""
    if processes <= 1:
        yield from (_run(job, project) for job in jobs)
        return
    queue, due = _batches(jobs), 0
    done: dict[int, Result] = {}
    shared = project if multiprocessing.get_start_method() == "fork" else None
    workers = [_Worker(shared) for _ in range(min(processes, _MOST_PROCESSES))]
    try:
        while True:
            for worker in workers:
                if not (worker.task or worker.batch) and len(done) < _MAX_WAITING:
                    worker.batch = next(queue, []) or _taken_over(workers)
                if not worker.task and worker.batch:
                    worker.begin(worker.batch.pop(0))
            busy = {worker.pipe: worker for worker in workers if worker.task}
            if not (busy or done):
                return
            ready = wait(busy, timeout=0 if due in done else None)
            done.update(worker.finish() for pipe, worker in busy.items() if pipe in ready)
            if due in done:
                yield done.pop(due)
                due += 1
    finally:
        for worker in workers:
            worker.stop()


def _batches(jobs: Iterable[Job]) -> Iterator[list[_Task]]:
    """Neighbouring files use the same summaries, so each process gets a run of them."""
    tasks = enumerate(jobs)
    while batch := list(islice(tasks, _BATCH)):
        yield batch


def _taken_over(workers: list["_Worker"]) -> list[_Task]:
    """The second half of the longest batch that is still waiting."""
    busiest = max(workers, key=lambda worker: len(worker.batch))
    half = len(busiest.batch) // 2
    busiest.batch, taken = busiest.batch[:half], busiest.batch[half:]
    return taken


class _Worker:
    """A process that has one job at a time, so that a crash is charged to the right file."""

    def __init__(self, project: Project | None) -> None:
        self._project = project
        self.task: _Task | None = None
        self.batch: list[_Task] = []
        self._start()

    def begin(self, task: _Task) -> None:
        if not self._process.is_alive():
            self.stop()
            self._start()
        self.task = task
        with suppress(OSError):  # it died just now, which `finish` reports
            self.pipe.send(task[1])

    def finish(self) -> tuple[int, Result]:
        assert self.task
        (index, job), self.task = self.task, None
        try:
            return index, self.pipe.recv()
        except (EOFError, OSError):
            self._process.join()
            code = self._process.exitcode or 0
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            outcome = Outcome.unchecked(job.path, f"the process checking it died ({cause})")
            return index, Result(outcome, Observed(), Observed())

    def stop(self) -> None:
        self._process.terminate()
        self._process.join()
        self.pipe.close()

    def _start(self) -> None:
        self.pipe, far_end = multiprocessing.Pipe()
        arguments = far_end, self._project
        self._process = multiprocessing.Process(target=_serve, args=arguments, daemon=True)
        with _interrupts_blocked():
            self._process.start()
        far_end.close()


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """Block SIGINT. A new process inherits that, so Ctrl-C cannot reach it before it is ready."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection, project: Project | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    exit_cleanly_on_signals()
    gc.freeze()
    parent, project = multiprocessing.parent_process(), project or new_project()
    assert parent
    with suppress(EOFError, OSError):
        while parent.sentinel not in wait([pipe, parent.sentinel]):
            pipe.send(with_large_stack(lambda: _run(pipe.recv(), project)))


def _run(job: Job, project: Project) -> Result:
    for_fixes = Observed()

    def observe_fixes() -> None:
        project.files.observed = for_fixes

    with observing(project) as for_findings:
        return Result(job.run(project, observe_fixes), for_findings, for_fixes)


@contextmanager
def observing(project: Project) -> Iterator[Observed]:
    """Garbage is collected seldom: most of it is freed without that, and trees are slow to walk."""
    project.files.observed = Observed()
    gc.set_threshold(2 * _MANY_OBJECTS)
    try:
        yield project.files.observed
    finally:
        if gc.get_count()[0] > _MANY_OBJECTS:
            gc.collect()
            gc.freeze()
