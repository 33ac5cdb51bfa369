/** Open a conversation, and choose where the vault's key is. Texts stay in memory. */

import * as vscode from "vscode";
import { tell } from "../messages";
import type { Options } from "../protocol";
import type { Server } from "../server/server";
import { shortName } from "../text";
import type { InFolder } from "./folders";

const SCHEME = "nightledger-chat";
const TITLE = "Choose Where the Vault's Key Is Kept";
const STORAGES = [
  { storage: "keychain", label: "OS keychain", detail: "Reading needs no passphrase." },
  { storage: "passphrase", label: "Passphrase", detail: "If it is lost, so are the texts." },
  { storage: "off", label: "Keep no text", detail: "The ledger still has their digests." },
];

export class Vault implements vscode.Disposable {
  private passphrase?: string;
  private readonly texts = new Map<string, string>();
  private readonly textChanged = new vscode.EventEmitter<vscode.Uri>();
  private readonly keyChanged = new vscode.EventEmitter<undefined>();
  readonly onDidChangeKey = this.keyChanged.event;
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: this.textChanged.event,
    provideTextDocumentContent: ({ query }) =>
      this.texts.get(query) ?? "Open this conversation again from the side view.",
  });

  constructor(private readonly server: Server) {}

  async open(options: InFolder): Promise<void> {
    // It is remembered only for as long as it works.
    let passphrase = this.passphrase;
    this.passphrase = undefined;
    let chat = await this.server.call("chat", { ...options, passphrase });
    if (chat.locked) {
      passphrase = await askSecret("The vault's passphrase.");
      if (!passphrase) return;
      chat = await this.server.call("chat", { ...options, passphrase });
    }
    if (chat.locked) return;
    this.passphrase = passphrase;
    const path = `/Conversation ${shortName(chat.session)}.md`;
    const uri = vscode.Uri.from({ scheme: SCHEME, path, query: chat.session });
    this.texts.set(uri.query, chat.markdown);
    this.textChanged.fire(uri);
    await vscode.commands.executeCommand("markdown.showPreview", uri);
  }

  async chooseStorage({ folder }: InFolder): Promise<void> {
    const now = await this.server.call("chatKey", { folder });
    const current = now.keeps_text ? now.storage : "off";
    const chosen = await vscode.window.showQuickPick(
      STORAGES.map((it) => ({ ...it, description: it.storage === current ? "now" : "" })),
      { title: TITLE, ignoreFocusOut: true },
    );
    const secrets = chosen && (await askPassphrases(now.storage, chosen.storage));
    if (!secrets) return;
    const done = await this.server.call("chatKey", { folder, storage: chosen.storage, ...secrets });
    this.passphrase = undefined;
    this.keyChanged.fire(undefined);
    tell("info", `Vault: ${done.message}.`);
  }

  dispose(): void {
    this.provider.dispose();
  }
}

/** Undefined if the person gives up. */
async function askPassphrases(from: string | null, to: string): Promise<Options | undefined> {
  const isLocked = from === "passphrase" && to !== "off";
  const passphrase = isLocked ? await askSecret("The present passphrase.") : undefined;
  if (isLocked && !passphrase) return undefined;
  if (to !== "passphrase") return { passphrase };
  const first = await askSecret("A new passphrase, of several words.");
  const newPassphrase = first && (await askSecret("The same again.", first));
  return newPassphrase ? { passphrase, newPassphrase } : undefined;
}

async function askSecret(prompt: string, expected?: string): Promise<string | undefined> {
  return vscode.window.showInputBox({
    prompt,
    password: true,
    ignoreFocusOut: true,
    validateInput: (typed) => (expected && typed && typed !== expected ? "The two differ." : null),
  });
}
