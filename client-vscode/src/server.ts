import { EventEmitter } from "vscode";
import {
  DidChangeConfigurationNotification,
  type Middleware,
  State,
} from "vscode-languageclient/node";
import { Client } from "./client";
import { log } from "./log";
import { complain, reason } from "./messages";
import { type ModelStatus, statusNotification, statusRequest } from "./protocol";

export type ServerStatus =
  | ModelStatus
  | { state: "missing" | "installing" | "starting" | "stopped" | "failed"; detail: string };

const MISSING = { state: "missing", detail: "The server is not installed" } as const;
const INSTALLING = { state: "installing", detail: "The server is being installed" } as const;
const STARTING = { state: "starting", detail: "The server is starting" } as const;
const STOPPED = { state: "stopped", detail: "The server is stopped" } as const;
const CRASHED = { state: "failed", detail: "The server keeps crashing" } as const;

/** The server's process and its status. The client restarts it after a crash, up to a limit. */
export class Server {
  private readonly changed = new EventEmitter<void>();
  private client?: Client;
  private queue = Promise.resolve();
  status: ServerStatus = STOPPED;
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly find: () => string | undefined,
    private readonly middleware: Middleware,
  ) {}

  get running(): Client | undefined {
    return this.client?.isRunning() ? this.client : undefined;
  }

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.shutDown(STARTING);
      await this.launch();
    });
  }

  /** Restarts the server around `install`, which may replace its files. */
  reinstall(install: () => Promise<void>): Promise<void> {
    return this.inTurn(async () => {
      await this.shutDown(INSTALLING);
      await install();
      await this.launch();
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.shutDown(STOPPED));
  }

  /** The server answers by asking for the settings. */
  async settingsChanged(): Promise<void> {
    await this.running?.sendNotification(DidChangeConfigurationNotification.type, {
      settings: null,
    });
  }

  /** Why the last request for a suggestion got none, if it did. */
  async silence(): Promise<string | undefined> {
    const client = this.running;
    if (!client) return this.status.detail;
    return (await client.sendRequest(statusRequest, {})).silence ?? undefined;
  }

  private async launch(): Promise<void> {
    const executable = this.find();
    if (!executable) {
      this.set(MISSING);
      return;
    }
    const client = (this.client = new Client(executable, this.middleware));
    const report = (status: ServerStatus) => {
      if (this.client === client) this.set(status);
    };
    client.onNotification(statusNotification, report);
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Starting) report(STARTING);
      else if (newState !== State.Running) report(CRASHED);
    });
    // The client tells the user itself, and may still be trying again.
    await client.start().catch((error: unknown) => log.error(reason(error)));
  }

  private async shutDown(status: ServerStatus): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.set(status);
    // It rejects if the server had crashed or had to be killed, and is gone either way.
    await client?.dispose().catch((error: unknown) => log.warn(reason(error)));
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    return (this.queue = this.queue.then(step).catch((error: unknown) => {
      this.set({ state: "failed", detail: reason(error) });
      complain(reason(error));
    }));
  }

  private set(status: ServerStatus): void {
    if (status.detail !== this.status.detail) log.info(status.detail);
    this.status = status;
    this.changed.fire();
  }
}
