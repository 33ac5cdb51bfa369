/** The rows of the side view. */

import * as path from "node:path";
import * as vscode from "vscode";
import type { Agent, Change, Folder, Options, Session, Severity } from "../protocol";
import { count, when } from "../text";

/** `target` is what the row's buttons act on, and `contextValue` says which of them it has. */
export interface Item extends vscode.TreeItem {
  target?: Options;
  children?: Item[];
}

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const icon = (name: string, colour: string) =>
  new vscode.ThemeIcon(name, new vscode.ThemeColor(colour));
export const GOOD = icon("pass", "testing.iconPassed");
export const SEVERITIES: Record<Severity, vscode.ThemeIcon> = {
  error: icon("error", "problemsErrorIcon.foreground"),
  warning: icon("warning", "problemsWarningIcon.foreground"),
  info: icon("info", "problemsInfoIcon.foreground"),
};
const VERDICTS = { clean: GOOD, attention: SEVERITIES.warning, untrusted: SEVERITIES.error };

export function topItems(folders: Folder[]): Item[] {
  // With no rows, the view shows its welcome text.
  if (!folders.some((folder) => folder.setUp)) return [];
  if (folders.length === 1) return folders.flatMap(folderItems);
  return folders.map((folder) => ({
    id: folder.folder,
    label: path.basename(folder.folder),
    iconPath: new vscode.ThemeIcon("root-folder"),
    collapsibleState: Expanded,
    children: folderItems(folder),
  }));
}

function folderItems(folder: Folder): Item[] {
  if (!folder.setUp) return [repairItem(folder, "Not set up")];
  const sessions = folder.sessions.map((session) => sessionItem(folder, session));
  const none = { label: "No session yet", description: "start your agent in this folder" };
  return [
    ...folder.agents.map((agent) => agentItem(folder, agent)),
    ...(sessions.length ? sessions : [none]),
  ];
}

function repairItem({ folder }: Folder, label: string): Item {
  return {
    label,
    description: "not recorded; click to set up",
    iconPath: icon("circle-slash", "problemsWarningIcon.foreground"),
    command: run("init", { folder }),
    contextValue: "repairable",
    target: { folder },
  };
}

function agentItem(folder: Folder, agent: Agent): Item {
  if (!agent.installed) return repairItem(folder, agent.title);
  const item = { label: agent.title, command: run("doctor", { folder: folder.folder }) };
  if (!folder.recording) {
    return { ...item, description: "not recorded; click to see why", iconPath: SEVERITIES.warning };
  }
  if (folder.recorder.died) {
    return { ...item, description: "the recorder died; restarting", iconPath: SEVERITIES.warning };
  }
  const description = folder.recorder.running ? "recording" : "recorded from its next event";
  return { ...item, description, iconPath: icon("record", "testing.iconPassed") };
}

function sessionItem({ folder }: Folder, session: Session): Item {
  const id = `${folder}#${session.session ?? ""}`;
  const target = { folder, session: session.session ?? undefined };
  const children: Item[] = session.changes.map((change) => fileItem(target, change));
  const rest = session.totals.changes - children.length;
  if (rest) children.push({ label: `and ${count(rest, "more file")}` });
  const notes = [
    session.reviewed ? "reviewed" : session.running && "running",
    session.goal ?? count(session.calls, "call"),
  ];
  return {
    // An id of its own once it has rows, or VS Code would remember it as closed.
    id: children.length ? id : `${id}#empty`,
    label: session.started ? when(session.started) : "The ledger",
    description: notes.filter(Boolean).join(" · "),
    tooltip: [session.goal, session.agent, session.session].filter(Boolean).join("\n"),
    iconPath: VERDICTS[session.verdict],
    collapsibleState: children.length ? Collapsed : undefined,
    contextValue: session.reviewed ? "session" : "session unreviewed",
    target,
    children,
  };
}

function fileItem(of: Options & { folder: string }, change: Change): Item {
  const target = { ...of, path: change.path };
  const folder = path.dirname(change.path);
  return {
    resourceUri: vscode.Uri.file(path.join(of.folder, change.path)),
    description: [folder !== "." && folder, change.status, change.origin, change.branch]
      .filter(Boolean)
      .join(" · "),
    tooltip: `${change.path}\n${change.status}, origin: ${change.origin}`,
    command: run("showDiff", target),
    contextValue: change.branch
      ? undefined
      : change.status === "deleted"
        ? "file"
        : "file openable",
    target,
  };
}

function run(name: string, options: Options): vscode.Command {
  return { title: name, command: `nightledger.${name}`, arguments: [options] };
}

/** The rows of each project that is set up, under its name if there are several. */
export async function perFolder(
  all: Folder[],
  rowsOf: (folder: string) => Promise<Item[]>,
): Promise<Item[]> {
  const folders = all.filter(({ setUp }) => setUp);
  const rows = await Promise.all(folders.map(({ folder }) => rowsOf(folder)));
  if (folders.length === 1) return rows.flat();
  return folders.map(({ folder }, index) => ({
    id: folder,
    label: path.basename(folder),
    collapsibleState: Expanded,
    children: rows[index],
  }));
}
