import { window } from "vscode";
import type {
  ApplyWorkspaceEditParams,
  ApplyWorkspaceEditResult,
  LanguageClient,
} from "vscode-languageclient/node";

const LABEL = "Add imports";

/** Adds a suggestion's imports without an undo stop, so that one undo takes back both. */
export async function addImports(
  client: LanguageClient,
  { label, edit }: ApplyWorkspaceEditParams,
): Promise<ApplyWorkspaceEditResult | undefined> {
  const editor = window.activeTextEditor;
  const edits = editor && edit.changes?.[client.code2ProtocolConverter.asUri(editor.document.uri)];
  if (label !== LABEL || !edits) return undefined;
  const applied = await editor.edit(
    (builder) => {
      for (const { range, newText } of edits) {
        builder.insert(client.protocol2CodeConverter.asPosition(range.start), newText);
      }
    },
    { undoStopBefore: false, undoStopAfter: false },
  );
  return { applied };
}
