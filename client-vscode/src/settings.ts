import * as path from "node:path";
import { type Uri, workspace } from "vscode";
import manifest from "../package.json";
import { WORKING_FOLDER } from "./programs";

const SECTION = "wellform";
const RESTRICTED = manifest.capabilities.untrustedWorkspaces.restrictedConfigurations;
const [SERVER, EXTENSION] = manifest.contributes.configuration;

type Table = Record<string, unknown>;

/** The editor's defaults are left out, since they would override the project's pyproject.toml. */
export function serverSettings(scope?: Uri): Table {
  const settings: Table = {};
  for (const id of Object.keys(SERVER?.properties ?? {})) {
    const value = chosen(id, scope);
    if (value !== undefined) put(settings, id.split(".").slice(1), value);
  }
  return settings;
}

export function extensionSetting(key: "executable" | "python" | "torch-index"): string {
  const id = `${SECTION}.${key}` as const;
  const value = chosen(id);
  return typeof value === "string" && value ? value : (EXTENSION?.properties[id]?.default ?? "");
}

/** Whether the settings ask for more than the default models, which run without PyTorch. */
export function mayNeedTorch(): boolean {
  return ["model", "tree-model", "runtime", "device"].some((key) => chosen(`${SECTION}.${key}`));
}

function chosen(id: string, scope?: Uri): unknown {
  const values = workspace.getConfiguration(undefined, scope).inspect(id);
  // VS Code restricts by the key as written, which a nested `"wellform": {...}` gets around.
  if (!workspace.isTrusted && RESTRICTED.includes(id)) return outsideWorkspace(values?.globalValue);
  return values?.workspaceFolderValue ?? values?.workspaceValue ?? values?.globalValue;
}

/** The server would look for `./model` in the workspace. */
function outsideWorkspace(value: unknown): unknown {
  const isRelative = typeof value === "string" && value.startsWith(".");
  return isRelative ? path.resolve(WORKING_FOLDER, value) : value;
}

function put(table: Table, [key = "", ...rest]: string[], value: unknown): void {
  if (rest.length === 0) table[key] = value;
  else put((table[key] ??= {}) as Table, rest, value);
}
