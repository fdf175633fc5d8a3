import { EventEmitter, InlineCompletionTriggerKind } from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { tell } from "./messages";

/** What the editor is asking of the model, and whether ghost text may ask at all. */
export class Activity {
  private readonly changed = new EventEmitter<void>();
  private readonly inFlight = { ghostText: 0, commands: 0 };
  paused = false;
  readonly onDidChange = this.changed.event;

  readonly middleware: Middleware = {
    provideInlineCompletionItems: (document, position, context, token, next) => {
      if (this.paused && context.triggerKind === InlineCompletionTriggerKind.Invoke) {
        tell("suggestions are paused. Resume them from the status item.");
      }
      // The server drops a request for the next one, and a command's matters more.
      if (this.paused || this.inFlight.commands > 0) return null;
      return this.count("ghostText", async () => next(document, position, context, token));
    },
  };

  get working(): boolean {
    return this.inFlight.ghostText + this.inFlight.commands > 0;
  }

  togglePause(): void {
    this.paused = !this.paused;
    this.changed.fire();
  }

  /** Runs a request that the user made with a command. */
  command<T>(request: () => Promise<T>): Promise<T> {
    return this.count("commands", request);
  }

  private async count<T>(kind: "ghostText" | "commands", request: () => Promise<T>): Promise<T> {
    this.inFlight[kind]++;
    this.changed.fire();
    try {
      return await request();
    } finally {
      this.inFlight[kind]--;
      this.changed.fire();
    }
  }
}
