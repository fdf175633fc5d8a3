/** Finding and running other programs, never through a shell. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { workspace } from "vscode";
import { log } from "./log";

export const WINDOWS = process.platform === "win32";

/** Not the workspace, where a folder could pose as a module or as the model. */
export const WORKING_FOLDER = homedir();

/** The program that a name on PATH or a path stands for, if there is one. */
export function locate(command: string): string | undefined {
  const root = workspace.isTrusted ? workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
  const spelled = command.replace(/^~(?=[\\/])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
  const places =
    spelled === path.basename(spelled)
      ? (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, spelled))
      : [root ? path.resolve(root, spelled) : spelled];
  return places
    .filter((place) => path.isAbsolute(place))
    .map((place) => (WINDOWS && !path.extname(place) ? `${place}.exe` : place))
    .find(isProgram);
}

/** Logs the program's output. If it fails, the error's message is its own last one. */
export async function run(
  program: string,
  args: string[],
  signal: AbortSignal,
  onLine?: (line: string) => void,
): Promise<void> {
  log.info(`Running ${program} ${args.join(" ")}`);
  const child = spawn(program, args, { cwd: WORKING_FOLDER, signal, windowsHide: true });
  child.stdin.end();
  let complaint = `${path.basename(program)} failed`;
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (raw) => {
      const line = stripVTControlCharacters(raw).trim();
      if (!line) return;
      if (/^error/i.test(line)) complaint = line;
      log.info(line);
      onLine?.(line);
    });
  }
  await once(child, "close");
  if (child.exitCode !== 0) throw new Error(complaint);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
