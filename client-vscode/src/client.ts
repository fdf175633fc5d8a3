import { Uri, window } from "vscode";
import {
  CompletionRequest,
  type DynamicFeature,
  type InitializeParams,
  LanguageClient,
  MessageType,
  type Middleware,
  RevealOutputChannelOn,
  ShowMessageNotification,
  type ShowMessageParams,
  type StaticFeature,
} from "vscode-languageclient/node";
import { log } from "./log";
import { withoutLinks } from "./messages";
import { WORKING_FOLDER } from "./programs";
import { serverSettings } from "./settings";

const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];

export const DOCUMENTS = SCHEMES.map((scheme) => ({ scheme, language: "python" }));

export class Client extends LanguageClient {
  constructor(executable: string, middleware: Middleware) {
    super(
      "wellform",
      "Wellform",
      { command: executable, args: ["serve"], options: { cwd: WORKING_FOLDER } },
      {
        documentSelector: DOCUMENTS,
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: {
          ...middleware,
          workspace: {
            configuration: ({ items }) =>
              items.map(({ scopeUri }) =>
                serverSettings(scopeUri ? Uri.parse(scopeUri) : undefined),
              ),
          },
        },
      },
    );
    this.onNotification(ShowMessageNotification.type, showMessage);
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
