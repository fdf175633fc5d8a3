import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";

export const ROOT = path.resolve(__dirname, "../..");
export const MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";

const SETTINGS = {
  "wellform.model": MODEL,
  "chat.disableAIFeatures": true,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "remote.autoForwardPorts": false,
  "security.workspace.trust.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

const ISOLATION = {
  EXTENSIONS_GALLERY: "{}", // or VS Code would ask another host for extensions
  VSCODE_CLI: "1", // or a login shell's PATH would replace ours
};

export type Files = Record<string, string | object>;

export interface Setup {
  /** Whether the checkout's server is on PATH. */
  serverOnPath: boolean;
  settings?: object;
  env?: NodeJS.ProcessEnv;
}

/** VS Code on loopback with the packaged extension, and a home of its own. */
export class CodeServer {
  private process?: ChildProcess;
  readonly home = fs.mkdtempSync(path.join(tmpdir(), "wellform-"));
  url = "";

  async start({ serverOnPath, settings, env }: Setup): Promise<void> {
    this.write({ "data/User/settings.json": { ...SETTINGS, ...settings } });
    if (serverOnPath) {
      this.program("bin/wellform", `echo $$ >"$0.pid"; exec '${ROOT}/.venv/bin/wellform' "$@"`);
    }
    const folders = [this.path("bin"), editors(), ...foldersWithoutServer()];
    env = { ...process.env, ...ISOLATION, PATH: folders.join(path.delimiter), ...env };
    const places = [
      `--config=${this.path("config.yaml")}`,
      `--user-data-dir=${this.path("data")}`,
      `--extensions-dir=${this.path("extensions")}`,
    ];
    const vsix = path.join(ROOT, "client-vscode/wellform.vsix");
    execFileSync("code-server", [...places, `--install-extension=${vsix}`], { env });
    const local = ["--bind-addr=127.0.0.1:0", "--auth=none"];
    const quiet = ["--disable-telemetry", "--disable-update-check"];
    const child = spawn("code-server", [...places, ...local, ...quiet], { env, detached: true });
    this.process = child;
    child.stderr.resume();
    for await (const line of createInterface({ input: child.stdout })) {
      this.url = /HTTP server listening on (\S+)/.exec(line)?.[1] ?? "";
      if (this.url) break;
    }
    if (!this.url) throw new Error("code-server did not start");
    child.stdout.resume();
  }

  async stop(): Promise<void> {
    if (this.process?.pid && this.process.exitCode === null) {
      process.kill(-this.process.pid, "SIGKILL");
      await once(this.process, "exit");
    }
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }

  /** The process of the language server that was started last. */
  serverId(): number {
    return Number(this.read("bin/wellform.pid"));
  }

  /** What the extension has written to its log. */
  log(): string {
    const files = fs.readdirSync(this.path("data/logs"), { recursive: true, encoding: "utf8" });
    const ours = files.filter((file) => path.basename(file) === "Wellform.log");
    return ours.map((file) => this.read(`data/logs/${file}`)).join("");
  }

  path(name: string): string {
    return path.join(this.home, name);
  }

  read(name: string): string {
    return fs.readFileSync(this.path(name), "utf8");
  }

  write(files: Files): void {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
      const text = typeof content === "string" ? content : JSON.stringify(content);
      fs.writeFileSync(this.path(name), text);
    }
  }

  program(name: string, script: string): string {
    this.write({ [name]: `#!/bin/sh\n${script}\n` });
    fs.chmodSync(this.path(name), 0o755);
    return this.path(name);
  }
}

function foldersWithoutServer(): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return folders.filter((folder) => !fs.existsSync(path.join(folder, "wellform")));
}

function editors(): string {
  const prefix = process.env.WELLFORM_EDITORS;
  if (!prefix) throw new Error("WELLFORM_EDITORS is not set: run `make test-editors`");
  return path.join(prefix, "bin");
}
