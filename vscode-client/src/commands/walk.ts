/** Going through the night hunk by hunk. The server decides what is next, and this shows it. */

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Hunk, Options, Step } from "../protocol";
import { errorData, type Server } from "../server/server";
import { count, reasonOf, toReview, wrapped } from "../text";
import { activeUri, fileOf, showChange } from "../views/diffs";
import { VERSION_SCHEME, versionOf, versionUri } from "../views/versions";
import type { Viewed } from "../views/viewed";
import { inFolder, worstFirst } from "./folders";

type Move = "acceptHunk" | "revertHunk" | "undoDecision" | "nextHunk";

const RELOAD_MS = 1500;

export class Walk {
  private folder?: string;
  /** The project of each decision that was not undone, the latest last. */
  private readonly decidedIn: string[] = [];

  constructor(
    private readonly server: Server,
    private readonly viewed: Viewed,
  ) {}

  /** On the hunks that `given` names, or else on the one at the cursor. Then on to the next. */
  async move(name: Move, given: Options = {}, { stay = false } = {}): Promise<void> {
    const here = given.hunk ? {} : this.here(name);
    const options = await inFolder(await this.server.ready(), { ...here, ...given });
    if (!options) return;
    this.folder = options.folder;
    const writes = name === "revertHunk" || name === "undoDecision";
    const document = vscode.window.activeTextEditor?.document;
    const version = document?.version;
    let step = await this.insisting(name, options);
    if (!step) return;
    if (name === "undoDecision") this.decidedIn.pop();
    else if (name !== "nextHunk") this.decidedIn.push(options.folder);
    const further = !step.hunk && !stay && this.waiting();
    if (further) step = await this.server.call("nextHunk", { folder: further });
    const left = step.left ? `${count(step.left, "change")} left to review` : "All reviewed";
    vscode.window.setStatusBarMessage(`$(checklist) ${left}`, 5000);
    if (stay) return;
    if (!step.hunk) {
      if (activeUri()?.scheme === VERSION_SCHEME) await closeActiveTab();
      return;
    }
    // Until the editor has read the file again, its lines are not where the server says.
    const { change, folder } = step.hunk;
    if (writes && change && document?.uri.fsPath === fileOf(folder, change)?.fsPath) {
      for (let ms = 0; ms < RELOAD_MS && document?.version === version; ms += 25) await sleep(25);
    }
    // Whoever reads the files themselves stays with them.
    const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    const inFile = input instanceof vscode.TabInputText && input.uri.scheme === "file";
    await this.show(step.hunk, { asDiff: !inFile, line: step.line });
  }

  /** `line` is where it is in the buffer, if that is known. */
  async show(
    hunk: Hunk,
    { asDiff = true, line: given }: { asDiff?: boolean; line?: number | null } = {},
  ): Promise<void> {
    const { folder, change, id, lines, canAccept, canRevert, isDeletion } = hunk;
    const reason = change ? hunk.messages.join(" ") : undefined;
    const acts = { id, lines, canAccept, canRevert, isDeletion, reason };
    this.folder = folder;
    if (!change) {
      const told = [hunk.path ?? "", ...hunk.messages, hunk.advice].filter(Boolean);
      const text = `${told.map(wrapped).join("\n\n")}\n`;
      await open(versionUri(`${hunk.codes[0] ?? ""}.txt`, { folder, text, hunk: acts }));
      return;
    }
    await this.viewed.set(folder, change, true);
    const file = change.worktree ? undefined : fileOf(folder, change);
    const line = given ?? lines?.[0];
    if (isDeletion && change.before?.blob) {
      await open(versionUri(change.path, { folder, blob: change.before.blob, hunk: acts }));
    } else if (file && line && !asDiff) {
      const selection = new vscode.Range(line - 1, 0, line - 1, 0);
      await vscode.window.showTextDocument(file, { selection });
    } else await showChange(folder, change, { line, hunk: acts });
  }

  /** The worst of the projects that have something to review. */
  private waiting(): string | undefined {
    return worstFirst(this.server.status).find((it) => toReview(it))?.folder;
  }

  private here(name: Move): Options {
    const uri = activeUri();
    if (name === "undoDecision") return { folder: this.decidedIn.at(-1) ?? this.folder };
    if (uri?.scheme === VERSION_SCHEME) {
      const { folder, hunk } = versionOf(uri);
      if (hunk || name === "nextHunk") return { folder, hunk: hunk?.id };
    }
    const folders = this.server.status?.folders.filter(({ setUp }) => setUp) ?? [];
    const [folder] = folders
      .map((it) => it.folder)
      .filter((it) => uri?.scheme === "file" && uri.path.startsWith(`${vscode.Uri.file(it).path}/`))
      .sort((a, b) => b.length - a.length);
    if (uri && folder) {
      const editor = vscode.window.visibleTextEditors.find(
        (it) => it === vscode.window.activeTextEditor && it.document.uri.scheme === "file",
      );
      return { folder, path: uri.fsPath, line: (editor?.selection.active.line ?? 0) + 1 };
    }
    if (name === "nextHunk") return { folder: this.folder ?? this.waiting() };
    throw new Error("There is no finding here. “Next Finding” goes to one.");
  }

  /** Undefined if the person thinks better of it. */
  private async insisting(name: Move, options: Options): Promise<Step | undefined> {
    try {
      return await this.server.call(name, options);
    } catch (error) {
      if (!errorData(error).forceable) throw error;
      const detail = `${reasonOf(error)} What is there now is saved first.`;
      const sure = await vscode.window.showWarningMessage(
        "Revert anyway?",
        { modal: true, detail },
        "Revert Anyway",
      );
      return sure ? this.server.call(name, { ...options, force: true }) : undefined;
    }
  }
}

async function open(uri: vscode.Uri): Promise<void> {
  await vscode.commands.executeCommand("vscode.open", uri, { preview: true });
}

async function closeActiveTab(): Promise<void> {
  await vscode.commands.executeCommand("workbench.action.closeActiveEditor");
}
