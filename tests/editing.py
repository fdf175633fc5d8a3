"""A user who edits the files of a project and is offered next edits, without a server."""

import re

from wellform.app import next_edits
from wellform.core.history import Change, History
from wellform.core.text import Snapshot
from wellform.python.semantics.project import Project
from wellform.settings import Settings


class Session:
    def __init__(self, folder, files, **settings):
        self.folder, self.project, self.history = folder, Project(), History()
        self.settings, self.texts = Settings(**settings), dict(files)
        self.name, self.cursor = next(iter(files)), 0
        for name, text in {"pyproject.toml": "", **files}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8")

    @property
    def text(self):
        return self.texts[self.name]

    @property
    def snapshot(self):
        return Snapshot(self.text, self.folder / self.name)

    @property
    def engine(self):
        return next_edits(self.settings, self.project, self.history)

    def become(self, text, cursors=1):
        path = self.folder / self.name
        self.history = self.history.after(Change(path, self.text, text, cursors))
        self.texts[self.name] = text
        self.project.files.set_buffer(path, text)

    def replace(self, old, new):
        self.cursor = self.text.index(old)
        self.become(self.text.replace(old, new, 1))

    def type_over(self, old, new):
        """Deletes `old` key by key, and types `new`."""
        at = self.cursor = self.text.index(old)
        before, after = self.text[:at], self.text[at + len(old) :]
        for typed in [old[:n] for n in reversed(range(len(old)))]:
            self.become(before + typed + after)
        for typed in [new[: n + 1] for n in range(len(new))]:
            self.become(before + typed + after)

    def offer(self):
        return self.engine.best(self.snapshot, self.cursor)

    def accept(self, offer):
        self.name = offer.snapshot.path.relative_to(self.folder).as_posix()
        assert offer.snapshot.text == self.text
        self.cursor = offer.edit.start
        self.become(offer.snapshot.edited([offer.edit]).text)

    def dismiss(self, offer):
        self.history = self.history.dismissing(offer.snapshot, offer.edit)

    def accept_all(self):
        """Returns how many there were."""
        for count in range(50):
            if not (offer := self.offer()):
                return count
            self.accept(offer)
        raise AssertionError("the offers never end")


def marked(folder, files):
    """Makes each `⟦old→new⟧` edit as the user, in order, and takes every offer after the last.

    `⟨old→new⟩` marks what the offers should change. Returns the texts, and those expected.
    """
    mark = re.compile("([⟦⟨])(.*?)→(.*?)[⟧⟩]", re.DOTALL)
    session = Session(folder, {name: mark.sub(r"\2", text) for name, text in files.items()})
    for name, text in files.items():
        for own in (each for each in mark.finditer(text) if each[1] == "⟦"):
            done = mark.sub(
                lambda m, own=own: m[3] if m[1] == "⟦" and m.start() <= own.start() else m[2], text
            )
            session.name, session.cursor = name, len(mark.sub(r"\2", text[: own.start()]))
            session.become(done)
    session.accept_all()
    return session.texts, {name: mark.sub(r"\3", text) for name, text in files.items()}
