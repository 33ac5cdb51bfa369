/** A change in the editor's own diff views: one file, or the whole night. */

import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import type { InFolder } from "../commands/folders";
import { tell } from "../messages";
import type { FileChange, Side } from "../protocol";
import type { Server } from "../server/server";
import { type Version, versionUri } from "./versions";

// The editor tells no more than its title of a tab that compares two images.
let lastShown: { title: string; after: vscode.Uri } | undefined;

/** The file of the active tab, or its right side. */
export function activeUri(): vscode.Uri | undefined {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  const { uri, modified } = (tab?.input ?? {}) as { uri?: vscode.Uri; modified?: vscode.Uri };
  const compared = tab?.label === lastShown?.title ? lastShown?.after : undefined;
  return modified ?? uri ?? compared ?? vscode.window.activeTextEditor?.document.uri;
}

/** The file itself, if the change is in a worktree that still has it. */
export function fileOf(folder: string, change: FileChange): vscode.Uri | undefined {
  const file = path.join(change.worktree ?? folder, change.path);
  return change.after && !change.branch && fs.existsSync(file) ? vscode.Uri.file(file) : undefined;
}

/** Gives the URI of the right side. A `hunk` without lines is shown for what it alone changed. */
export async function showChange(
  folder: string,
  change: FileChange,
  { line, hunk }: { line?: number; hunk?: Version["hunk"] } = {},
): Promise<vscode.Uri> {
  const [before, after] = sidesOf(folder, change, hunk);
  const from = change.from ? `${change.from} → ` : "";
  const now = change.branch ? `on ${change.branch}` : change.after ? "now" : "deleted";
  const title = `${from}${path.basename(change.path)} (before ↔ ${now})`;
  const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
  lastShown = { title, after };
  await vscode.commands.executeCommand("vscode.diff", before, after, title, { selection });
  return after;
}

export async function showDiff(server: Server, options: InFolder): Promise<void> {
  const { folder, session, path: named, line } = options;
  if (!named) return showAll(server, options);
  const [change] = (await server.call("changes", { folder, session, path: named })).files;
  if (!change) throw new Error("The agents have left no change there.");
  await showChange(folder, change, { line: typeof line === "number" ? line : undefined });
}

export async function showAll(server: Server, { folder, session }: InFolder): Promise<void> {
  const { files } = await server.call("changes", { folder, session });
  const rows = files.map((change) => {
    const [before, after] = sidesOf(folder, change);
    return [after, change.before ? before : undefined, change.after ? after : undefined];
  });
  if (!rows.length) tell("info", "The agents have left no change.");
  else await vscode.commands.executeCommand("vscode.changes", "The night's changes", rows);
}

function sidesOf(
  folder: string,
  change: FileChange,
  hunk?: Version["hunk"],
): [vscode.Uri, vscode.Uri] {
  const { before, after } = change;
  const oldPath = change.from ?? change.path;
  const newPath = change.branch ? `${change.branch}/${change.path}` : change.path;
  const isOfForm = change.from !== null || before?.executable !== after?.executable;
  if (before && after && isOfForm && (before.blob === after.blob || (hunk && !hunk.lines))) {
    // The content would show no difference, or not this one.
    const form = (name: string, { executable }: Side) =>
      `name: ${name}\nexecutable: ${executable ? "yes" : "no"}\n`;
    return [
      versionUri(`${oldPath} (name and mode)`, { folder, text: form(oldPath, before) }),
      versionUri(`${newPath} (name and mode)`, { folder, text: form(change.path, after), hunk }),
    ];
  }
  const content = (side: Side | null) =>
    side?.blob ? { blob: side.blob } : { text: side ? "This content is not stored.\n" : "" };
  // Another worktree's file has lenses only if that is open as a project, so it is shown stored.
  const file = change.worktree ? undefined : fileOf(folder, change);
  return [
    versionUri(oldPath, { folder, ...content(before) }),
    file ?? versionUri(newPath, { folder, ...content(after), hunk }),
  ];
}
