/** The debrief page, in a web view that follows the ledger. It reads no file. */

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { withProgress } from "../messages";
import type { Options } from "../protocol";
import type { Overview } from "../server/overview";
import type { Server } from "../server/server";
import { reasonOf } from "../text";

const BUTTONS = ["page.accept", "page.revert", "page.diff", "review", "startAnew"];
// A busy agent adds records many times a second.
const PAUSE_MS = 1000;

interface Shown {
  panel: vscode.WebviewPanel;
  options: Options;
  html: string;
}

export class DebriefPanel implements vscode.Disposable {
  private shown?: Shown;
  private isStale = false;
  private isFetching = false;

  constructor(
    private readonly server: Server,
    overview: Overview,
    private readonly icon: vscode.Uri,
    private readonly log: vscode.LogOutputChannel,
  ) {
    overview.onDidChange(() => {
      this.isStale = true;
      void this.follow();
    });
  }

  async open(chosen: Options): Promise<void> {
    const lang = vscode.env.language.startsWith("zh") ? "zh" : "en";
    const options = { lang, ...chosen, buttons: true };
    const title = chosen.verify ? "Running the recorded tests" : "Writing the debrief";
    const { html } = await withProgress(title, () => this.server.call("page", options));
    const panel = this.shown?.panel ?? this.create();
    // Tests run again only when a person asks.
    this.shown = { panel, html, options: { ...options, verify: false, last_n: undefined } };
    // A web view ignores the page that it had before, though the script has replaced that since.
    panel.webview.html = `${html}<!-- ${Date.now()} -->`;
    panel.reveal();
  }

  dispose(): void {
    this.shown?.panel.dispose();
  }

  private create(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "nightledger.debrief",
      "Debrief",
      vscode.ViewColumn.Active,
      {
        // The page's policy allows its one script alone.
        enableScripts: true,
        enableCommandUris: BUTTONS.map((name) => `nightledger.${name}`),
        localResourceRoots: [],
        enableFindWidget: true,
        retainContextWhenHidden: true,
      },
    );
    panel.iconPath = this.icon;
    panel.onDidDispose(() => (this.shown = undefined));
    panel.onDidChangeViewState(() => void this.follow());
    return panel;
  }

  private async follow(): Promise<void> {
    if (this.isFetching) return;
    this.isFetching = true;
    while (this.isStale && this.shown?.panel.visible && this.server.status) {
      this.isStale = false;
      await this.renew(this.shown).catch((error: unknown) => {
        this.log.error(reasonOf(error));
      });
      await sleep(PAUSE_MS);
    }
    this.isFetching = false;
  }

  private async renew(shown: Shown): Promise<void> {
    const { html } = await this.server.call("page", shown.options);
    if (this.shown !== shown || html === shown.html) return;
    shown.html = html;
    await shown.panel.webview.postMessage({ html });
  }
}
