/** One item: the chain's health, whether recording is live, and the number of findings. */

import * as path from "node:path";
import * as vscode from "vscode";
import type { Health, Status } from "../protocol";
import type { Server, State } from "../server/server";
import { count, inert, isDamaged, toReview } from "../text";

interface Look {
  text: string;
  tooltip: string;
  command: string;
  alarm?: "error" | "warning";
}

export function statusBar(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Nightledger";
  const listening = server.onDidChange((state) => {
    const look = lookOf(state);
    if (!look) {
      item.hide();
      return;
    }
    item.text = look.text;
    item.tooltip = inert(look.tooltip);
    item.command = `nightledger.${look.command}`;
    item.backgroundColor =
      look.alarm && new vscode.ThemeColor(`statusBarItem.${look.alarm}Background`);
    item.show();
  });
  return vscode.Disposable.from(item, listening);
}

function lookOf(state: State): Look | undefined {
  switch (state.kind) {
    case "idle":
      return undefined;
    case "missing":
      return {
        text: "$(cloud-download) Nightledger: install",
        tooltip: "Install the server that comes with the extension",
        command: "installServer",
      };
    case "starting":
      return { text: "$(loading~spin) Nightledger", tooltip: "Starting", command: "showLog" };
    case "restarting":
      return {
        text: "$(loading~spin) Nightledger: server stopped, restarting",
        tooltip: "The agent's hooks record without the server. Click for the log.",
        command: "showLog",
        alarm: "warning",
      };
    case "failed":
      return {
        text: "$(debug-disconnect) Nightledger: server stopped",
        tooltip: `${state.reason}\nClick to start it again.`,
        command: "restartServer",
        alarm: "warning",
      };
    case "running":
      return runningLook(state.status);
  }
}

function runningLook(status: Status): Look {
  const said = `Nightledger: ${status.text}`;
  if (status.problem) {
    return {
      text: `$(error) ${said}`,
      tooltip: status.problem,
      command: "showLog",
      alarm: "error",
    };
  }
  if (!status.setUp) {
    return { text: `$(circle-slash) ${said}`, tooltip: "Set up recording", command: "init" };
  }
  const look = { tooltip: tooltipOf(status), command: "debriefFindings" };
  if (isDamaged(status.chain)) return { ...look, text: `$(error) ${said}`, alarm: "error" };
  if (!status.recording || status.recorderDied || status.chain.state !== "intact") {
    return { ...look, text: `$(warning) ${said}`, alarm: "warning" };
  }
  return { ...look, text: `$(record) Nightledger: recording, ${status.text}` };
}

function tooltipOf({ folders }: Status): string {
  const parts = folders
    .filter((folder) => folder.setUp)
    .map((folder) => [path.basename(folder.folder), ...linesOf(folder)].join("\n"));
  return [...parts, "Click for the debrief."].join("\n\n");
}

function linesOf(health: Health): string[] {
  const recorder = health.recorder ? "on" : "on; the agent's next event starts the recorder";
  return [
    `Chain: ${health.chain.state}, ${count(health.chain.records, "record")}`,
    `Recording: ${health.recording ? recorder : "off; Nightledger: Doctor says why"}`,
    `To review: ${count(toReview(health), "finding")}`,
  ];
}
