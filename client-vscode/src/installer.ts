import { ProgressLocation, window } from "vscode";
import type { Environment } from "./environment";
import { log } from "./log";
import { complain, reason } from "./messages";
import { locate, run } from "./programs";
import type { Server } from "./server";
import { extensionSetting } from "./settings";

const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const VERSION_CHECK = "import sys; print(sys.version); sys.exit(sys.version_info < (3, 11))";

const FIRST_OFFER =
  "Wellform needs to install its server, apart from your project. It downloads about 0.4 GB of " +
  "Python packages and a 0.7 GB model, and takes 3 GB of disk.";
const UPDATE_OFFER =
  "Wellform needs to install its server again for this version of the extension. It downloads " +
  "up to 0.4 GB of Python packages.";
const CUDA_OFFER =
  "Wellform could not get the CPU build of PyTorch. The CUDA build works too, but it is about " +
  "3 GB more to download.";

/** The conversation with the user that fills the extension's environment. */
export class Installer {
  private underway?: AbortController;

  constructor(
    private readonly environment: Environment,
    private readonly server: Server,
  ) {}

  async offer(): Promise<void> {
    const wasInstalled = this.environment.server();
    const offer = this.environment.exists ? UPDATE_OFFER : FIRST_OFFER;
    const choice = await window.showInformationMessage(offer, "Install", "Not Now");
    if (choice !== "Install" || this.underway) return;
    // Every window asks, and another one may have done the work since.
    if (!wasInstalled && this.environment.server()) return this.server.restart();
    const { signal } = (this.underway = new AbortController());
    await this.server.reinstall(() => this.installWithProgress(signal));
    this.underway = undefined;
  }

  cancel(): void {
    this.underway?.abort();
  }

  private async installWithProgress(signal: AbortSignal): Promise<void> {
    const options = { location: ProgressLocation.Notification, title: "Installing Wellform" };
    await window.withProgress({ ...options, cancellable: true }, async (progress, token) => {
      token.onCancellationRequested(() => this.cancel());
      try {
        await this.install(signal, (message) => progress.report({ message }));
      } catch (error) {
        if (signal.aborted) log.info("The install was cancelled");
        else complain(`the server could not be installed: ${reason(error)}`);
        if (!this.environment.server()) await this.environment.remove();
      }
    });
  }

  private async install(signal: AbortSignal, report: (step: string) => void): Promise<void> {
    report("creating its environment");
    await this.environment.create(await findPython(signal), signal);
    // Elsewhere, the build on PyPI is the CPU one.
    if (process.platform === "linux") {
      report("getting PyTorch");
      await this.installCpuTorch(signal);
    }
    signal.throwIfAborted();
    await this.environment.installServer(signal, (line) => {
      const name = /^Collecting ([\w.-]+)/.exec(line)?.[1];
      if (name) report(`getting ${name}`);
      else if (line.startsWith("Installing collected")) report("unpacking the packages");
    });
  }

  private async installCpuTorch(signal: AbortSignal): Promise<void> {
    try {
      await this.environment.installTorch(extensionSetting("torch-index"), signal);
    } catch {
      signal.throwIfAborted();
      const agreed = await window.showWarningMessage(CUDA_OFFER, { modal: true }, "Download");
      if (!agreed) this.cancel();
    }
  }
}

async function findPython(signal: AbortSignal): Promise<string> {
  const setting = extensionSetting("python");
  for (const python of (setting ? [setting] : PYTHONS).flatMap((name) => locate(name) ?? [])) {
    try {
      await run(python, ["-I", "-c", VERSION_CHECK], signal);
      return python;
    } catch {
      signal.throwIfAborted();
    }
  }
  throw new Error(
    setting
      ? `the setting wellform.python names no Python 3.11 or later: ${setting}`
      : "there is no Python 3.11 or later on PATH. Install one, or set wellform.python",
  );
}
