/** The side view: whether each agent is captured, then the sessions. */

import * as vscode from "vscode";
import type { Overview } from "../server/overview";
import type { Server } from "../server/server";
import { type Item, topItems } from "./items";

export function sideView(server: Server, overview: Overview): vscode.Disposable {
  const view = vscode.window.createTreeView<Item>("nightledger.sessions", {
    treeDataProvider: {
      onDidChangeTreeData: overview.onDidChange,
      getChildren: (item) => (item ? item.children : topItems(overview.folders)),
      getTreeItem: (item) => item,
    },
  });
  const listening = server.onDidChange((state) => {
    // The welcome texts, the title's buttons and the walkthrough depend on these.
    void vscode.commands.executeCommand("setContext", "nightledger.server", state.kind);
    void vscode.commands.executeCommand("setContext", "nightledger.setUp", server.status?.setUp);
  });
  return vscode.Disposable.from(view, listening);
}
