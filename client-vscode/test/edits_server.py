"""A server that proposes the edits that a test has written into a file, and notes what it hears.

An edit is `{old, new}`, with an optional `file` name. It is proposed wherever `old`
first stands: in an open document, or else in that file.
"""

import asyncio
import json
import sys
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

SCRIPT = Path(sys.argv[1])
JOURNAL = SCRIPT.with_suffix(".log")
ANSWER_SECONDS = 0.1
"""Long enough for a quick second Tab to come before the answer."""

NOTEBOOKS = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithCells([types.NotebookCellLanguage("python")])]
)
server = LanguageServer("edits", "0", notebook_document_sync=NOTEBOOKS)


def note(deed: str, old: str) -> None:
    with JOURNAL.open("a") as journal:
        print(deed, old, file=journal)


def position(text: str, offset: int) -> dict[str, int]:
    lines = text[:offset].split("\n")
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def proposal(edit: dict[str, str], asked: str) -> dict[str, object] | None:
    opened = server.workspace.text_documents
    texts = [(each.uri, each.version, each.source) for each in opened.values()]
    if "file" in edit:
        path = Path(to_fs_path(asked)).with_name(edit["file"])
        texts.append((path.as_uri(), None, path.read_text()))
    for uri, version, text in texts:
        if (start := text.find(edit["old"])) >= 0:
            end = start + len(edit["old"])
            argument = {**edit, "uri": uri}
            return {
                "text": edit["new"],
                "textDocument": {"uri": uri, "version": version},
                "range": {"start": position(text, start), "end": position(text, end)},
                "command": types.Command(
                    "As before", "wellform.acceptNextEdit", arguments=[argument]
                ),
            }
    return None


@server.feature(types.INITIALIZED)
def initialized(_):
    status = {"state": "ready", "model": "none", "detail": "no model"}
    server.protocol.notify("wellform/status", status)


@server.feature("textDocument/copilotInlineEdit")
async def propose(params):
    await asyncio.sleep(ANSWER_SECONDS)
    found = (proposal(edit, params.textDocument.uri) for edit in json.loads(SCRIPT.read_text()))
    return {"edits": list(filter(None, found))[:1]}


@server.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())
def ghost_text(params):
    is_asked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
    command = types.Command("", "wellform.accept", arguments=[{}])
    return [types.InlineCompletionItem(" + ghost", command=command)] if is_asked else []


@server.command("wellform.accept")
def accept_ghost_text(_):
    pass


@server.command("wellform.acceptNextEdit")
def accept(edit):
    note("accepted", edit["old"])


@server.command("wellform.dismissNextEdit")
def dismiss(edit):
    note("dismissed", edit["old"])


server.start_io()
