// Nightledger's plugin. `nightledger init` writes this file, and `nightledger uninstall` removes it.
import { spawnSync } from "node:child_process";

const LINE = {};

// It waits for the answer, so that events arrive in order and none is lost when the agent exits.
// It never throws: a plugin that fails would stop the agent's work.
function send(folder, name, fields, warn) {
  try {
    const line = process.platform === "win32" ? LINE.windows : LINE.unix;
    const input = JSON.stringify({ hook_event_name: name, cwd: folder, ...fields });
    const env = { ...process.env, CLAUDE_PROJECT_DIR: folder };
    const options = { input, env, cwd: folder, timeout: 30000, maxBuffer: 1 << 26 };
    const done = spawnSync(line, { ...options, shell: true, windowsHide: true });
    if (done.status !== 0) throw done.error ?? new Error(String(done.stderr));
    const reply = JSON.parse(String(done.stdout) || "{}");
    if (reply.message ?? reply.systemMessage) warn(reply.message ?? reply.systemMessage);
    return reply;
  } catch (error) {
    warn(`Nightledger is not recording: run \`nightledger doctor\`. ${error.message}`);
    return {};
  }
}
