/** Which project a command is for. */

import * as path from "node:path";
import * as vscode from "vscode";
import type { Health, Options, Status } from "../protocol";
import { inert, isDamaged, toReview } from "../text";

export type InFolder = Options & { folder: string };

export class NotSetUpError extends Error {}

/** The projects that are set up, from the one that is worst off. */
export function worstFirst(status?: Status): Status["folders"] {
  const weight = (it: Health) =>
    isDamaged(it.chain) ? Infinity : (it.recording && !it.recorderDied ? 0 : 1e6) + toReview(it);
  const folders = status?.folders.filter(({ setUp }) => setUp) ?? [];
  return folders.sort((a, b) => weight(b) - weight(a) || 0);
}

/** Without a folder that only holds projects, and is none itself. */
export function projectsAmong<T extends { folder: string; setUp: boolean }>(folders: T[]): T[] {
  const holdsOthers = (outer: T) =>
    folders.some(({ folder }) => folder.startsWith(path.join(outer.folder, path.sep)));
  return folders.filter((it) => it.setUp || !holdsOthers(it));
}

/** Asks if there is a choice, and gives undefined if the person makes none. */
export async function inFolder(
  status: Status,
  options: Options,
  { mustBeSetUp = true } = {},
): Promise<InFolder | undefined> {
  if (options.folder) {
    const isUri = options.folder.startsWith("file:");
    return { ...options, folder: isUri ? vscode.Uri.parse(options.folder).fsPath : options.folder };
  }
  const choices = (mustBeSetUp ? worstFirst(status) : status.folders).map(
    ({ folder, chain, text }) => ({
      folder,
      label: inert(path.basename(folder)),
      description: isDamaged(chain) ? `$(error) ledger ${chain.state}` : text,
      detail: inert(folder),
    }),
  );
  if (!choices.length) throw new NotSetUpError("Recording is not set up here yet.");
  const chosen =
    choices.length === 1
      ? choices[0]
      : await vscode.window.showQuickPick(choices, {
          placeHolder: "In which project?",
          ignoreFocusOut: true,
        });
  return chosen && { ...options, folder: chosen.folder };
}
