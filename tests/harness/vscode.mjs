// Drives code-server in headless Chromium for vscode.py, inside a network namespace of its own.
// Each line of input is {action, args}, and each line of output is {ok, value}.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import readline from "node:readline";

const plan = JSON.parse(process.argv[2]);
const { chromium } = createRequire(import.meta.url)(plan.playwright);
const within = (name) => path.join(plan.profile, name);

// The server has no password, so it must have no network either.
if (execFileSync(plan.ip, ["link", "show", "up"]).length) throw new Error("not a new namespace");
execFileSync(plan.ip, ["link", "set", "lo", "up"]);

async function serve() {
  const folders = ["--user-data-dir", within("data"), "--extensions-dir", within("extensions")];
  // The launcher takes the first `node` on PATH, and an older one never activates an extension.
  const PATH = [path.dirname(plan.codeServer), process.env.PATH].join(path.delimiter);
  const env = { ...process.env, PATH, EXTENSIONS_GALLERY: "{}" };
  execFileSync(plan.codeServer, [...folders, "--install-extension", plan.vsix], { env });
  const offline = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  const open = ["--auth", "none", "--bind-addr", "127.0.0.1:0"];
  const stdio = ["ignore", "pipe", fs.openSync(within("errors.log"), "w")];
  const server = spawn(plan.codeServer, [...folders, ...offline, ...open], { env, stdio });
  return new Promise((resolve, reject) => {
    server.on("exit", () => reject(new Error(fs.readFileSync(within("errors.log"), "utf8"))));
    readline.createInterface({ input: server.stdout }).on("line", (line) => {
      const url = /listening on (http:\S+)/.exec(line)?.[1];
      if (url) resolve(url);
    });
  });
}

const [url, browser] = await Promise.all([
  serve(),
  chromium.launch({
    executablePath: plan.chromium,
    args: ["--disable-gpu", "--disable-background-networking", "--disable-component-update"],
  }),
]);
const viewport = { width: 1440, height: 900 };
const page = await browser.newPage({ viewport, locale: "en-GB", reducedMotion: "reduce" });
page.setDefaultTimeout(plan.patience * 1000);
await page.goto(`${url}?folder=${encodeURIComponent(plan.folder)}`, { waitUntil: "commit" });

/** A selector that starts with "page:" is looked for in the web view. */
function find(selector, text) {
  const inner = /^page:(.*)/.exec(selector)?.[1];
  const frame = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  const found = inner ? frame.locator(inner) : page.locator(selector);
  return found.filter({ visible: true, ...(text ? { hasText: text } : {}) });
}

/** A click that falls into a redrawing is lost, or lands on the row that has moved there. */
function stillness() {
  return page.evaluate(
    () =>
      new Promise((resolve) => {
        let timer;
        const end = () => resolve(observer.disconnect());
        const wait = () => (clearTimeout(timer), (timer = setTimeout(end, 200)));
        const observer = new MutationObserver(wait);
        observer.observe(document.body, { subtree: true, childList: true });
        wait();
        setTimeout(end, 2000);
      }),
  );
}

const actions = {
  appear: (selector, text) => find(selector, text).first().innerText(),
  vanish: (selector, text) => find(selector, text).first().waitFor({ state: "hidden" }),
  texts: (selector) => find(selector).allInnerTexts(),
  async click(selector, text) {
    const target = find(selector, text).first();
    await target.waitFor();
    await stillness();
    await target.click();
  },
  hover: (selector, text) => find(selector, text).first().hover(),
  // A row shows its buttons only under the pointer, and the list may move the row meanwhile.
  async clickInRow(selector, text, label) {
    const row = find(selector, text).first();
    for (let left = 10; ; left--) {
      await row.hover();
      try {
        return await row.getByLabel(label, { exact: true }).click({ timeout: 3000 });
      } catch (error) {
        if (!left) throw error;
      }
    }
  },
  // As a typist does, which is when the editor saves by itself.
  pause: (milliseconds) => page.waitForTimeout(Number(milliseconds)),
  screenshot: async (file) => void (await page.screenshot({ path: file })),
  fill: (selector, value) => find(selector).fill(value),
  press: (keys) => page.keyboard.press(keys),
  type: (text) => page.keyboard.type(text),
  style: (selector, name) =>
    find(selector).evaluate((element, name) => getComputedStyle(element)[name], name),
  // For a text that may be gone again before the next request comes.
  watch: (selector) =>
    find(selector).evaluate((element) => {
      globalThis.watched = "";
      const observer = new MutationObserver(() => (globalThis.watched += element.textContent));
      observer.observe(element, { subtree: true, childList: true, characterData: true });
    }),
  watched: () => page.evaluate(() => globalThis.watched),
};

for await (const line of readline.createInterface({ input: process.stdin })) {
  const { action, args } = JSON.parse(line);
  try {
    console.log(JSON.stringify({ ok: true, value: await actions[action](...args) }));
  } catch (error) {
    await page.screenshot({ path: within("failure.png") });
    console.log(JSON.stringify({ ok: false, value: `${error}\nSee ${within("failure.png")}` }));
  }
}
await browser.close();
process.exit();
