/** Which files the person has looked at. A tick holds for one version, so a change clears it. */

import * as vscode from "vscode";
import type { FileChange } from "../protocol";

const KEY = "nightledger.viewed";
const MAX_KEPT = 5000;

export class Viewed {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChange = this.changed.event;
  private readonly ticks: Set<string>;

  constructor(private readonly state: vscode.Memento) {
    this.ticks = new Set(state.get<string[]>(KEY));
  }

  has(folder: string, change: FileChange): boolean {
    return this.ticks.has(tickOf(folder, change));
  }

  async set(folder: string, change: FileChange, isViewed: boolean): Promise<void> {
    if (this.has(folder, change) === isViewed) return;
    this.ticks[isViewed ? "add" : "delete"](tickOf(folder, change));
    this.changed.fire(undefined);
    await this.state.update(KEY, [...this.ticks].slice(-MAX_KEPT));
  }
}

function tickOf(folder: string, { worktree, branch, path, after }: FileChange): string {
  return JSON.stringify([worktree ?? folder, branch, path, after?.blob, after?.executable]);
}
