import {
  commands,
  Disposable,
  languages,
  Range,
  Selection,
  type TextEditor,
  TextEditorRevealType,
  TextEditorSelectionChangeKind as ChangeKind,
  window,
  workspace,
} from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";
import type { Activity } from "./activity";
import { DOCUMENTS } from "./client";
import { log } from "./log";
import { complain, reason } from "./messages";
import { type Offer, readOffer } from "./offer";
import { holds, isAtCursor, OfferView } from "./offerView";
import { DISMISS_NEXT_EDIT, inlineEditRequest } from "./protocol";
import type { Server } from "./server";

const PAUSE_MS = 300;
/** How long Tab does nothing after the last edit of a run, where it would type a tab. */
const HOLD_MS = 1000;

/** Asks for the next edit after each change, and gives Tab and Escape to it. */
export class NextEdits implements Disposable {
  private readonly view = new OfferView();
  private readonly subscriptions: Disposable;
  private readonly contexts = new Map<string, boolean>();
  private offer?: Offer;
  private arrivedAt?: Offer;
  /** Counts what makes an answer out of date. */
  private epoch = 0;
  private pause?: NodeJS.Timeout;
  /** The presses of Tab that are still being served. */
  private steps?: Promise<void>;
  /** Where the last step left the cursor. Tab goes on from there, even in an indentation. */
  private landing?: { spot: string; isHeld: boolean };

  constructor(
    private readonly server: Server,
    private readonly activity: Activity,
  ) {
    let known = this.client;
    const followClient = () => {
      if (known !== this.client) this.askSoon();
      known = this.client;
    };
    this.subscriptions = Disposable.from(
      this.view,
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0 && languages.match(DOCUMENTS, document)) this.askSoon();
      }),
      workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("wellform")) this.askSoon();
      }),
      window.onDidChangeActiveTextEditor(() => this.askSoon()),
      window.onDidChangeTextEditorSelection(({ kind }) => {
        if (kind === ChangeKind.Keyboard || kind === ChangeKind.Mouse) this.steps = undefined;
        this.refresh();
      }),
      window.onDidChangeTextEditorVisibleRanges(() => this.refresh()),
      window.onDidChangeVisibleTextEditors(() => this.view.draw(this.offer, this.takesTab)),
      server.onDidChange(followClient),
      activity.onDidChange(followClient),
    );
  }

  /** Goes to the edit, or applies it if the cursor is there. Quick presses wait their turn. */
  async take(orIndent = false): Promise<void> {
    // The editor learns a moment late that the key is no longer ours.
    if (orIndent && !this.takesTab) return commands.executeCommand("tab");
    const steps: Promise<void> = Promise.resolve(this.steps)
      .then(() => this.steps && this.step())
      .catch((error: unknown) => complain(reason(error)));
    this.steps = steps;
    await steps;
    if (this.steps !== steps) return;
    this.steps = undefined;
    const landing = { spot: cursorSpot(), isHeld: true };
    this.landing = landing;
    this.refresh();
    setTimeout(() => {
      landing.isHeld = false;
      this.refresh();
    }, HOLD_MS);
  }

  async dismiss(): Promise<void> {
    const { offer } = this;
    this.steps = this.landing = undefined;
    this.drop();
    if (offer) await this.execute(DISMISS_NEXT_EDIT, offer);
  }

  dispose(): void {
    clearTimeout(this.pause);
    this.subscriptions.dispose();
  }

  private get client() {
    return this.activity.paused ? undefined : this.server.running;
  }

  private get takesTab(): boolean {
    const editor = window.activeTextEditor;
    if (this.steps) return true;
    if (this.landing?.spot === cursorSpot()) return this.landing.isHeld || !!this.offer;
    if (!editor || !this.offer) return false;
    const { active } = editor.selection;
    return active.character > editor.document.lineAt(active).firstNonWhitespaceCharacterIndex;
  }

  private async step(): Promise<void> {
    const [editor, offer] = [window.activeTextEditor, this.offer];
    if (!editor || !offer) return;
    const { range, newText } = offer.edit;
    // After a jump, the editor may not have said yet that it has scrolled.
    const hasArrived = this.arrivedAt === offer && editor.selection.active.isEqual(range.start);
    if (hasArrived || isAtCursor(editor, offer)) {
      moveCursor(editor, new Range(range.end, range.end));
      const applied = await editor.edit((edit) => {
        // `replace` would leave the new text selected.
        edit.delete(range);
        edit.insert(range.end, newText);
      });
      if (applied) await this.execute(offer.item.command.command, offer);
    } else if (holds(editor, offer) && offer.words.length > 0) {
      moveCursor(editor, range);
      this.arrivedAt = offer;
      return;
    } else {
      // The file may have changed since the server read it, so the edit is asked for again.
      const selection = new Range(range.start, range.start);
      await window.showTextDocument(offer.uri, { selection });
    }
    await this.ask();
  }

  private askSoon(): void {
    this.drop();
    this.pause = setTimeout(() => void this.ask(), PAUSE_MS);
  }

  private async ask(): Promise<void> {
    this.drop();
    const { client, epoch } = this;
    const editor = window.activeTextEditor;
    if (!client || !editor || !languages.match(DOCUMENTS, editor.document)) return;
    const converter = client.code2ProtocolConverter;
    try {
      const { edits } = await client.sendRequest(inlineEditRequest, {
        textDocument: converter.asVersionedTextDocumentIdentifier(editor.document),
        position: converter.asPosition(editor.selection.active),
      });
      if (epoch !== this.epoch || client !== this.client || !edits[0]) return;
      this.offer = readOffer(client, edits[0]);
      this.refresh();
    } catch (error) {
      log.debug(`No next edit: ${reason(error)}`);
    }
  }

  private async execute(command: string, { item }: Offer): Promise<void> {
    const params = { command, arguments: item.command.arguments };
    await this.client?.sendRequest(ExecuteCommandRequest.type, params);
  }

  private drop(): void {
    clearTimeout(this.pause);
    this.epoch++;
    const wasDrawn = !!this.offer;
    this.offer = undefined;
    if (wasDrawn) this.view.draw(undefined, false);
    this.refresh();
  }

  /** This runs at every key, so it sends the editor nothing unless there is something to say. */
  private refresh(): void {
    const { offer, takesTab } = this;
    this.setContext("wellform.nextEditVisible", !!offer);
    this.setContext("wellform.nextEditTakesTab", takesTab);
    if (offer) this.view.draw(offer, takesTab);
  }

  private setContext(key: string, value: boolean): void {
    if (this.contexts.get(key) !== value) void commands.executeCommand("setContext", key, value);
    this.contexts.set(key, value);
  }
}

function cursorSpot(): string {
  const { document, selection } = window.activeTextEditor ?? {};
  return JSON.stringify([document?.uri.toString(), document?.version, selection?.active]);
}

function moveCursor(editor: TextEditor, range: Range): void {
  editor.selection = new Selection(range.start, range.start);
  editor.revealRange(range, TextEditorRevealType.InCenterIfOutsideViewport);
}
