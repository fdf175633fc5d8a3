import { type CodeAction, commands, type ExtensionContext, type Uri, workspace } from "vscode";
import { Activity } from "./activity";
import { findServer } from "./discovery";
import { Environment } from "./environment";
import { Installer } from "./installer";
import { log } from "./log";
import { modelActionMiddleware, PROPOSE, propose } from "./modelActions";
import { NextEdits } from "./nextEdits";
import { Previews } from "./previews";
import { showRanked } from "./ranked";
import { Server } from "./server";
import { extensionSetting } from "./settings";
import { showStatusItem } from "./statusItem";
import { showStatusMenu } from "./statusMenu";

let shutDown: (() => Promise<void>) | undefined;

export function activate(context: ExtensionContext): void {
  const environment = new Environment(context);
  const activity = new Activity();
  const previews = new Previews();
  const middleware = { ...activity.middleware, ...modelActionMiddleware };
  const server = new Server(() => findServer(environment), middleware);
  const installer = new Installer(environment, server);
  const nextEdits = new NextEdits(server, activity);
  let executable: string;

  async function start(): Promise<void> {
    executable = extensionSetting("executable");
    await server.restart();
    if (server.status.state === "missing") void installer.offer();
  }

  function reconfigure(): Promise<void> {
    return extensionSetting("executable") === executable ? server.settingsChanged() : start();
  }

  const handlers = {
    "wellform.showRanked": () => showRanked(server, activity),
    "wellform.showStatus": () => showStatusMenu(server, activity),
    "wellform.togglePause": () => activity.togglePause(),
    "wellform.restart": start,
    "wellform.stop": () => server.stop(),
    "wellform.install": () => installer.offer(),
    "wellform.installTorch": () => installer.offerTorch(),
    "wellform.showLog": () => log.show(),
    "wellform.openSettings": () =>
      commands.executeCommand("workbench.action.openSettings", `@ext:${context.extension.id}`),
    "wellform.applyPreview": (side: Uri) => previews.apply(side),
    // The key has a command of its own, or VS Code would print it across the button.
    "wellform.applyActivePreview": () => previews.apply(),
    "wellform.discardPreview": (side: Uri) => previews.close(side),
    "wellform.nextEdit.take": (key?: { orIndent?: boolean }) => nextEdits.take(key?.orIndent),
    "wellform.nextEdit.dismiss": () => nextEdits.dismiss(),
    [PROPOSE]: (action: CodeAction) => propose(action, server, activity, previews),
  };
  context.subscriptions.push(
    log,
    previews,
    nextEdits,
    showStatusItem(server, activity),
    ...Object.entries(handlers).map(([id, handler]) => commands.registerCommand(id, handler)),
    activity.onDidChange(() => activity.working || server.refresh()),
    workspace.onDidGrantWorkspaceTrust(reconfigure),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("wellform")) void reconfigure();
    }),
  );
  shutDown = () => {
    installer.cancel();
    return server.stop();
  };
  void start();
}

export function deactivate(): Promise<void> | undefined {
  return shutDown?.();
}
