import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import * as path from "node:path";
import type { ExtensionContext } from "vscode";
import { locate, run, WINDOWS } from "./programs";

/** The extension's own virtual environment, for the wheel that came in the .vsix. */
export class Environment {
  private readonly folder: string;
  private readonly bundled: string;

  constructor(context: ExtensionContext) {
    this.folder = path.join(context.globalStorageUri.fsPath, "environment");
    this.bundled = context.asAbsolutePath("bundled");
  }

  get exists(): boolean {
    return existsSync(this.folder);
  }

  /** Its server, unless the install was cut short or is that of another version. */
  server(): string | undefined {
    const usable = existsSync(this.receipt()) && locate(this.script("python"));
    return usable ? locate(this.script("wellform")) : undefined;
  }

  async create(python: string, signal: AbortSignal): Promise<void> {
    await run(python, ["-I", "-m", "venv", "--clear", this.folder], signal);
  }

  /** Its dependencies are left for the wheel to bring, from the user's usual index. */
  async installTorch(index: string, signal: AbortSignal): Promise<void> {
    await this.pip(["--no-deps", "--retries=1", `--index-url=${index}`, "torch"], signal);
  }

  async installServer(signal: AbortSignal, onLine: (line: string) => void): Promise<void> {
    await this.pip([this.wheel()], signal, onLine);
    await writeFile(this.receipt(), "");
  }

  async remove(): Promise<void> {
    await rm(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  private pip(args: string[], signal: AbortSignal, onLine?: (line: string) => void) {
    const install = ["-I", "-m", "pip", "install", "--no-input", "--disable-pip-version-check"];
    const constraints = `--constraint=${path.join(this.bundled, "constraints.txt")}`;
    return run(this.script("python"), [...install, constraints, ...args], signal, onLine);
  }

  private script(name: string): string {
    return path.join(this.folder, ...(WINDOWS ? ["Scripts", `${name}.exe`] : ["bin", name]));
  }

  private wheel(): string {
    const name = readdirSync(this.bundled).find((file) => file.endsWith(".whl"));
    if (!name) throw new Error("this build of the extension holds no server to install");
    return path.join(this.bundled, name);
  }

  private receipt(): string {
    const digest = createHash("sha256").update(readFileSync(this.wheel())).digest("hex");
    return path.join(this.folder, `installed-${digest}`);
  }
}
