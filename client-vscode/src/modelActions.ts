/** Code actions that the model writes take seconds and need a look, so they run as a command. */

import {
  type CancellationToken,
  CodeAction,
  ProgressLocation,
  Uri,
  window,
  workspace,
} from "vscode";
import {
  type CodeActionMiddleware,
  CodeActionResolveRequest,
  LSPErrorCodes,
  ResponseError,
  TextDocumentEdit,
  type WorkspaceEdit,
} from "vscode-languageclient/node";
import type { Activity } from "./activity";
import type { Client } from "./client";
import { tell, withoutLinks } from "./messages";
import type { Change, Previews } from "./previews";
import { needsModel } from "./protocol";
import type { Server } from "./server";

export const PROPOSE = "wellform.propose";

export const modelActionMiddleware: CodeActionMiddleware = {
  async provideCodeActions(document, range, context, token, next) {
    const actions = await next(document, range, context, token);
    return actions?.map((action) =>
      action instanceof CodeAction && needsModel(action) ? asCommand(action) : action,
    );
  },
  resolveCodeAction: (action, token, next) =>
    action.command?.command === PROPOSE ? action : next(action, token),
};

/** Has the model write the action's edit, and shows that as a diff. */
export async function propose(
  action: CodeAction,
  server: Server,
  activity: Activity,
  previews: Previews,
): Promise<void> {
  const client = server.running;
  if (!client) {
    tell(server.status.detail);
    return;
  }
  const title = withoutLinks(action.title);
  const edit = await window.withProgress(
    { location: ProgressLocation.Notification, title, cancellable: true },
    (_, token) => activity.command(() => resolve(client, action, token)),
  );
  if (edit) await previews.show(action.title, await changesOf(client, edit));
}

function asCommand(action: CodeAction): CodeAction {
  const { title, kind, diagnostics } = action;
  const command = { title, command: PROPOSE, arguments: [action] };
  return Object.assign(new CodeAction(title, kind), { diagnostics, command });
}

/** If the model writes nothing usable, the server tells the user. */
async function resolve(
  client: Client,
  action: CodeAction,
  token: CancellationToken,
): Promise<WorkspaceEdit | undefined> {
  const unresolved = client.code2ProtocolConverter.asCodeActionSync(action);
  try {
    const { edit } = await client.sendRequest(CodeActionResolveRequest.type, unresolved, token);
    return token.isCancellationRequested ? undefined : edit;
  } catch (error) {
    if (error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified) {
      tell(`${error.message}.`);
    } else if (!token.isCancellationRequested) {
      throw error;
    }
    return undefined;
  }
}

/** The client's own conversion drops the versions. */
async function changesOf(client: Client, edit: WorkspaceEdit): Promise<Change[]> {
  const converted = await client.protocol2CodeConverter.asWorkspaceEdit(edit);
  const changes = (edit.documentChanges ?? []).filter((change) => TextDocumentEdit.is(change));
  return Promise.all(
    changes.map(async ({ textDocument: { uri, version } }) => {
      const document = await workspace.openTextDocument(Uri.parse(uri));
      return { document, version, edits: converted.get(document.uri) };
    }),
  );
}
