import {
  commands,
  Disposable,
  type Tab,
  TabInputTextDiff,
  type TextDocument,
  type TextEdit,
  Uri,
  window,
  workspace,
  WorkspaceEdit,
} from "vscode";
import { tell } from "./messages";

const SCHEME = "wellform-preview";
const JUST_CLOSED = "wellform.previewJustClosed";
const HOLD_MS = 1000;
const CELL_BREAK = "\n\n# %%\n";

/** Edits to one version of a file, or of a notebook's cell. */
export interface Change {
  document: TextDocument;
  version: number | null;
  edits: TextEdit[];
}

interface Preview {
  changes: Change[];
  before: string;
  after: string;
}

/** Changes shown as diffs. One lives for as long as its tab does. */
export class Previews implements Disposable {
  private readonly open = new Map<string, Preview>();
  private readonly subscriptions = Disposable.from(
    workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query, path }) =>
        this.open.get(query)?.[path === "/before.py" ? "before" : "after"],
    }),
    window.tabGroups.onDidChangeTabs(({ closed }) => {
      for (const id of closed.map(idOf)) if (!tabOf(id)) this.open.delete(id);
    }),
  );

  async show(title: string, changes: Change[]): Promise<void> {
    if (changes.some(({ document, version }) => document.version !== version)) {
      tellStale();
      return;
    }
    const id = crypto.randomUUID();
    const before = changes.map(({ document }) => document.getText()).join(CELL_BREAK);
    const after = changes.map(({ document, edits }) => edited(document, edits)).join(CELL_BREAK);
    this.open.set(id, { changes, before, after });
    const sides = ["/before.py", "/after.py"].map((path) =>
      Uri.from({ scheme: SCHEME, path, query: id }),
    );
    await commands.executeCommand("vscode.diff", ...sides, title, { preview: false });
  }

  async apply(side?: Uri): Promise<void> {
    const preview = await this.close(side);
    if (!preview) return;
    // By text and not by version, since the file may have been closed in the meantime.
    const documents = await Promise.all(
      preview.changes.map(({ document }) => workspace.openTextDocument(document.uri)),
    ).catch(() => []);
    if (documents.map((each) => each.getText()).join(CELL_BREAK) !== preview.before) {
      tellStale();
      return;
    }
    const edit = new WorkspaceEdit();
    for (const { document, edits } of preview.changes) edit.set(document.uri, edits);
    if (!(await workspace.applyEdit(edit))) tell("the editor could not apply the change.");
  }

  /** A button passes one side of its diff; a key passes nothing, and means the active one. */
  async close(side?: Uri): Promise<Preview | undefined> {
    const id = side?.query ?? idOf(window.tabGroups.activeTabGroup.activeTab);
    const [preview, tab] = [this.open.get(id), tabOf(id)];
    if (!this.open.delete(id)) return undefined; // the second of two clicks
    await holdApplyKey();
    if (tab) await window.tabGroups.close(tab);
    return preview;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

function tellStale(): void {
  tell("the text has changed since the model read it, so nothing was applied.");
}

/** Keeps the key bound for a moment, or a second press would open a line in the file. */
async function holdApplyKey(): Promise<void> {
  const hold = (held: boolean) => commands.executeCommand("setContext", JUST_CLOSED, held);
  await hold(true);
  setTimeout(() => void hold(false), HOLD_MS);
}

function edited(document: TextDocument, edits: TextEdit[]): string {
  const text = document.getText();
  let [result, copied] = ["", 0];
  for (const { range, newText } of edits.toSorted((a, b) =>
    a.range.start.compareTo(b.range.start),
  )) {
    result += text.slice(copied, document.offsetAt(range.start)) + newText;
    copied = document.offsetAt(range.end);
  }
  return result + text.slice(copied);
}

function idOf(tab: Tab | undefined): string {
  const side = tab?.input instanceof TabInputTextDiff ? tab.input.modified : undefined;
  return side?.scheme === SCHEME ? side.query : "";
}

function tabOf(id: string): Tab | undefined {
  return window.tabGroups.all.flatMap(({ tabs }) => tabs).find((tab) => id && idOf(tab) === id);
}
