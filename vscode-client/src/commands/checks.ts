/** Verify, the way on from a damaged ledger, and Doctor. */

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
    tell(
      isDamaged(chain) ? "error" : "warning",
      `${state} ${first.message} Review the files with git.`,
      {
        "Open Debrief": ["nightledger.debrief", { folder: options.folder }],
        ...(isDamaged(chain) && {
          "Start a New Ledger": ["nightledger.startAnew", { folder: options.folder }],
        }),
      },
    );
  }
}

export async function startAnew(server: Server, { folder }: InFolder): Promise<void> {
  const detail =
    "The ledger fails its check, so review the files with git first. A new ledger drops all " +
    "sessions and restore points for good, and keeps a note of what was wrong.";
  const question = "Start a new ledger?";
  if (await vscode.window.showWarningMessage(question, { modal: true, detail }, "Start Anew")) {
    await server.call("startAnew", { folder, apply: true });
    tell("info", "A new ledger has begun.");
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
