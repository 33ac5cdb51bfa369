/**
 * Tell the server when the person discards changes in the Git view.
 *
 * No event says so, and an agent's own `git checkout` leaves the same files. But the Git extension
 * logs each command that it runs itself.
 */

import * as fs from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server/server";

/** What this needs of the Git extension's API. */
interface Repository {
  rootUri: vscode.Uri;
  state: {
    workingTreeChanges: { uri: vscode.Uri }[];
    untrackedChanges?: { uri: vscode.Uri }[];
    onDidChange: vscode.Event<void>;
  };
}

interface Git {
  enabled: boolean;
  onDidChangeEnablement: vscode.Event<boolean>;
  getAPI(version: 1): { repositories: Repository[]; onDidOpenRepository: vscode.Event<Repository> };
}

const DISCARD =
  /^(\S+ \S+) \[info\] > git (?:checkout|clean|restore)(?: -\w+)* -- (.*) \[\d+ms\]/gm;
const RECENT_MS = 20_000;
const TAIL_BYTES = 2 ** 18;

export async function reportDiscards(
  context: vscode.ExtensionContext,
  server: Server,
): Promise<void> {
  const log = path.join(context.logUri.fsPath, "..", "vscode.git", "Git.log");
  const follow = ({ rootUri, state }: Repository) => {
    const changed = () =>
      [...state.workingTreeChanges, ...(state.untrackedChanges ?? [])].map((it) => it.uri.fsPath);
    let before = changed();
    const look = async () => {
      const now = new Set(changed());
      const gone = before.filter((file) => !now.has(file));
      before = [...now];
      for (const words of gone.length ? await recentDiscards(log) : []) {
        const names = (file: string) => [file, path.relative(rootUri.fsPath, file)];
        const files = gone
          .filter((file) => names(file).some((it) => words.includes(` ${slashed(it)} `)))
          .map((file) => ({ uri: vscode.Uri.file(file).toString() }));
        if (files.length) await server.notify("nightledger/didDiscardFiles", { files });
      }
    };
    context.subscriptions.push(state.onDidChange(() => void look()));
  };
  const git = await vscode.extensions.getExtension<Git>("vscode.git")?.activate();
  const start = (enabled?: boolean) => {
    if (!git || !enabled) return;
    const api = git.getAPI(1);
    api.repositories.forEach(follow);
    context.subscriptions.push(api.onDidOpenRepository(follow));
  };
  start(git?.enabled);
  if (git) context.subscriptions.push(git.onDidChangeEnablement(start));
}

async function recentDiscards(log: string): Promise<string[]> {
  const tail = (await fs.readFile(log).catch(() => Buffer.of())).subarray(-TAIL_BYTES).toString();
  return [...tail.matchAll(DISCARD)]
    .filter(([, time = ""]) => Date.now() - Date.parse(time) < RECENT_MS)
    .map(([, , words = ""]) => ` ${slashed(words)} `);
}

function slashed(text: string): string {
  return text.replaceAll(path.sep, "/");
}
