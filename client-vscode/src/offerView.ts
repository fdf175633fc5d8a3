import * as path from "node:path";
import {
  type DecorationOptions,
  Disposable,
  OverviewRulerLane,
  type Position,
  Range,
  type TextEditor,
  ThemeColor,
  window,
} from "vscode";
import type { Offer } from "./offer";

/** Draws a next edit: the old words struck out, the new ones beside them, and what Tab will do. */
export class OfferView implements Disposable {
  private readonly removed = window.createTextEditorDecorationType({
    textDecoration: "line-through",
    backgroundColor: new ThemeColor("diffEditor.removedTextBackground"),
    overviewRulerColor: new ThemeColor("editorOverviewRuler.modifiedForeground"),
    overviewRulerLane: OverviewRulerLane.Center,
  });
  private readonly added = window.createTextEditorDecorationType({
    after: {
      color: new ThemeColor("editor.foreground"),
      backgroundColor: new ThemeColor("diffEditor.insertedTextBackground"),
    },
  });
  private readonly hint = window.createTextEditorDecorationType({
    after: { color: new ThemeColor("editorCodeLens.foreground"), margin: "0 0 0 3ch" },
  });

  draw(offer: Offer | undefined, takesTab: boolean): void {
    for (const editor of window.visibleTextEditors) {
      const words = offer && holds(editor, offer) ? offer.words : [];
      const hasHint = offer && editor === window.activeTextEditor;
      editor.setDecorations(
        this.removed,
        words.map(({ range }) => range),
      );
      editor.setDecorations(
        this.added,
        words.map(({ range, newText }) => label(range.end, newText)),
      );
      editor.setDecorations(this.hint, hasHint ? [hint(editor, offer, takesTab)] : []);
    }
  }

  dispose(): void {
    Disposable.from(this.removed, this.added, this.hint).dispose();
  }
}

export function holds(editor: TextEditor, { uri }: Offer): boolean {
  return editor.document.uri.toString() === uri.toString();
}

/** Whether the edit is in sight and the cursor is on one of its lines. */
export function isAtCursor(editor: TextEditor, offer: Offer): boolean {
  const [{ start, end }, { line }] = [offer.edit.range, editor.selection.active];
  return isInSight(editor, offer) && start.line <= line && line <= end.line;
}

function isInSight(editor: TextEditor, offer: Offer): boolean {
  const { line } = offer.edit.range.start;
  return (
    holds(editor, offer) &&
    offer.words.length > 0 &&
    editor.visibleRanges.some(({ start, end }) => start.line <= line && line <= end.line)
  );
}

function hint(editor: TextEditor, offer: Offer, takesTab: boolean): DecorationOptions {
  const isSeen = isInSight(editor, offer);
  const line = editor.document.lineAt(isSeen ? offer.edit.range.start : editor.selection.active);
  return label(line.range.end, `${action(editor, offer, takesTab)} · ${offer.item.command.title}`);
}

function action(editor: TextEditor, offer: Offer, takesTab: boolean): string {
  if (!isInSight(editor, offer)) {
    return `${takesTab ? "Tab to go to" : "Next edit:"} ${place(editor, offer)}`;
  }
  if (!takesTab) return "Next edit";
  return isAtCursor(editor, offer) ? "Tab to apply" : "Tab to go here";
}

function place(editor: TextEditor, offer: Offer): string {
  const line = offer.edit.range.start.line + 1;
  if (holds(editor, offer)) return `line ${line}`;
  if (offer.uri.scheme === "vscode-notebook-cell") return "another cell";
  return `${path.posix.basename(offer.uri.path)}:${line}`;
}

/**
 * A label is one line, in a CSS string. VS Code escapes only its quotes and backslashes, though a
 * form feed would end it too. Characters that hide or reorder text are replaced with those.
 */
function label(at: Position, text: string): DecorationOptions {
  const contentText = text
    .replace(/\r?\n[ \t]*/g, " ⏎ ")
    .replace(/[ \t]/g, "\u00a0")
    .replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, "\ufffd");
  return { range: new Range(at, at), renderOptions: { after: { contentText } } };
}
