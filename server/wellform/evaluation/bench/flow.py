"""What data flow adds to the wait for a suggestion, in a real web application."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from unittest.mock import patch

from wellform.app import engine, load_model
from wellform.core.progress import Progress
from wellform.core.text import Snapshot
from wellform.evaluation.bench import Figure
from wellform.evaluation.cursors import sample
from wellform.evaluation.releases import WEB_APPLICATION
from wellform.evaluation.stopwatch import Stopwatch
from wellform.python.analyzers.flow import Flow
from wellform.settings import Settings

_CURSORS = 30


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    with TemporaryDirectory(prefix="wellform-") as folder:
        WEB_APPLICATION.unpack(root := Path(folder))
        yield _wait(settings, progress, sorted(root.glob("*/views/*.py")))


def _wait(settings: Settings, progress: Progress, views: list[Path]) -> Figure:
    """As in an editor, the file has been scanned and the model has read it before the request."""
    model = load_model(settings, progress)
    eager = engine(settings.model_copy(update={"confidence": 0}), lambda: model)
    waiting, following = Stopwatch(), Stopwatch()
    for done, cursor in enumerate(islice(sample(views, seed=0), _CURSORS)):
        progress("Completing in its views", done / _CURSORS)
        eager.diagnose(Snapshot(cursor.original, cursor.snapshot.path), incremental=True)
        eager.prefill(cursor.snapshot, cursor.offset, Event())
        with patch.object(Flow, "analyze", following(Flow.analyze)), waiting:
            eager.complete_automatic(cursor.snapshot, cursor.offset, Event())
    return Figure(
        "What data flow adds to the wait for a suggestion",
        100 * following.seconds / (waiting.seconds - following.seconds),
        "%",
        f"{following.seconds:.1f} s of {waiting.seconds:.1f} s at {_CURSORS} cursors",
        at_most=10,
    )
