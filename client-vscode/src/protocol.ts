/** What Wellform's server adds to the Language Server Protocol. */

import { NotificationType, RequestType } from "vscode-languageclient/node";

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

/** Whether the model has to write this code action's edit. */
export function needsModel(action: object): boolean {
  return (action as { data?: { model?: unknown } | null }).data?.model === true;
}
