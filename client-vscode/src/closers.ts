/** A partial suggestion gets the closing brackets and quotes that typing it would have got. */

import {
  commands,
  type InlineCompletionItem,
  type InlineCompletionList,
  Range,
  SnippetString,
  type TextDocument,
  TextDocumentChangeReason,
  type TextEditor,
  window,
  workspace,
} from "vscode";
import type { Review } from "./protocol";

const OPENERS: Record<string, string> = { ")": "(", "]": "[", "}": "{" };

/** An item that was made a snippet: the text before the cursor, and the text after it. */
interface Closed {
  text: string;
  closers: string;
}

/** The argument of an item's command, with the extension's own note in it. */
export type Accepted = Review & { closed?: Closed };

/** Makes a snippet of each item that leaves something open, so that one edit brings it all. */
export function addClosers(
  document: TextDocument,
  answer: InlineCompletionItem[] | InlineCompletionList,
): void {
  for (const item of Array.isArray(answer) ? answer : answer.items) {
    const { insertText: text, range } = item;
    const accepted = item.command?.arguments?.[0] as Accepted;
    const closers = (accepted.closers ?? "").replace(/./g, (each) =>
      closes(document, each) ? each : "",
    );
    if (!range || typeof text !== "string") continue;
    // After plain text, the cursor would stay before a last character that was there already.
    const endsAlike = text.endsWith(document.getText(range).at(-1) ?? "\0");
    if (!closers && !endsAlike) continue;
    accepted.closed = { text, closers };
    // VS Code indents a snippet's later lines like the text before it, so there must be none.
    const start = text.includes("\n") ? range.start.with({ character: 0 }) : range.start;
    item.range = range.with({ start });
    item.insertText = snippet(document.getText(new Range(start, range.start)) + text, closers);
  }
}

/** Runs an accepted item's command, and has typing step over the item's closers. */
export async function accept<T>({ closed }: Accepted, command: () => Promise<T>): Promise<T> {
  const editor = window.activeTextEditor;
  if (!editor || !closed) return command();
  undoTogether(editor.document);
  await markClosers(editor, closed);
  return command();
}

/**
 * VS Code steps over only the last closer of a snippet of one line, so each other pair is written
 * again as a snippet of its own. That moves the cursor, so it ends once the user has gone on.
 */
async function markClosers(editor: TextEditor, { text, closers }: Closed): Promise<void> {
  const lines = text.split(/\r?\n/);
  for (let count = closers.length - (lines.length > 1 ? 0 : 1); count > 0; count--) {
    const { line, character } = editor.selection.active;
    const code = editor.document.lineAt(line).text;
    const [before, last] = [code.slice(0, character), closers.charAt(count - 1)];
    const opener = before.lastIndexOf(OPENERS[last] ?? last);
    const isUntouched = before.endsWith(lines.at(-1) ?? "") && code.startsWith(closers, character);
    if (!isUntouched || editor.selections.length > 1) return;
    if (opener < 0) continue;
    await editor.insertSnippet(
      snippet(before.slice(opener), closers.slice(0, count)),
      new Range(line, opener, line, character + count),
      { undoStopBefore: false, undoStopAfter: true },
    );
  }
}

/** A snippet ends its undo step. An undo of the edits that follow it is to take back all. */
function undoTogether(document: TextDocument): void {
  let steps = 0;
  const listener = workspace.onDidChangeTextDocument((event) => {
    const [change] = event.contentChanges;
    if (event.document !== document || !change) return;
    const isRewrite = change.text.length === change.rangeLength;
    const isImport = /\S\r?\n/.test(change.text);
    if (!event.reason && (isRewrite || isImport)) {
      steps++;
      return;
    }
    listener.dispose();
    if (event.reason !== TextDocumentChangeReason.Undo) return;
    for (; steps > 0; steps--) void commands.executeCommand("undo");
  });
}

function snippet(text: string, closers: string): SnippetString {
  return new SnippetString().appendText(text).appendTabstop(0).appendText(closers);
}

function closes(document: TextDocument, closer: string): boolean {
  const setting = closer in OPENERS ? "autoClosingBrackets" : "autoClosingQuotes";
  return workspace.getConfiguration("editor", document).get(setting) !== "never";
}
