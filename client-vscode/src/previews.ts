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
    if (!areCurrent(changes)) return;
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
    const changes = (await this.close(side))?.changes;
    if (!changes || !areCurrent(changes)) return;
    const edit = new WorkspaceEdit();
    for (const { document, edits } of changes) edit.set(document.uri, edits);
    if (!(await workspace.applyEdit(edit))) tell("the editor could not apply the change.");
  }

  /** A button passes one side of its diff; a key passes nothing, and means the active one. */
  async close(side?: Uri): Promise<Preview | undefined> {
    const id = side?.query ?? idOf(window.tabGroups.activeTabGroup.activeTab);
    const [preview, tab] = [this.open.get(id), tabOf(id)];
    if (tab) await window.tabGroups.close(tab);
    return preview;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

/** Tells the user if they are not. */
function areCurrent(changes: Change[]): boolean {
  const current = changes.every(
    ({ document, version }) => !document.isClosed && document.version === version,
  );
  if (!current) tell("the text has changed since the model read it, so nothing was applied.");
  return current;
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
