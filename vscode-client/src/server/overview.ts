/** The folders with their sessions and reviews, kept fresh for the views and the Explorer's badges. */

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { projectsAmong, worstFirst } from "../commands/folders";
import type { Folder, Hunk, Review } from "../protocol";
import { reasonOf } from "../text";
import type { Server } from "./server";

// A busy agent changes the status many times a second.
const PAUSE_MS = 500;

export class Overview {
  folders: Folder[] = [];
  /** By folder. */
  reviews = new Map<string, Review>();
  private isStale = false;
  private isFetching = false;
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly server: Server,
    private readonly log: vscode.LogOutputChannel,
  ) {
    server.onDidChange(() => void this.refresh());
  }

  hunk(folder: string, id: unknown): Hunk | undefined {
    const hunks = this.reviews.get(folder)?.entries.flatMap((entry) => entry.hunks);
    return hunks?.find((hunk) => hunk.id === id);
  }

  private async fetchFolders(): Promise<Folder[]> {
    const { folders } = await this.server.call("overview");
    const order = worstFirst(this.server.status).map(({ folder }) => folder);
    const rank = ({ folder }: Folder) => order.indexOf(folder);
    return projectsAmong(folders).sort((a, b) => rank(a) - rank(b));
  }

  private async refresh(): Promise<void> {
    this.isStale = true;
    if (this.isFetching) return;
    this.isFetching = true;
    while (this.isStale) {
      this.isStale = false;
      try {
        const folders = this.server.status ? await this.fetchFolders() : [];
        const reviews = new Map<string, Review>();
        for (const { folder } of folders.filter(({ setUp }) => setUp)) {
          reviews.set(folder, await this.server.call("review", { folder }));
        }
        [this.folders, this.reviews] = [folders, reviews];
        this.changed.fire(undefined);
      } catch (error) {
        this.log.error(reasonOf(error));
      }
      await sleep(PAUSE_MS);
    }
    this.isFetching = false;
  }
}
