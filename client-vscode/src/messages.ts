/** Text that comes from a file or the model must not turn into a link or an icon. */

import { window } from "vscode";
import { log } from "./log";

/** A notification renders `[text](command:...)` as a link that runs the command. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function tell(text: string): void {
  void window.showInformationMessage(withoutLinks(`Wellform: ${text}`));
}

export function complain(text: string): void {
  log.error(text);
  void window.showErrorMessage(withoutLinks(`Wellform: ${text}`), "Show Log").then((choice) => {
    if (choice) log.show();
  });
}
