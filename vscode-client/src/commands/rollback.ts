/** Roll Back: pick a point, see the diff, confirm. */

import * as vscode from "vscode";
import { ask, tell, withProgress } from "../messages";
import type { Checkpoint, Options, Rollback } from "../protocol";
import type { Server } from "../server/server";
import { count, inert, shortName, when } from "../text";
import type { InFolder } from "./folders";

const PREVIEW = vscode.Uri.parse("nightledger-rollback:/Rollback preview.diff");
const CHOOSING = ["seq", "path", "paths", "only", "allSessions", "unclaimed", "undo"];

interface Point extends vscode.QuickPickItem {
  options?: Options;
  /** Asks for the options. */
  further?: () => Promise<Options | undefined>;
}

interface Proposal {
  options: InFolder;
  plan: Rollback;
}

export class Rollbacks implements vscode.Disposable {
  private proposal?: Proposal;
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(PREVIEW.scheme, {
    onDidChange: this.changed.event,
    provideTextDocumentContent: () => (this.proposal ? previewOf(this.proposal.plan) : ""),
  });

  constructor(private readonly server: Server) {}

  async begin(chosen: InFolder): Promise<void> {
    const point = CHOOSING.some((key) => key in chosen) ? {} : await this.pickPoint(chosen);
    if (!point) return;
    const options = { ...chosen, ...point };
    await this.propose({ options, plan: await this.plan(options) });
  }

  /** Writes what the preview shows, and nothing that has come up since. */
  async apply(): Promise<void> {
    if (!this.proposal) return;
    const { options, plan: shown } = this.proposal;
    const plan = await this.plan(options);
    if (previewOf(plan) !== previewOf(shown)) {
      await this.propose({ options, plan }, "The files have changed, so this is a new preview. ");
      return;
    }
    // Without force first, since force would also get past a running agent or a damaged ledger.
    let done = await this.write(options);
    if (!done.applied && done.conflicts.length) {
      if (!(await confirmOverwrite(done))) return;
      done = await this.write({ ...options, force: true });
    }
    if (!done.applied) throw new Error("Nothing was written. The preview lists the conflicts.");
    await this.close();
    if (options.undo) tell("info", "The rollback is undone.");
    else {
      tell("info", `Rolled back ${count(done.files.length, "file")}.`, {
        Undo: ["nightledger.undoRollback", { folder: options.folder }],
      });
    }
  }

  dispose(): void {
    this.provider.dispose();
  }

  private plan(options: Options): Promise<Rollback> {
    return withProgress("Planning the rollback", () =>
      this.server.call("rollback", { ...options, apply: false }),
    );
  }

  private write(options: Options): Promise<Rollback> {
    return withProgress("Rolling back", () =>
      this.server.call("rollback", { ...options, apply: true }),
    );
  }

  private async pickPoint({ folder, session }: InFolder): Promise<Options | undefined> {
    const { checkpoints } = await this.server.call("checkpoints", { folder, session });
    // Each reverted hunk leaves such a point, and after a review they would hide all others.
    const lastRollback = checkpoints.filter(isBeforeRollback).at(-1);
    const restorable = checkpoints
      .filter((point) => point.restorable && (point === lastRollback || !isBeforeRollback(point)))
      .reverse();
    const { session: id } = await this.server.call("rollback", { folder, session, apply: false });
    const whose = `session ${shortName(id)}`;
    const turns = restorable.filter((point) => point.turn && point.session === id);
    const starts = restorable.filter((point) => point.label === "session start");
    const others = starts.filter((point) => point.session !== id);
    const another: Point = {
      label: "$(arrow-swap) Another session…",
      further: async () => {
        const session = (await pick(others.map(sessionOf)))?.options?.session;
        const chosen = session && (await this.pickPoint({ folder, session }));
        return chosen ? { session, ...chosen } : undefined;
      },
    };
    const points: Point[] = [
      { label: "$(discard) The whole session", description: `all that ${whose} did`, options: {} },
      {
        label: "$(warning) Only the unclaimed changes",
        description: "keep what edit tools claimed",
        options: { unclaimed: true },
      },
      {
        label: "$(list-selection) Only some turns…",
        description: "keep what came before and after",
        further: () => pickTurns(turns),
      },
      {
        label: "$(history) All sessions, back to a point…",
        further: async () => {
          const chosen = await pick(restorable.map(pointOf));
          return chosen && { ...chosen.options, session: undefined, allSessions: true };
        },
      },
      ...(others.length ? [another] : []),
      { label: "back to a checkpoint", kind: vscode.QuickPickItemKind.Separator },
      ...restorable.map(pointOf),
    ];
    const chosen = await pick(points);
    return chosen?.further ? chosen.further() : chosen?.options;
  }

  private async propose(proposal: Proposal, preface = ""): Promise<void> {
    const { files, conflicts } = proposal.plan;
    if (!files.length && !conflicts.length && !proposal.plan.kept.length) {
      await this.close();
      tell("info", "There is nothing to roll back.");
      return;
    }
    this.proposal = proposal;
    this.changed.fire(PREVIEW);
    await vscode.window.showTextDocument(PREVIEW, { preview: false });
    const verb = proposal.options.undo ? "Restore" : "Roll Back";
    const notes = conflicts.length + proposal.plan.unsure.length;
    const clash = notes ? ` Mind the ${count(notes, "note")} at the top.` : "";
    const question = `${preface}This changes ${count(files.length, "file")} as shown.${clash}`;
    // Not a dialog, which would keep the person from scrolling through the diff.
    void ask("warning", question, verb, "Cancel").then(async (answer) => {
      if (this.proposal !== proposal) return;
      if (answer === verb) await vscode.commands.executeCommand("nightledger.applyRollback");
      else if (answer) await this.close();
    });
  }

  private async close(): Promise<void> {
    this.proposal = undefined;
    const tabs = vscode.window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(
        (t) => t.input instanceof vscode.TabInputText && t.input.uri.scheme === PREVIEW.scheme,
      );
    await vscode.window.tabGroups.close(tabs);
  }
}

async function pick(points: Point[]): Promise<Point | undefined> {
  return vscode.window.showQuickPick(points, {
    // A debrief page that has just opened takes the focus a moment later.
    ignoreFocusOut: true,
    title: "Roll Back",
    placeHolder: "What should be taken back? You see the diff before anything is written.",
    matchOnDescription: true,
  });
}

async function pickTurns(ends: Checkpoint[]): Promise<Options | undefined> {
  const turns = ends.map(({ turn, time }) => ({
    label: `turn:${turn ?? 0}`,
    description: `ended ${when(time)}`,
  }));
  const options = { title: "Roll Back", canPickMany: true, ignoreFocusOut: true } as const;
  const chosen = await vscode.window.showQuickPick(turns, options);
  return chosen?.length ? { only: chosen.map(({ label }) => label) } : undefined;
}

function pointOf({ seq, time, label, session, turn }: Checkpoint): Point {
  return {
    label: `$(bookmark) ${turn ? `end of turn ${turn}` : inert(label)}`,
    description: [when(time), `#${seq}`, session && `session ${shortName(session)}`]
      .filter(Boolean)
      .join(" · "),
    options: { seq },
  };
}

function sessionOf({ session, time }: Checkpoint): Point {
  return {
    label: `session ${shortName(session)}`,
    description: `began ${when(time)}`,
    options: { session: session ?? undefined },
  };
}

function isBeforeRollback({ label }: Checkpoint): boolean {
  return label === "before rollback";
}

function previewOf({ conflicts, kept, left_alone, unsure, diff }: Rollback): string {
  const why = new Map(kept.map(({ path, message }) => [path, message]));
  const notes = [
    ...conflicts.map(({ path, message }) => `Conflict in ${JSON.stringify(path)}: ${message}`),
    ...unsure.map(
      ({ path, message }) => `May hold your work too: ${JSON.stringify(path)}: ${message}`,
    ),
    ...left_alone.map(
      (path) => `Left alone: ${JSON.stringify(path)}: ${why.get(path) ?? "it is not stored"}`,
    ),
  ];
  return notes.map((note) => `# ${note}\n`).join("") + diff;
}

async function confirmOverwrite({ conflicts, kept }: Rollback): Promise<boolean> {
  const also = kept.map(({ path, message }) => `It also takes ${path}: ${message}. `).join("");
  const question = `Overwrite later changes in ${count(conflicts.length, "place")}?`;
  const detail = `${also}What is there now is saved first, and Undo the Last Rollback brings it back.`;
  return !!(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Overwrite"));
}
