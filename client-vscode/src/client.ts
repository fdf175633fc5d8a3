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
import { addImports } from "./imports";
import { log } from "./log";
import { withoutLinks } from "./messages";
import { WORKING_FOLDER } from "./programs";
import { serverSettings } from "./settings";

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

  /** The status item already shows the model's progress. */
  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    delete params.capabilities.window?.workDoneProgress;
  }
}

function showMessage({ type, message }: ShowMessageParams): void {
  const text = withoutLinks(message);
  if (type === MessageType.Error) void window.showErrorMessage(text);
  else if (type === MessageType.Warning) void window.showWarningMessage(text);
  else void window.showInformationMessage(text);
}
