/** Verify and Doctor. */

import * as vscode from "vscode";
import { tell, withProgress } from "../messages";
import type { Server } from "../server/server";
import { count, inert, isDamaged } from "../text";
import type { InFolder } from "./folders";

export async function verify(server: Server, options: InFolder): Promise<void> {
  const { chain, findings, notes } = await withProgress("Verifying the ledger", () =>
    server.call("verify", options),
  );
  const state = `The chain is ${chain.state}, with ${count(chain.records, "record")}.`;
  const [first] = findings;
  if (!first) tell("info", [state, ...notes].join(" "));
  else {
    tell(isDamaged(chain) ? "error" : "warning", `${state} ${first.message} ${first.advice}`, {
      "Open Debrief": ["nightledger.debrief", { folder: options.folder }],
    });
  }
}

export async function doctor(server: Server, options: InFolder): Promise<void> {
  const { checks } = await withProgress("Checking the set-up", () =>
    server.call("doctor", options),
  );
  const failed = checks.filter((check) => check.fix);
  const rows = [...failed, ...checks.filter((check) => !check.fix)].map((check) => ({
    label: `$(${check.fix ? "error" : "pass"}) ${check.name}`,
    description: inert(check.detail),
    detail: check.fix ? inert(check.fix) : undefined,
    check,
  }));
  const chosen = await vscode.window.showQuickPick(rows, {
    title: `Nightledger Doctor: ${failed.length ? count(failed.length, "problem") : "all is well"}`,
    placeHolder: "Pick a check to read all of it",
  });
  if (!chosen) return;
  const { name, detail, fix } = chosen.check;
  tell(
    fix ? "warning" : "info",
    `${name}: ${detail}. ${fix ?? ""}`,
    fix?.includes("`nightledger init`")
      ? { "Set Up Recording": ["nightledger.init", { folder: options.folder }] }
      : {},
  );
}
