import { Disposable, StatusBarAlignment, ThemeColor, window } from "vscode";
import type { Activity } from "./activity";
import { withoutIcons } from "./messages";
import type { Server, ServerStatus } from "./server";

const SPINNER = "loading~spin";

interface Look {
  icon: string;
  word: string;
  /** The two commonest states differ only by icon, so that typing does not shift the bar. */
  quiet?: true;
  background?: "warning" | "error";
}

export function showStatusItem(server: Server, activity: Activity): Disposable {
  const item = window.createStatusBarItem("status", StatusBarAlignment.Right);
  item.name = "Wellform";
  item.command = "wellform.showStatus";

  function update(): void {
    const { icon, word, quiet, background } = look(server.status, activity);
    item.text = `$(${icon}) Wellform${quiet ? "" : `: ${word}`}`;
    const lines = [`Wellform: ${word}`, summary(server.status)];
    if (word === "ready" && server.silence) lines.push(`No suggestion: ${server.silence}`);
    item.tooltip = withoutIcons(lines.join("\n"));
    item.accessibilityInformation = { label: lines.join(". ") };
    item.backgroundColor = background && new ThemeColor(`statusBarItem.${background}Background`);
  }

  update();
  item.show();
  return Disposable.from(item, server.onDidChange(update), activity.onDidChange(update));
}

export function summary(status: ServerStatus): string {
  // The reason for a failure names the model already.
  const lacksModel = "model" in status && status.state !== "degraded";
  return lacksModel ? `${status.detail} (${status.model})` : status.detail;
}

function look(status: ServerStatus, activity: Activity): Look {
  switch (status.state) {
    case "missing":
      return { icon: "cloud-download", word: "not installed", background: "warning" };
    case "installing":
    case "starting":
      return { icon: SPINNER, word: status.state };
    case "loading": {
      const step = status.detail.startsWith("Downloading") ? "downloading" : "loading";
      return { icon: SPINNER, word: status.percent === null ? step : `${step} ${status.percent}%` };
    }
    case "ready":
      if (activity.working) return { icon: SPINNER, word: "working", quiet: true };
      if (activity.paused) return { icon: "debug-pause", word: "paused" };
      return { icon: "check", word: "ready", quiet: true };
    case "degraded":
      return { icon: "warning", word: "degraded", background: "warning" };
    case "stopped":
      return { icon: "debug-stop", word: "stopped" };
    case "failed":
      return { icon: "error", word: "failed", background: "error" };
  }
}
