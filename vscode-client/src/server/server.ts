/** Keeps the language server running, and knows its latest status. */

import * as vscode from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import type { Options, Results, Status } from "../protocol";
import { reasonOf } from "../text";
import { Client } from "./client";
import { findServer } from "./locate";

export type State =
  | { kind: "idle" | "missing" | "starting" | "restarting" }
  | { kind: "failed"; reason: string }
  | { kind: "running"; status: Status };

const RETRY_SECONDS = [1, 2, 5, 10];
// A server that ran this long before it died gets all its retries again.
const STEADY_MS = 60_000;

export class UnavailableError extends Error {}

/** What the server adds to an error: whether it can be overruled, and the files to save first. */
export function errorData(error: unknown): { forceable?: boolean; unsaved?: string[] } {
  return error instanceof ResponseError ? ((error.data as object | undefined) ?? {}) : {};
}

export class Server {
  state: State = { kind: "idle" };
  program?: string;
  private client?: Client;
  private failures = 0;
  private retry?: NodeJS.Timeout;
  private readonly changed = new vscode.EventEmitter<State>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly log: vscode.LogOutputChannel) {}

  get status(): Status | undefined {
    return this.state.kind === "running" ? this.state.status : undefined;
  }

  get commands(): string[] {
    return this.client?.commands ?? [];
  }

  async restart(): Promise<void> {
    this.set({ kind: "starting" });
    await this.stop();
    this.failures = 0;
    this.launch();
  }

  async stop(): Promise<void> {
    clearTimeout(this.retry);
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(reasonOf(error));
    });
  }

  /** Waits for a server that is on its way up. */
  async ready(): Promise<Status> {
    while (this.state.kind === "starting" || this.state.kind === "restarting") {
      await new Promise<void>((resolve) => {
        const listening = this.onDidChange(() => {
          listening.dispose();
          resolve();
        });
      });
    }
    if (!this.status) throw new UnavailableError("The server is not running.");
    return this.status;
  }

  /** Runs a command for its result alone: the server opens, asks and shows nothing. */
  async call<Name extends keyof Results>(name: Name, options?: Options): Promise<Results[Name]> {
    const result = await this.execute(`nightledger.${name}`, { ...options, quiet: true });
    return result as Results[Name];
  }

  async execute(command: string, ...args: unknown[]): Promise<unknown> {
    await this.ready();
    try {
      return await this.client?.execute(command, args);
    } catch (error) {
      if (!(await savedFirst(errorData(error).unsaved ?? []))) throw error;
      return this.client?.execute(command, args);
    }
  }

  async notify(method: string, params: object): Promise<void> {
    if (this.status) await this.client?.sendNotification(method, params);
  }

  private launch(): void {
    // Two restarts at once must not leave two servers.
    if (this.client) return;
    try {
      this.program = findServer();
    } catch (error) {
      this.set({ kind: "failed", reason: reasonOf(error) });
      return;
    }
    if (!vscode.workspace.workspaceFolders?.length) this.set({ kind: "idle" });
    else if (this.program) this.connect(this.program);
    else this.set({ kind: "missing" });
  }

  private connect(program: string): void {
    this.log.info(`Starting ${program}`);
    const started = Date.now();
    const onLost = () => {
      if (this.client === client) this.recover(Date.now() - started);
    };
    const client: Client = new Client(program, this.log, onLost);
    this.client = client;
    client.onNotification("nightledger/status", (status: Status) => {
      if (this.client === client) this.set({ kind: "running", status });
    });
    client.start().catch(onLost);
  }

  private recover(uptime: number): void {
    this.client = undefined;
    if (uptime > STEADY_MS) this.failures = 0;
    const seconds = RETRY_SECONDS[this.failures++];
    if (seconds === undefined) {
      this.set({ kind: "failed", reason: "The Nightledger server keeps stopping." });
      return;
    }
    this.set({ kind: "restarting" });
    this.retry = setTimeout(() => {
      this.launch();
    }, seconds * 1000);
  }

  private set(state: State): void {
    this.state = state;
    this.changed.fire(state);
  }
}

/** Whether the person had these files saved, so that the command can be tried again. */
async function savedFirst(uris: string[]): Promise<boolean> {
  const dirty = vscode.workspace.textDocuments.filter((it) => uris.includes(it.uri.toString()));
  if (!dirty.length) return false;
  const names = dirty.map((it) => vscode.workspace.asRelativePath(it.uri)).join(", ");
  const detail = "This writes to the file. Once saved, your own changes are kept as yours.";
  const question = `Save ${names} first?`;
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Save"))) {
    return false;
  }
  return (await Promise.all(dirty.map(async (it) => it.save()))).every(Boolean);
}
