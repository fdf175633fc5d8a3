import { CancellationTokenSource, Uri, window } from "vscode";
import {
  CloseAction,
  CompletionRequest,
  type DynamicFeature,
  ErrorAction,
  type InitializeParams,
  LanguageClient,
  MessageType,
  type Middleware,
  ShowMessageNotification,
  type ShowMessageParams,
  type StaticFeature,
} from "vscode-languageclient/node";
import { accept, type Accepted, addClosers } from "./closers";
import { addImports } from "./imports";
import { log } from "./log";
import { withoutLinks } from "./messages";
import { WORKING_FOLDER } from "./programs";
import { ACCEPT } from "./protocol";
import { serverSettings } from "./settings";

const SHOWN_IN_STATUS_ITEM = "wellform-loading-";
const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];

export const DOCUMENTS = SCHEMES.map((scheme) => ({ scheme, language: "python" }));

/** The connection to one process of the server. After a crash, `Server` makes a new one. */
export class Client extends LanguageClient {
  constructor(executable: string, middleware: Middleware) {
    super(
      "wellform",
      "Wellform",
      { command: executable, args: ["serve"], options: { cwd: WORKING_FOLDER } },
      {
        documentSelector: DOCUMENTS,
        outputChannel: log,
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue }),
          closed: () => ({ action: CloseAction.DoNotRestart, message: "The server has exited" }),
        },
        middleware: {
          ...middleware,
          provideInlineCompletionItems: (document, position, context, token, next) =>
            middleware.provideInlineCompletionItems?.(
              document,
              position,
              context,
              token,
              async (...asked) => {
                const answer = await next(...asked);
                if (answer) addClosers(document, answer);
                return answer;
              },
            ),
          handleWorkDoneProgress: (token, params, next) => {
            if (!String(token).startsWith(SHOWN_IN_STATUS_ITEM)) next(token, params);
          },
          executeCommand: (command, values, next) => {
            const run = () => Promise.resolve<unknown>(next(command, values));
            return command === ACCEPT ? accept(values[0] as Accepted, run) : run();
          },
          workspace: {
            configuration: ({ items }) =>
              items.map(({ scopeUri }) =>
                serverSettings(scopeUri ? Uri.parse(scopeUri) : undefined),
              ),
            handleApplyEdit: async (params, next) =>
              (await addImports(this, params)) ?? next(params, new CancellationTokenSource().token),
          },
        },
      },
    );
    this.onNotification(ShowMessageNotification.type, showMessage);
  }

  /** Only to the log: one crash would otherwise pop up three messages. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  /** The suggest widget waits for every provider, so the model must not be one of them. */
  override registerFeature(feature: StaticFeature | DynamicFeature<unknown>): void {
    const method = "registrationType" in feature && feature.registrationType.method;
    if (method !== CompletionRequest.method) super.registerFeature(feature);
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { partialSuggestions: true };
  }
}

function showMessage({ type, message }: ShowMessageParams): void {
  const text = withoutLinks(message);
  if (type === MessageType.Error) void window.showErrorMessage(text);
  else if (type === MessageType.Warning) void window.showWarningMessage(text);
  else void window.showInformationMessage(text);
}
