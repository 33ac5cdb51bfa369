/** Badges on the files that unreviewed sessions changed. */

import * as path from "node:path";
import * as vscode from "vscode";
import type { Review } from "../protocol";
import type { Overview } from "../server/overview";

type Badges = Map<string, vscode.FileDecoration>;

export function explorerBadges(overview: Overview): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri[]>();
  let badges: Badges = new Map();
  const update = () => {
    const before = badges;
    const isOn = vscode.workspace.getConfiguration("nightledger").get<boolean>("explorerBadges");
    badges = badgesOf(isOn ? overview.reviews : []);
    const differing = [...new Set([...before.keys(), ...badges.keys()])].filter(
      (file) => before.get(file)?.tooltip !== badges.get(file)?.tooltip,
    );
    changed.fire(differing.map((file) => vscode.Uri.file(file)));
  };
  return vscode.Disposable.from(
    overview.onDidChange(update),
    vscode.workspace.onDidChangeConfiguration(update),
    vscode.window.registerFileDecorationProvider({
      onDidChangeFileDecorations: changed.event,
      provideFileDecoration: (uri) => (uri.scheme === "file" ? badges.get(uri.fsPath) : undefined),
    }),
  );
}

function badgesOf(reviews: Iterable<[string, Review]>): Badges {
  const badges: Badges = new Map();
  for (const [folder, { files, entries }] of reviews) {
    for (const { path: file, status, worktree } of files.filter(({ branch }) => !branch)) {
      const tooltip = `Nightledger: ${status} by an agent`;
      badges.set(path.join(worktree ?? folder, file), { badge: "☾", tooltip });
    }
    // The worst comes first, and must be set last.
    for (const hunk of entries.flatMap(({ hunks }) => hunks).reverse()) {
      if (!hunk.path || hunk.severity === "info" || hunk.change?.branch) continue;
      badges.set(path.join(hunk.change?.worktree ?? folder, hunk.path), {
        badge: "!",
        tooltip: `Nightledger: ${hunk.codes.join(", ")}`,
        color: new vscode.ThemeColor(`list.${hunk.severity}Foreground`),
        propagate: true,
      });
    }
  }
  return badges;
}
