/** Installs the bundled wheel into a private environment. Only its dependencies are downloaded. */

import { execFile } from "node:child_process";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { reasonOf } from "../text";
import { dataFolder, findProgram, installedProgram, ON_WINDOWS, programIn } from "./locate";

const VERSIONED = ["python3.14", "python3.13", "python3.12", "python3.11"];
const PYTHONS = ON_WINDOWS ? ["py", "python"] : ["python3", ...VERSIONED, "python"];
const IF_RECENT = "import sys; sys.version_info >= (3, 11) and print(sys.executable)";
const NO_PYTHON = "Nightledger needs Python 3.11 or later. Install that or uv, and try again.";

type Step = [program: string, ...args: string[]];

export class Installer {
  private running?: Promise<void>;

  constructor(
    private readonly bundled: string,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** A second click joins the install that is under way. */
  install(signal: AbortSignal): Promise<void> {
    this.running ??= this.carryOut(signal).finally(() => (this.running = undefined));
    return this.running;
  }

  /** Whether the copy that was installed here is older than the one that is bundled. */
  async isOutdated(): Promise<boolean> {
    const installed = /\d\S*/.exec(await this.run(installedProgram(), ["--version"]))?.[0] ?? "";
    const bundled = path.basename(await this.wheel()).split("-")[1] ?? "";
    return installed.localeCompare(bundled, "en", { numeric: true }) < 0;
  }

  private async carryOut(signal: AbortSignal): Promise<void> {
    const environment = path.join(dataFolder(), "environment");
    const link = installedProgram();
    await fs.mkdir(path.dirname(link), { recursive: true, mode: 0o700 });
    for (const [program, ...args] of await this.steps(environment)) {
      await this.run(program, args, signal);
    }
    // A link needs special rights on Windows. A copy names its Python by its full path, and so stays
    // good, which it must: a program that is running cannot be replaced there.
    if (ON_WINDOWS && (await this.works(link, "--version"))) return;
    await fs.rm(link, { force: true });
    const program = programIn(environment, "nightledger");
    await (ON_WINDOWS ? fs.copyFile(program, link) : fs.symlink(program, link));
  }

  /** An environment that works is not made again, as a recorder may be running its Python. */
  private async steps(environment: string): Promise<Step[]> {
    const [wheel, uv] = [await this.wheel(), findProgram("uv")];
    const python = programIn(environment, "python");
    const isThere = await this.works(python, "-I", "-c", uv ? "pass" : "import pip");
    const making = isThere ? [] : [await this.making(environment, uv)];
    if (uv) {
      const anew = ["--reinstall-package", "nightledger"];
      return [...making, [uv, "pip", "install", "--python", python, ...anew, wheel]];
    }
    const pip = ["-I", "-m", "pip", "install", "--no-input", "--disable-pip-version-check"];
    return [
      ...making,
      [python, ...pip, "--prefer-binary", wheel],
      // pip takes a wheel of the same version for installed already.
      [python, ...pip, "--force-reinstall", "--no-deps", wheel],
    ];
  }

  private async making(environment: string, uv?: string): Promise<Step> {
    const base = await this.findPython();
    const options = ["--no-project", "--allow-existing", "--python", base ?? ">=3.11"];
    if (uv) return [uv, "venv", ...options, environment];
    if (!base) throw new Error(NO_PYTHON);
    return [base, "-I", "-m", "venv", environment];
  }

  private works(program: string, ...args: string[]): Promise<boolean> {
    return promisify(execFile)(program, args, { cwd: dataFolder() }).then(
      () => true,
      () => false,
    );
  }

  private async findPython(): Promise<string | undefined> {
    for (const python of PYTHONS.map(findProgram)) {
      if (!python) continue;
      // It names itself, as `py` only starts another.
      const named = await this.run(python, ["-I", "-Xutf8", "-c", IF_RECENT]).catch(() => "");
      if (named.trim()) return named.trim();
    }
    return undefined;
  }

  private async wheel(): Promise<string> {
    const name = (await fs.readdir(this.bundled)).find((file) => file.endsWith(".whl"));
    if (!name) throw new Error("This build of the extension has no server in it.");
    return path.join(this.bundled, name);
  }

  private async run(program: string, args: string[], signal?: AbortSignal): Promise<string> {
    this.log.info([program, ...args].join(" "));
    try {
      // Away from the workspace, whose files could choose the Python or the package index.
      const { stdout } = await promisify(execFile)(program, args, { cwd: dataFolder(), signal });
      return stdout;
    } catch (error) {
      const said = reasonOf(error).trim();
      this.log.error(said, (error as { stdout?: string }).stdout ?? "");
      // uv gives the reason first and then a hint, pip gives it last.
      const lines = said.split("\n").slice(1);
      throw new Error(
        lines.findLast((line) => /error|×/i.test(line)) ?? lines.at(-1) ?? "The log says why.",
      );
    }
  }
}
