// Runs the extension's installer with no editor, and again as an update does: under a running server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Installer } from "../../../vscode-client/src/server/install";
import { installedProgram } from "../../../vscode-client/src/server/locate";

async function main(bundled, data) {
  process.env.XDG_DATA_HOME = data;
  const installer = new Installer(bundled, console);
  const { signal } = new AbortController();
  await installer.install(signal);
  const server = spawn(installedProgram(), ["lsp"]);
  const params = { processId: null, capabilities: {} };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params });
  server.stdin.write(`Content-Length: ${body.length}\r\n\r\n${body}`);
  await once(server.stdout, "data", { signal: AbortSignal.timeout(300_000) });
  try {
    await installer.install(signal);
    console.log((await installer.isOutdated()) ? "Outdated." : "Up to date.");
  } finally {
    server.stdin.end();
  }
}

main(...process.argv.slice(2));
