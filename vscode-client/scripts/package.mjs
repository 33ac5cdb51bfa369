// Builds the .vsix: the bundled client, and the server's wheel for the one-click install.
// It goes to dist/ at the top of the checkout, or to the path that is given.
// After a path, --no-wheel leaves the wheel out, which is quicker and needs no package index.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const client = path.dirname(path.dirname(fileURLToPath(import.meta.url)));
const checkout = path.dirname(client);
const target = path.resolve(process.argv[2] ?? path.join(checkout, "dist/nightledger.vsix"));
const python = process.env.PYTHON || path.join(checkout, ".venv/bin/python");

/** The extension takes the wheel's version, so that there is one place to change it. */
function addWheel(stage) {
  const folder = path.join(stage, "bundled");
  const args = ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, checkout];
  execFileSync(python, [...args, "--disable-pip-version-check"], { stdio: "inherit" });
  return fs.readdirSync(folder)[0].split("-")[1];
}

/** The licences of the packages in the bundle ask that their texts go with it. */
function notices(inputs) {
  const folders = inputs.map((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0]);
  return [...new Set(folders.filter(Boolean))].sort().flatMap((folder) =>
    fs
      .readdirSync(path.join(client, folder))
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => fs.readFileSync(path.join(client, folder, name), "utf8"))
      .map((text) => `${path.basename(folder)}\n\n${text}`),
  );
}

const stage = fs.mkdtempSync(path.join(os.tmpdir(), "nightledger-vsix-"));
try {
  const manifest = JSON.parse(fs.readFileSync(path.join(client, "package.json"), "utf8"));
  const { metafile } = await build({
    absWorkingDir: client,
    entryPoints: ["src/extension.ts"],
    outfile: path.join(stage, manifest.main),
    bundle: true,
    minify: true,
    metafile: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  const texts = notices(Object.keys(metafile.inputs));
  fs.writeFileSync(path.join(stage, "ThirdPartyNotices.txt"), texts.join("\n\n"));
  fs.cpSync(path.join(client, "media"), path.join(stage, "media"), { recursive: true });
  fs.copyFileSync(path.join(client, "README.md"), path.join(stage, "README.md"));
  fs.copyFileSync(path.join(checkout, "LICENSE"), path.join(stage, "LICENSE"));
  const staged =
    process.argv[3] === "--no-wheel" ? manifest : { ...manifest, version: addWheel(stage) };
  fs.writeFileSync(path.join(stage, "package.json"), JSON.stringify(staged, null, 2));
  fs.writeFileSync(path.join(stage, ".vscodeignore"), "");
  fs.mkdirSync(path.dirname(target), { recursive: true });
  await createVSIX({
    cwd: stage,
    packagePath: target,
    dependencies: false,
    allowMissingRepository: true,
  });
} finally {
  fs.rmSync(stage, { recursive: true, force: true });
}
