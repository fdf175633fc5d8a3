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

/** Edits to one version of a document. */
export interface Proposal {
  title: string;
  document: TextDocument;
  version: number;
  edits: TextEdit[];
}

/** Proposals shown as diffs. One lives for as long as its tab does. */
export class Previews implements Disposable {
  private readonly open = new Map<string, Proposal & { before: string; after: string }>();
  private readonly subscriptions = Disposable.from(
    workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query, path }) =>
        this.open.get(query)?.[path === "/before.py" ? "before" : "after"],
    }),
    window.tabGroups.onDidChangeTabs(({ closed }) => {
      for (const id of closed.map(idOf)) if (!tabOf(id)) this.open.delete(id);
    }),
  );

  async show(proposal: Proposal): Promise<void> {
    if (!isCurrent(proposal)) return;
    const { title, document, edits } = proposal;
    const id = crypto.randomUUID();
    this.open.set(id, { ...proposal, before: document.getText(), after: edited(document, edits) });
    const side = (path: string) => Uri.from({ scheme: SCHEME, path, query: id });
    await commands.executeCommand("vscode.diff", side("/before.py"), side("/after.py"), title, {
      preview: false,
    });
  }

  async apply(side?: Uri): Promise<void> {
    const proposal = await this.close(side);
    if (!proposal || !isCurrent(proposal)) return;
    const edit = new WorkspaceEdit();
    edit.set(proposal.document.uri, proposal.edits);
    if (!(await workspace.applyEdit(edit))) tell("the editor could not apply the change.");
  }

  /** A button passes one side of its diff; a key passes nothing, and means the active one. */
  async close(side?: Uri): Promise<Proposal | undefined> {
    const id = side?.query ?? idOf(window.tabGroups.activeTabGroup.activeTab);
    const [proposal, tab] = [this.open.get(id), tabOf(id)];
    if (tab) await window.tabGroups.close(tab);
    return proposal;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

/** Tells the user if it is not. */
function isCurrent({ document, version }: Proposal): boolean {
  const current = !document.isClosed && document.version === version;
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
