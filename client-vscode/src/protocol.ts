/** What Wellform's server adds to the Language Server Protocol. */

import {
  type Command,
  NotificationType,
  type OptionalVersionedTextDocumentIdentifier,
  type Position,
  type Range,
  RequestType,
  type VersionedTextDocumentIdentifier,
} from "vscode-languageclient/node";

export interface ModelStatus {
  state: "loading" | "ready" | "degraded";
  model: string;
  detail: string;
  percent: number | null;
  /** Why the last completion request got nothing. Up to date only when requested. */
  silence: string | null;
}

export const statusRequest = new RequestType<object, ModelStatus, void>("wellform/status");
export const statusNotification = new NotificationType<ModelStatus>("wellform/status");

export const ACCEPT = "wellform.accept";

/** The argument of an inline item's command. */
export interface Review {
  quality: number;
  findings: unknown[];
  unchecked: string[];
  repaired: boolean;
  notes: string[];
  /** What a partial suggestion leaves to be closed, innermost first. */
  closers?: string;
}

/** A next edit. It may be in another file, and has no version if that file is not open. */
export interface InlineEdit {
  text: string;
  textDocument: OptionalVersionedTextDocumentIdentifier;
  range: Range;
  /** To be run once the edit is applied. Its title says why the edit is proposed. */
  command: Command;
}

export const inlineEditRequest = new RequestType<
  { textDocument: VersionedTextDocumentIdentifier; position: Position },
  { edits: InlineEdit[] },
  void
>("textDocument/copilotInlineEdit");

export const DISMISS_NEXT_EDIT = "wellform.dismissNextEdit";

/** Whether the model has to write this code action's edit. */
export function needsModel(action: object): boolean {
  return (action as { data?: { model?: unknown } | null }).data?.model === true;
}
