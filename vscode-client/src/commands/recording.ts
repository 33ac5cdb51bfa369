/** Set Up Recording, Checkpoint and Uninstall. */

import * as path from "node:path";
import * as vscode from "vscode";
import { tell, withProgress } from "../messages";
import type { Options } from "../protocol";
import type { Server } from "../server/server";
import type { InFolder } from "./folders";

export async function setUp(server: Server, options: InFolder): Promise<void> {
  // A project that has its settings only needs its hooks back.
  const isKnown = server.status?.folders.some((f) => f.folder === options.folder && f.setUp);
  const task = isKnown || options.goal || options.scope ? {} : await askForTask();
  if (!task) return;
  const { steps } = await withProgress("Storing the project's files", () =>
    server.call("init", { ...options, ...task }),
  );
  const settings = vscode.Uri.file(path.join(options.folder, ".nightledger.yaml"));
  tell("info", ["Recording is set up.", ...steps].join(" "), {
    "Open Settings File": ["vscode.open", settings],
  });
}

async function askForTask(): Promise<Options | undefined> {
  const goal = await vscode.window.showInputBox({
    title: "Set Up Recording (1/2)",
    prompt: "What is the agent to do? This may be left empty.",
    placeHolder: "Migrate utils to strict typing",
    ignoreFocusOut: true,
  });
  if (goal === undefined) return undefined;
  const scope = await vscode.window.showInputBox({
    title: "Set Up Recording (2/2)",
    prompt: "Which paths may it change? Leave this empty to allow all.",
    placeHolder: "src/**, tests/**",
    ignoreFocusOut: true,
  });
  if (scope === undefined) return undefined;
  return { goal: goal.trim() || undefined, scope: scope.split(/[\s,]+/).filter(Boolean) };
}

export async function checkpoint(server: Server, options: InFolder): Promise<void> {
  const message =
    options.message ??
    (await vscode.window.showInputBox({
      title: "Checkpoint",
      prompt: "A label for this restore point. This may be left empty.",
    }));
  if (message === undefined) return;
  const { seq, label } = await server.call("checkpoint", { ...options, message });
  tell("info", `Made checkpoint #${seq}: ${label}.`);
}

export async function uninstall(server: Server, options: InFolder): Promise<void> {
  const detail =
    "This removes this project's hooks, and any that you installed for all projects. " +
    "The ledger and its restore points stay.";
  const question = `Stop recording in ${path.basename(options.folder)}?`;
  if (await vscode.window.showWarningMessage(question, { modal: true, detail }, "Remove Hooks")) {
    await server.call("uninstall", options);
    tell("info", "The hooks are removed. The ledger stays.");
  }
}
