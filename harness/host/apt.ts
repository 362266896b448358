import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  closeSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { RigError } from "../support/errors.js";
import { lastLines } from "../evidence/excerpt.js";
import { parseAptPlan, type AptPlan } from "./apt-plan.js";
import { writeServiceGuards } from "./service-guards.js";

const quiet = {
  LC_ALL: "C",
  DEBIAN_FRONTEND: "noninteractive",
  NEEDRESTART_SUSPEND: "1",
  APT_LISTCHANGES_FRONTEND: "none",
};
const install = ["install", "--yes", "--no-install-recommends"];
const stopSignals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** apt with a package index of its own, so that planning changes nothing on the machine. */
export class Apt {
  // Not /tmp, which hardened machines mount noexec: the service guards must be able to run.
  private readonly folder = mkdtempSync("/var/cache/pullrig-setup-");
  private installing = false;
  private interrupted = false;

  constructor(private readonly say: (line: string) => void) {
    // apt downloads as the user _apt.
    chmodSync(this.folder, 0o755);
    mkdirSync(join(this.folder, "lists/partial"), { recursive: true });
    for (const signal of stopSignals) process.on(signal, this.interrupt);
  }

  // A package left half-installed would start its service when someone else finished the job.
  private readonly interrupt = (): void => {
    this.interrupted = true;
    if (this.installing) return this.say("Letting dpkg finish, so that no package is left half-installed.");
    this.close();
    process.exit(130);
  };

  close(): void {
    for (const signal of stopSignals) process.off(signal, this.interrupt);
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async run(command: string, args: string[], cwd = this.folder): Promise<{ ok: boolean; output: string }> {
    // A file, unlike a pipe, can still be written if we are killed.
    const outputPath = join(this.folder, "output");
    const output = openSync(outputPath, "w");
    const child = spawn(command, args, {
      cwd,
      env: { ...process.env, ...quiet },
      stdio: ["ignore", output, output],
      detached: this.installing,
    });
    closeSync(output);
    const [status] = (await once(child, "exit")) as [number | null];
    return { ok: status === 0, output: readFileSync(outputPath, "utf8") };
  }

  private aptGet(args: string[], cwd?: string): ReturnType<Apt["run"]> {
    const options = [
      `Dir::State::lists=${this.folder}/lists`,
      `Dir::Cache::pkgcache=${this.folder}/pkgcache.bin`,
      "Dir::Cache::srcpkgcache=",
      "DPkg::Lock::Timeout=120",
    ];
    return this.run("apt-get", [...options.flatMap((option) => ["-o", option]), ...args], cwd);
  }

  private async must(task: string, running: ReturnType<Apt["run"]>): Promise<void> {
    const { ok, output } = await running;
    if (!ok)
      throw new RigError(`Could not ${task}:\n  ${quoteEnd(output)}\nFix that, then run \`pullrig setup\` again.`);
  }

  /** Returns apt's complaints. One broken source need not stop us, since the packages may come from another. */
  async update(): Promise<string> {
    const { output } = await this.aptGet(["update"]);
    return quoteEnd((output.match(/^[WE]: .*/gm) ?? []).join("\n"));
  }

  async simulate(packages: string[]): Promise<AptPlan> {
    if (packages.length === 0) return { added: [], harms: [] };
    const { ok, output } = await this.aptGet([...install, "--simulate", ...packages]);
    return ok ? parseAptPlan(output) : { added: [], harms: [`fail (${quoteEnd(output, 3).replaceAll("\n ", "")})`] };
  }

  async install(packages: string[]): Promise<void> {
    const args = [...install, "--no-remove", "--no-upgrade", "-o", "DPkg::Options::=--force-confold", ...packages];
    await this.must("download the packages", this.aptGet([...args, "--download-only"]));
    const guardedPath = writeServiceGuards(join(this.folder, "guards"));
    this.installing = true;
    await this.must("install the packages", this.aptGet([...args, "-o", `DPkg::Path=${guardedPath}`]));
    this.installing = false;
    if (this.interrupted) this.interrupt();
  }

  /** Puts the packages' files under `target`, without dpkg knowing of them and without running their scripts. */
  async unpack(packages: string[], target: string): Promise<void> {
    const downloads = join(this.folder, "downloads");
    mkdirSync(downloads);
    await this.must("download the packages", this.aptGet(["download", ...packages], downloads));
    const staging = `${target}.partial`;
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    rmSync(staging, { recursive: true, force: true });
    for (const file of readdirSync(downloads)) {
      await this.must(`unpack ${file}`, this.run("dpkg-deb", ["--extract", join(downloads, file), staging]));
    }
    rmSync(target, { recursive: true, force: true });
    renameSync(staging, target);
  }

  /** The shared libraries' packages that these packages depend on and the machine lacks. */
  async missingLibraries(packages: string[]): Promise<string[]> {
    const { output } = await this.run("apt-cache", [
      "-o",
      `Dir::State::lists=${this.folder}/lists`,
      "-o",
      `Dir::Cache=${this.folder}`,
      "depends",
      "--important",
      ...packages,
    ]);
    const missing: string[] = [];
    for (const name of new Set(output.match(/(?<=Depends: )lib\S+/g))) {
      if (name.endsWith("-perl")) continue; // A Perl module, named like a library.
      const status = await this.run("dpkg-query", ["--show", "--showformat=${db:Status-Status}\n", name]);
      if (!/^installed$/m.test(status.output)) missing.push(name);
    }
    return missing;
  }
}

/** The end of apt's output, indented, and without the credentials of any mirror. */
function quoteEnd(output: string, count = 8): string {
  return lastLines(output.trim(), count)
    .replaceAll("\n", "\n  ")
    .replace(/\/\/[^\s/]*@/g, "//");
}
