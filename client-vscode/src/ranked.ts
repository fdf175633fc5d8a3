import {
  type CancellationToken,
  CancellationTokenSource,
  commands,
  type InlineCompletionItem,
  InlineCompletionTriggerKind,
  type QuickPickItem,
  type TextEditor,
  window,
} from "vscode";
import { InlineCompletionRequest } from "vscode-languageclient/node";
import type { Activity } from "./activity";
import type { Client } from "./client";
import { tell, withoutIcons } from "./messages";
import type { Review } from "./protocol";
import type { Server } from "./server";

interface Row extends QuickPickItem {
  item: InlineCompletionItem;
}

/** Lists the candidates at the cursor, best first, and inserts the one that is picked. */
export async function showRanked(server: Server, activity: Activity): Promise<void> {
  const [editor, client] = [window.activeTextEditor, server.running];
  if (!editor || !client) {
    tell(editor ? server.status.detail : "open a Python file first.");
    return;
  }
  const { version } = editor.document;
  const closed = new CancellationTokenSource();
  const rows = activity
    .command(() => ask(client, editor, closed.token))
    .then(async (items) => {
      if (items.length === 0 && !closed.token.isCancellationRequested) {
        closed.cancel();
        await server.refresh();
        tell(`no suggestion: ${server.silence ?? "the text has changed"}.`);
      }
      return items.map(row);
    });
  // Given a promise, the list opens at once with a progress bar, and Escape cancels.
  const options = { title: "Ranked suggestions", matchOnDetail: true };
  const picked = await window.showQuickPick(rows, options, closed.token);
  closed.cancel();
  if (!picked) return;
  if (editor.document.version === version) await insert(editor, picked.item);
  else tell("the text has changed since these suggestions were made.");
}

async function ask(
  client: Client,
  { document, selection }: TextEditor,
  token: CancellationToken,
): Promise<InlineCompletionItem[]> {
  const { type } = InlineCompletionRequest;
  const params = client.code2ProtocolConverter.asInlineCompletionParams(
    document,
    selection.active,
    {
      triggerKind: InlineCompletionTriggerKind.Invoke,
      selectedCompletionInfo: undefined,
    },
  );
  const answer = await client.sendRequest(type, params, token).catch((error: unknown) => {
    if (!token.isCancellationRequested) throw error;
    return null;
  });
  const result = (await client.protocol2CodeConverter.asInlineCompletionResult(answer)) ?? [];
  return Array.isArray(result) ? result : result.items;
}

function row(item: InlineCompletionItem): Row {
  const review = item.command?.arguments?.[0] as Review;
  const clean = review.findings.length + review.unchecked.length === 0;
  const verdict = [
    `Q ${review.quality.toFixed(2)}`,
    clean && "no findings",
    review.repaired && "repaired",
  ];
  const code = text(item)
    .trim()
    .replace(/\s*\n\s*/g, " ⏎ ");
  return {
    label: `$(${clean ? "pass" : "warning"}) ${withoutIcons(code)}`,
    detail: withoutIcons([...verdict.filter(Boolean), ...review.notes].join(" · ")),
    item,
  };
}

async function insert(editor: TextEditor, item: InlineCompletionItem): Promise<void> {
  const range = item.range ?? editor.selection;
  const inserted = await editor.edit(
    (edit) => {
      // `replace` would leave the new text selected.
      edit.delete(range);
      edit.insert(range.end, text(item));
    },
    { undoStopBefore: true, undoStopAfter: false }, // its imports join the same undo step
  );
  if (inserted && item.command) {
    await commands.executeCommand(item.command.command, item.command.arguments?.[0]);
  }
}

function text({ insertText }: InlineCompletionItem): string {
  return typeof insertText === "string" ? insertText : insertText.value;
}
