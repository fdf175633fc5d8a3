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

const CRASH_LIMIT = 4;
const CRASH_MEMORY_MS = 10 * 60_000;

/** The server's process and its status. A crash restarts it, unless that keeps happening. */
export class Server {
  private readonly changed = new EventEmitter<void>();
  private client?: Client;
  private crashes: number[] = [];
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
    this.crashes = [];
    return this.inTurn(async () => {
      await this.shutDown(STARTING);
      this.launch();
    });
  }

  /** Restarts the server around `install`, which may replace its files. */
  reinstall(install: () => Promise<void>): Promise<void> {
    return this.inTurn(async () => {
      await this.shutDown(INSTALLING);
      await install();
      this.launch();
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

  /** Why the last request for a suggestion got none, as of the last `refresh`. */
  get silence(): string | undefined {
    return "silence" in this.status ? (this.status.silence ?? undefined) : this.status.detail;
  }

  async refresh(): Promise<void> {
    const client = this.running;
    const status = await client?.sendRequest(statusRequest, {}).catch(() => undefined);
    if (status && this.client === client) this.set(status);
  }

  private launch(): void {
    const executable = this.find();
    if (!executable) {
      this.set(MISSING);
      return;
    }
    const client = (this.client = new Client(executable, this.middleware));
    client.onNotification(statusNotification, (status) => {
      if (this.client === client) this.set(status);
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) this.crashed(client);
    });
    // Not awaited, so that a server that never answers can still be stopped.
    client.start().catch(() => this.crashed(client));
  }

  private crashed(client: Client): void {
    if (this.client !== client) return;
    this.client = undefined;
    const now = Date.now();
    this.crashes = [...this.crashes.filter((then) => now - then < CRASH_MEMORY_MS), now];
    void this.inTurn(async () => {
      await release(client);
      if (this.crashes.length >= CRASH_LIMIT) {
        throw new Error("the server keeps crashing, so it was not started again");
      }
      await this.shutDown(STARTING);
      this.launch();
    });
  }

  private async shutDown(status: ServerStatus): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.set(status);
    if (client) await release(client);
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

/** Disposing rejects if the server had crashed or had to be killed, and it is gone either way. */
async function release(client: Client): Promise<void> {
  await client.dispose().catch((error: unknown) => log.debug(reason(error)));
}
