/** Wires the parts together. Every verdict comes from the server; this client only shows it. */

import * as vscode from "vscode";
import { doctor, startAnew, verify } from "./commands/checks";
import { worstFirst } from "./commands/folders";
import { firstRunOffers, installServer } from "./commands/installing";
import { addPack } from "./commands/packs";
import { checkpoint, setUp, uninstall } from "./commands/recording";
import { Registry } from "./commands/registry";
import { Rollbacks } from "./commands/rollback";
import { Vault } from "./commands/vault";
import { Walk } from "./commands/walk";
import { reportDiscards } from "./discards";
import { participant } from "./participant";
import type { FileChange, Hunk, Options } from "./protocol";
import { Installer } from "./server/install";
import { Overview } from "./server/overview";
import { Server } from "./server/server";
import { explorerBadges } from "./views/badges";
import { chatsView } from "./views/chatsView";
import { DebriefPanel } from "./views/debriefPanel";
import { showAll, showChange, showDiff } from "./views/diffs";
import type { Item } from "./views/items";
import { reviewView } from "./views/reviewView";
import { rulesView } from "./views/rulesView";
import { sideView } from "./views/sideView";
import { statusBar } from "./views/statusBar";
import { versions } from "./views/versions";
import { Viewed } from "./views/viewed";

const run = vscode.commands.executeCommand;
let stopServer: (() => Promise<void>) | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("Nightledger", { log: true });
  const server = new Server(log);
  const overview = new Overview(server, log);
  const installer = new Installer(context.asAbsolutePath("bundled"), log);
  const icon = vscode.Uri.joinPath(context.extensionUri, "media/icon.png");
  const panel = new DebriefPanel(server, overview, icon, log);
  const rollbacks = new Rollbacks(server);
  const vault = new Vault(server);
  const viewed = new Viewed(context.workspaceState);
  const walk = new Walk(server, viewed);
  const commands = new Registry(server);

  commands.addForFolder("debrief", (options) => panel.open(options));
  commands.addForFolder("rerunTests", (options) => panel.open({ ...options, verify: true }));
  commands.addForFolder("showDiff", (options) => showDiff(server, options));
  commands.addForFolder("showAllChanges", (options) => showAll(server, options));
  commands.addForFolder("startAnew", (options) => startAnew(server, options));
  commands.addForFolder("prove", (options) => server.execute("nightledger.prove", options));
  commands.addForFolder("review", async (options) => {
    await run("nightledger.review.focus");
    const first = (await server.call("review", options)).entries[0]?.hunks[0];
    if (first && first.severity !== "info") await walk.show(first);
  });
  for (const name of ["acceptHunk", "revertHunk", "undoDecision", "nextHunk"] as const) {
    // A button above an editor is handed that editor's file.
    commands.add(name, (given?: Options) => {
      if (given?.quiet) return server.execute(`nightledger.${name}`, given);
      return walk.move(name, given?.hunk ? given : {});
    });
  }
  commands.add("acceptCause", () => walk.move("acceptHunk", { cause: true }));
  commands.add("revertCause", () => walk.move("revertHunk", { cause: true }));
  commands.add("previousHunk", () => walk.move("nextHunk", { backward: true }));
  commands.add("page.accept", (given: Options) => walk.move("acceptHunk", given, { stay: true }));
  commands.add("page.revert", (given: Options) => walk.move("revertHunk", given, { stay: true }));
  commands.add("page.diff", async ({ folder = "", hunk: id }: Options) => {
    const hunk = overview.hunk(folder, id);
    if (hunk) await walk.show(hunk);
  });
  commands.addForFolder("verify", (options) => verify(server, options));
  commands.addForFolder("doctor", (options) => doctor(server, options));
  commands.addForFolder("checkpoint", (options) => checkpoint(server, options));
  commands.addForFolder("rollback", (options) => rollbacks.begin(options));
  commands.addForFolder("undoRollback", (options) => rollbacks.begin({ ...options, undo: true }));
  commands.addForFolder("addPack", (options) => addPack(server, options));
  commands.addForFolder("chat", (options) => vault.open(options));
  commands.addForFolder("chatKey", (options) => vault.chooseStorage(options), false);
  commands.addForFolder("init", (options) => setUp(server, options), false);
  commands.addForFolder("uninstall", (options) => uninstall(server, options));
  commands.add("debriefFindings", () =>
    run("nightledger.debrief", { folder: worstFirst(server.status)[0]?.folder }),
  );
  commands.add("applyRollback", () => rollbacks.apply());
  commands.add("installServer", () => installServer(installer, server));
  commands.add("restartServer", () => server.restart());
  commands.add("showLog", () => {
    log.show();
  });
  commands.add("getStarted", () =>
    run("workbench.action.openWalkthrough", `${context.extension.id}#start`),
  );

  commands.add("item.debrief", (item: Item) => run("nightledger.debrief", item.target));
  commands.add("item.rollback", (item: Item) => run("nightledger.rollback", item.target));
  commands.add("item.repair", (item: Item) => run("nightledger.init", item.target));
  commands.add("item.open", (item: Item) => run("vscode.open", item.resourceUri));
  commands.add("item.accept", (item: Item) => walk.move("acceptHunk", item.target));
  commands.add("item.revert", (item: Item) => walk.move("revertHunk", item.target));
  commands.add("item.hunk", (hunk: Hunk) => walk.show(hunk));
  commands.add("item.change", async (folder: string, change: FileChange) => {
    await viewed.set(folder, change, true);
    await showChange(folder, change);
  });
  commands.add("item.review", (item: Item) => server.call("accept", { ...item.target, all: true }));

  context.subscriptions.push(
    log,
    commands,
    panel,
    rollbacks,
    vault,
    versions(server),
    reviewView(server, overview, viewed),
    statusBar(server),
    sideView(server, overview),
    rulesView(server, overview),
    chatsView(server, overview, vault.onDidChangeKey),
    participant(server, icon),
    explorerBadges(overview),
    firstRunOffers(context, server, installer),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("nightledger.path")) await server.restart();
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(async () => {
      if (server.state.kind === "idle") await server.restart();
    }),
  );
  void reportDiscards(context, server);
  stopServer = () => server.stop();
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await stopServer?.();
}
