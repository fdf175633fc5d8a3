/** Code actions that the model writes take seconds and need a look, so they run as a command. */

import { CodeAction, ProgressLocation, type TextDocument, window } from "vscode";
import {
  type CodeActionMiddleware,
  CodeActionResolveRequest,
  LSPErrorCodes,
  ResponseError,
} from "vscode-languageclient/node";
import type { Activity } from "./activity";
import { tell, withoutLinks } from "./messages";
import type { Previews } from "./previews";
import { needsModel } from "./protocol";
import type { Server } from "./server";

export const PROPOSE = "wellform.propose";

export interface Offer {
  action: CodeAction;
  document: TextDocument;
  version: number;
}

export const modelActionMiddleware: CodeActionMiddleware = {
  async provideCodeActions(document, range, context, token, next) {
    const { version } = document;
    const actions = await next(document, range, context, token);
    return actions?.map((action) =>
      action instanceof CodeAction && needsModel(action)
        ? asCommand({ action, document, version })
        : action,
    );
  },
  resolveCodeAction: (action, token, next) =>
    action.command?.command === PROPOSE ? action : next(action, token),
};

/** Has the model write the action's edit, and shows that as a diff. */
export async function propose(
  { action, document, version }: Offer,
  server: Server,
  activity: Activity,
  previews: Previews,
): Promise<void> {
  const client = server.running;
  if (!client) {
    tell(server.status.detail);
    return;
  }
  const { type } = CodeActionResolveRequest;
  const unresolved = client.code2ProtocolConverter.asCodeActionSync(action);
  const title = withoutLinks(action.title);
  const options = { location: ProgressLocation.Notification, title, cancellable: true };
  const resolved = await window.withProgress(options, async (_, token) => {
    try {
      const answer = await activity.command(() => client.sendRequest(type, unresolved, token));
      return token.isCancellationRequested ? undefined : answer;
    } catch (error) {
      if (token.isCancellationRequested) return undefined;
      if (!(error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified)) {
        throw error;
      }
      tell(`${error.message}.`);
      return undefined;
    }
  });
  // If the model wrote nothing usable, the server has said so.
  if (!resolved?.edit) return;
  const edit = await client.protocol2CodeConverter.asWorkspaceEdit(resolved.edit);
  await previews.show({ title: action.title, document, version, edits: edit.get(document.uri) });
}

function asCommand(offer: Offer): CodeAction {
  const { title, kind, diagnostics } = offer.action;
  const command = { title, command: PROPOSE, arguments: [offer] };
  return Object.assign(new CodeAction(title, kind), { diagnostics, command });
}
