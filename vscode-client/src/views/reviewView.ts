/** The night by cause, worst first, down to its hunks. It ends in "All reviewed". */

import * as path from "node:path";
import * as vscode from "vscode";
import type { Entry, FileChange, Hunk, Review } from "../protocol";
import type { Overview } from "../server/overview";
import type { Server } from "../server/server";
import { count, inert, toReview } from "../text";
import { activeUri } from "./diffs";
import { GOOD, type Item, perFolder, SEVERITIES } from "./items";
import { VERSION_SCHEME, versionOf } from "./versions";
import type { Viewed } from "./viewed";

interface Row extends Item {
  file?: { folder: string; change: FileChange };
}

const MAX_OPEN_ROWS = 12;
const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const { Checked, Unchecked } = vscode.TreeItemCheckboxState;

export function reviewView(server: Server, overview: Overview, viewed: Viewed): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  const rowsOf = (folder: string) => {
    const review = overview.reviews.get(folder);
    return Promise.resolve(review ? new Rows(folder, review, viewed).all() : []);
  };
  const view = vscode.window.createTreeView<Row>("nightledger.review", {
    manageCheckboxStateManually: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (row) => (row ? row.children : perFolder(overview.folders, rowsOf)),
      getTreeItem: (row) => row,
    },
  });
  // The keys and the buttons above an editor depend on these.
  const setContexts = () => {
    const uri = activeUri();
    const hunks = [...overview.reviews.values()].flatMap((it) => it.entries.flatMap(hunksOf));
    const isFlagged =
      uri?.scheme === VERSION_SCHEME
        ? Boolean(versionOf(uri).hunk)
        : hunks.some((it) => it.path && path.join(it.folder, it.path) === uri?.fsPath);
    void vscode.commands.executeCommand("setContext", "nightledger.onFinding", isFlagged);
  };
  const refresh = () => {
    const value = server.status ? toReview(server.status) : 0;
    view.badge = { value, tooltip: `${count(value, "finding")} to review` };
    view.description = value ? count(value, "finding") : undefined;
    changed.fire(undefined);
    setContexts();
  };
  return vscode.Disposable.from(
    view,
    overview.onDidChange(refresh),
    viewed.onDidChange(refresh),
    vscode.window.tabGroups.onDidChangeTabs(setContexts),
    vscode.window.tabGroups.onDidChangeTabGroups(setContexts),
    view.onDidChangeCheckboxState(({ items }) => {
      for (const [{ file }, state] of items) {
        if (file) void viewed.set(file.folder, file.change, state === Checked);
      }
    }),
  );
}

class Rows {
  private readonly counted: Map<string, Review["files"][number]>;

  constructor(
    private readonly folder: string,
    private readonly review: Review,
    private readonly viewed: Viewed,
  ) {
    this.counted = new Map(review.files.map((file) => [keyOf(file), file]));
  }

  all(): Row[] {
    const { left, entries, files } = this.review;
    const flagged = new Set(entries.flatMap(hunksOf).map((it) => it.change && keyOf(it.change)));
    const others = files.filter((file) => !flagged.has(keyOf(file)));
    const seen = (some: FileChange[]) =>
      `${some.filter((it) => this.viewed.has(this.folder, it)).length} of ${some.length} viewed`;
    const done: Row = {
      label: "All reviewed",
      description: files.length ? `no finding is left · files: ${seen(files)}` : undefined,
      iconPath: GOOD,
    };
    const rest: Row = {
      id: `${this.folder}#others`,
      label: "Changes with no finding",
      description: seen(others),
      iconPath: new vscode.ThemeIcon("files"),
      collapsibleState: others.length > MAX_OPEN_ROWS ? Collapsed : Expanded,
      children: others.map((change) => this.file(change, [])),
    };
    return [
      ...(left ? [] : [done]),
      ...entries.map((entry) => this.entry(entry)),
      ...(others.length ? [rest] : []),
    ];
  }

  private entry(entry: Entry): Row {
    const byPath = new Map<string, Hunk[]>();
    for (const hunk of entry.hunks) {
      if (hunk.path) byPath.set(hunk.path, [...(byPath.get(hunk.path) ?? []), hunk]);
    }
    const children = [...byPath].map(([name, hunks]) => {
      const change = hunks[0]?.change;
      return change ? this.file(change, hunks) : { label: inert(name), ...this.acting(hunks) };
    });
    const isOpen = children.length <= MAX_OPEN_ROWS && entry.severity !== "info";
    const size = children.length > 1 && count(children.length, "file");
    return {
      ...this.acting(entry.hunks),
      ...(children.length ? { command: undefined } : {}),
      label: inert(entry.cause),
      description: [size, entry.codes.join(", "), entry.where].filter(Boolean).join(" · "),
      tooltip: [...entry.messages, entry.advice].join("\n\n"),
      iconPath: SEVERITIES[entry.severity],
      collapsibleState: children.length ? (isOpen ? Expanded : Collapsed) : undefined,
      children,
    };
  }

  private file(change: FileChange, hunks: Hunk[]): Row {
    const { folder } = this;
    const { added = 0, removed = 0 } = this.counted.get(keyOf(change)) ?? {};
    const parent = path.posix.dirname(change.path);
    const isMode = change.before && change.after?.executable !== change.before.executable;
    const facts = [
      [added && `+${added}`, removed && `−${removed}`].filter(Boolean).join(" "),
      change.status === "modified" ? isMode && "mode" : change.status,
      parent !== "." && parent,
      !hunks.length && change.branch && `on ${change.branch}`,
    ];
    const parts = hunks.length > 1 ? hunks.map((hunk) => this.hunk(hunk)) : [];
    return {
      command: { title: "Open", command: "nightledger.item.change", arguments: [folder, change] },
      ...this.acting(hunks),
      label: inert(path.posix.basename(change.path)),
      description: facts.filter(Boolean).join(" · "),
      tooltip: change.from ? `${change.from} → ${change.path}` : change.path,
      checkboxState: this.viewed.has(folder, change) ? Checked : Unchecked,
      collapsibleState: parts.length ? Collapsed : undefined,
      children: parts,
      file: { folder, change },
    };
  }

  private hunk(hunk: Hunk): Row {
    const [first, last] = hunk.lines ?? [];
    const lines = first === last ? `line ${first ?? 0}` : `lines ${first ?? 0}–${last ?? 0}`;
    const label = hunk.lines ? lines : "the file itself";
    return { ...this.acting([hunk]), label, description: hunk.codes.join(", ") };
  }

  /** A click shows the first, and the buttons act on all. */
  private acting(hunks: Hunk[]): Row {
    if (!hunks.length) return {};
    const ways = [
      hunks.every((it) => it.canAccept) && "acceptable",
      hunks.every((it) => it.canRevert) && "revertible",
    ];
    return {
      command: { title: "Open", command: "nightledger.item.hunk", arguments: [hunks[0]] },
      contextValue: ways.filter(Boolean).join(" "),
      target: { folder: this.folder, hunk: hunks.map(({ id }) => id) },
    };
  }
}

function hunksOf(entry: Entry): Hunk[] {
  return entry.hunks;
}

function keyOf({ worktree, branch, path }: FileChange): string {
  return JSON.stringify([worktree, branch, path]);
}
