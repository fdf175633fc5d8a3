import { commands, languages, QuickPickItemKind, window, workspace } from "vscode";
import type { Activity } from "./activity";
import { DOCUMENTS } from "./client";
import { withoutIcons } from "./messages";
import type { Server } from "./server";
import { summary } from "./statusItem";

/** Says why there was no suggestion, and offers what can be done about it. */
export async function showStatusMenu(server: Server, activity: Activity): Promise<void> {
  // A click puts the focus on the status item, and the menu would hand it back there.
  await commands.executeCommand("workbench.action.focusActiveEditorGroup");
  const why = editorsReason(activity) ?? server.silence;
  const { status } = server;
  const items = [
    why && row("comment", "No suggestion", "wellform.showLog", why),
    why !== status.detail && row("info", "Status", "wellform.showLog", summary(status)),
    { label: "", kind: QuickPickItemKind.Separator, command: "" },
    status.state === "missing" && row("cloud-download", "Install Server", "wellform.install"),
    activity.paused
      ? row("debug-start", "Resume Suggestions", "wellform.togglePause")
      : row("debug-pause", "Pause Suggestions", "wellform.togglePause"),
    row("debug-restart", "Restart Server", "wellform.restart"),
    server.running && row("debug-stop", "Stop Server", "wellform.stop"),
    row("output", "Show Log", "wellform.showLog"),
    row("gear", "Open Settings", "wellform.openSettings"),
  ];
  const picked = await window.showQuickPick(
    items.flatMap((item) => item || []),
    { title: "Wellform" },
  );
  if (picked) await commands.executeCommand(picked.command);
}

/** The reasons for which the server is never asked. */
function editorsReason(activity: Activity): string | undefined {
  const document = window.activeTextEditor?.document;
  if (activity.paused) return "suggestions are paused";
  if (!document || !languages.match(DOCUMENTS, document)) return "the editor holds no Python file";
  if (!workspace.getConfiguration("editor", document).get("inlineSuggest.enabled")) {
    return "the setting editor.inlineSuggest.enabled is off";
  }
  return undefined;
}

function row(icon: string, label: string, command: string, detail?: string) {
  return { label: `$(${icon}) ${label}`, detail: detail && withoutIcons(detail), command };
}
