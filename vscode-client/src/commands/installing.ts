/** The one-click install, and the offers that a first run makes. */

import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { tell } from "../messages";
import type { Installer } from "../server/install";
import { installedProgram } from "../server/locate";
import type { Server, State } from "../server/server";
import { reasonOf } from "../text";
import { projectsAmong } from "./folders";

export async function installServer(installer: Installer, server: Server): Promise<void> {
  const cancelling = new AbortController();
  const location = vscode.ProgressLocation.Notification;
  try {
    await vscode.window.withProgress(
      { location, title: "Installing the Nightledger server", cancellable: true },
      (_, token) => {
        token.onCancellationRequested(() => {
          cancelling.abort();
        });
        return installer.install(cancelling.signal);
      },
    );
  } catch (error) {
    if (cancelling.signal.aborted) return;
    tell("error", `The server was not installed. ${reasonOf(error)}`, {
      "Show Log": ["nightledger.showLog"],
    });
    return;
  }
  await server.restart();
  if (server.program && server.program !== installedProgram()) {
    tell("info", `The server is installed, but ${server.program} comes first and stays in use.`);
  }
}

/** Says why there is no server, with the way out. */
export function explainAbsence(state: State): void {
  if (state.kind === "missing") {
    tell("info", "Nightledger needs its server. Install the copy that comes with the extension?", {
      Install: ["nightledger.installServer"],
    });
  } else if (state.kind === "failed") {
    tell("error", state.reason, {
      Restart: ["nightledger.restartServer"],
      "Show Log": ["nightledger.showLog"],
    });
  } else {
    tell("info", "Open a project's folder to use Nightledger.");
  }
}

export function firstRunOffers(
  context: vscode.ExtensionContext,
  server: Server,
  installer: Installer,
): vscode.Disposable {
  let hasStarted = false;
  return server.onDidChange((state) => {
    if (state.kind === "failed") explainAbsence(state);
    if (state.kind === "missing" && (isFirstTime(context.globalState, "install") || isRecorded())) {
      explainAbsence(state);
    }
    if (state.kind !== "running") return;
    for (const { folder, setUp } of projectsAmong(state.status.folders)) {
      if (isFirstTime(context.workspaceState, folder) && !setUp) offerSetUp(folder);
    }
    if (!hasStarted && server.program === installedProgram()) {
      // The findings' advice names the command, so terminals should have it.
      const folder = path.delimiter + path.dirname(server.program);
      context.environmentVariableCollection.append("PATH", folder);
      void offerUpdate(installer);
    }
    hasStarted = true;
  });
}

function isFirstTime(memory: vscode.Memento, offer: string): boolean {
  const key = `offered:${offer}`;
  if (memory.get<boolean>(key)) return false;
  void memory.update(key, true);
  return true;
}

function isRecorded(): boolean {
  const folders = vscode.workspace.workspaceFolders ?? [];
  return folders.some(({ uri }) => fs.existsSync(path.join(uri.fsPath, ".nightledger.yaml")));
}

function offerSetUp(folder: string): void {
  if (!vscode.workspace.getConfiguration("nightledger").get<boolean>("offerSetUp")) return;
  tell("info", `Record what coding agents do in ${path.basename(folder)}?`, {
    "Set Up Recording": ["nightledger.init", { folder }],
    "Turn Off These Offers": ["workbench.action.openSettings", "nightledger.offerSetUp"],
  });
}

async function offerUpdate(installer: Installer): Promise<void> {
  // The installer has logged a failure, and the old server works on.
  if (await installer.isOutdated().catch(() => false)) {
    tell("info", "This extension comes with a newer Nightledger server.", {
      Update: ["nightledger.installServer"],
    });
  }
}
