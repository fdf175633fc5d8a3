import { EndOfLine, Range, type TextDocument, TextEdit, type Uri, workspace } from "vscode";
import type { Client } from "./client";
import type { InlineEdit } from "./protocol";
import { wordDiff } from "./wordDiff";

/** A next edit that the server proposed, in the editor's terms. */
export interface Offer {
  item: InlineEdit;
  uri: Uri;
  /** From the first word that changes to the last, as one replacement. */
  edit: TextEdit;
  /** Each run of words that changes. None if the file is not open. */
  words: TextEdit[];
}

/** Nothing, if the edit is for another version of its file or changes nothing. */
export function readOffer(client: Client, item: InlineEdit): Offer | undefined {
  const uri = client.protocol2CodeConverter.asUri(item.textDocument.uri);
  const proposed = new TextEdit(client.protocol2CodeConverter.asRange(item.range), item.text);
  const document = workspace.textDocuments.find((each) => each.uri.toString() === uri.toString());
  if (item.textDocument.version === null) return { item, uri, edit: proposed, words: [] };
  if (document?.version !== item.textDocument.version) return undefined;
  const words = changedWords(document, proposed);
  const [first, ...others] = words;
  if (!first) return undefined;
  const edit = others.reduce((joined, { range, newText }) => {
    const between = document.getText(new Range(joined.range.end, range.start));
    return new TextEdit(joined.range.union(range), joined.newText + between + newText);
  }, first);
  return { item, uri, edit, words };
}

/** Whole lines are compared, since the edit may start or end inside a word. */
function changedWords(document: TextDocument, { range, newText }: TextEdit): TextEdit[] {
  const lines = document.lineAt(range.start).range.union(document.lineAt(range.end).range);
  const after =
    document.getText(new Range(lines.start, range.start)) +
    newText.replace(/\r?\n/g, document.eol === EndOfLine.CRLF ? "\r\n" : "\n") +
    document.getText(new Range(range.end, lines.end));
  return wordDiff(document.getText(lines), after, document.offsetAt(lines.start)).map(
    ({ start, end, text }) =>
      new TextEdit(new Range(document.positionAt(start), document.positionAt(end)), text),
  );
}
