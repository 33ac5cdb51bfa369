/** Finds programs. Nothing in a workspace can choose one: the setting belongs to the machine. */

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

export const ON_WINDOWS = process.platform === "win32";
const SUFFIX = ON_WINDOWS ? ".exe" : "";

/** The server's own data folder. Hooks name the environment in it, so it must outlive updates. */
export function dataFolder(): string {
  const named = process.env.XDG_DATA_HOME ?? "";
  const base = path.isAbsolute(named) ? named : path.join(os.homedir(), ".local/share");
  return path.join(base, "nightledger");
}

/** A link, or on Windows a copy, that the installer makes last, in a folder that holds nothing else. */
export function installedProgram(): string {
  return path.join(dataFolder(), "bin", `nightledger${SUFFIX}`);
}

export function programIn(environment: string, name: string): string {
  return path.join(environment, ON_WINDOWS ? "Scripts" : "bin", name + SUFFIX);
}

export function findServer(): string | undefined {
  const named = vscode.workspace.getConfiguration("nightledger").get("path", "").trim();
  if (!named) return findProgram("nightledger") ?? [installedProgram()].find(isProgram);
  const file = named.replace(/^~(?=[/\\])/, os.homedir());
  if (!path.isAbsolute(file) || !isProgram(file)) {
    throw new Error(`The setting nightledger.path is not the full path of a program: ${named}`);
  }
  return file;
}

export function findProgram(name: string): string | undefined {
  // An editor that was started from the desktop may lack the folders that a login shell adds.
  const usual = [path.join(os.homedir(), ".local/bin"), "/opt/homebrew/bin", "/usr/local/bin"];
  return [...(process.env.PATH ?? "").split(path.delimiter), ...usual]
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, name + SUFFIX))
    .find(isProgram);
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
