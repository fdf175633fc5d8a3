"""`wellform demo`."""

import argparse
import asyncio
import time
from difflib import unified_diff
from importlib.resources import files
from textwrap import indent

from wellform.cli import flags, listing
from wellform.cli.terminal import progress_bar
from wellform.core.errors import WellformError
from wellform.core.text import Edit
from wellform.lsp.client import Client
from wellform.lsp.documents import Document

_CURSOR = "▌"
_NAME = "sample.py"
_RENAMED = "message", "payload"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_settings(parser, *flags.MODEL, *flags.DECODING)


def run(arguments: argparse.Namespace) -> int:
    asyncio.run(_demo({"instruct-model": "none"} | flags.given(arguments)))
    return 0


async def _demo(settings: dict[str, object]) -> None:
    sample = files("wellform.cli").joinpath("demo_sample.txt").read_text("utf-8")
    with progress_bar() as progress:
        client = Client(progress)
        async with client.serving(settings):
            _heading(f"{_NAME}, open in a real `wellform serve`; | is a cursor")
            print(indent(sample.replace(_CURSOR, "|"), "    "), end="")
            while (offset := sample.find(_CURSOR)) >= 0:
                sample = await _complete(client, sample, offset)
            await _repair(client, client.open(sample))
            await _rename(client, client.open(sample))


async def _complete(client: Client, sample: str, offset: int) -> str:
    """Shows the suggestions at one cursor, and returns the sample with the best one accepted."""
    document = client.open(sample.replace(_CURSOR, ""))
    started = time.perf_counter()
    ghosts = await client.complete(document, offset)
    if not ghosts and client.trouble:
        raise WellformError(client.trouble)
    line = document.snapshot.point(offset).line
    _heading(f"Completions on line {line}, best first ({time.perf_counter() - started:.1f} s)")
    for rank, ghost in enumerate(ghosts, 1):
        print(listing.entry(rank, ghost.verdict, document.source, ghost.edit, ghost.notes))
    return sample.replace(_CURSOR, ghosts[0].edit.text if ghosts else "...", 1)


async def _repair(client: Client, document: Document) -> None:
    for underline in await client.underlines(document):
        _heading(f"Finding on line {underline.line}")
        print(underline.message)
        for fix in underline.fixes[:1]:
            fixed = await client.fixed(document, fix)
            print(f"\nQuick fix: {fix.title}")
            print(_diff(document.source, fixed) if fixed else "No repair passed the checks.")


async def _rename(client: Client, document: Document) -> None:
    """Renames a parameter where it is declared, and takes the next edits."""
    old, new = _RENAMED
    start = document.source.index(f"{old}):")
    document = client.edit(document, edit := Edit(start, start + len(old), new))
    line = document.snapshot.point(start).line
    _heading(f"Next edits, after typing `{new}` over `{old}` on line {line}")
    while offer := await client.next_edit(document, edit.start):
        title, edit = offer
        before, document = document.source, client.edit(document, edit)
        print(f"Tab: {title}\n{_diff(before, document.source)}")


def _diff(old: str, new: str) -> str:
    return "\n".join(unified_diff(old.split("\n"), new.split("\n"), _NAME, _NAME, n=1, lineterm=""))


def _heading(title: str) -> None:
    print(f"\n== {title} ==\n", flush=True)
