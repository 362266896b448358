import { existsSync } from "node:fs";
import { findUserEngine } from "../engine/connect.js";
import { privatePaths } from "../engine/private/paths.js";
import { requireRootOnLinux } from "../engine/private/programs.js";
import { RigError, UsageError } from "../support/errors.js";
import { handInstalledHarms } from "./apt-plan.js";
import { Apt } from "./apt.js";
import { benchFolder, benchPackages } from "./bench-programs.js";
import { hasApt, missingFor, packageNames, type Extras, type Needs } from "./needs.js";

export interface SetupDialogue {
  say(line: string): void;
  confirm(question: string): Promise<boolean>;
}

interface SetupPlan {
  /** What to ask apt for, and everything that it will add as a result. */
  requested: string[];
  added: string[];
  /** Why the engine is to be unpacked privately and not installed. Empty if it is not. */
  reasonsToUnpack: string[];
}

const enginePackages = ["docker.io", "containerd", "runc", "tini"];
const proxyPackages = Object.values(benchPackages);

function requireApt(needs: Needs): void {
  const names = packageNames(needs).join(" ");
  if (!hasApt()) {
    const remedy = needs.engine
      ? "Install Docker with this system's package manager, and start it."
      : needs.packages.includes("chromium")
        ? "Install them yourself. To use a Chrome or Chromium that you have, give its path in PULLRIG_CHROMIUM."
        : needs.packages.includes("mmdebstrap") || needs.packages.includes("debian-archive-keyring")
          ? "Install them yourself, or set PULLRIG_BASE=debian:{suite}-slim to build on Debian's official image."
          : "Install them yourself.";
    throw new RigError(
      `Missing: ${names}. Setup can install packages only with apt, as on Debian and Ubuntu. ${remedy}`,
    );
  }
  if (process.getuid?.() !== 0) {
    throw new RigError(`Missing: ${names}. Only root can install packages. Run: sudo apt-get install ${names}`);
  }
}

async function planSetup(apt: Apt, needs: Needs): Promise<SetupPlan> {
  const complaints = await apt.update();
  const proxyLibraries = needs.bench ? await apt.missingLibraries(proxyPackages) : [];
  let requested = [...packageNames({ ...needs, bench: false }), ...proxyLibraries];
  let plan = await apt.simulate(requested);
  const reasonsToUnpack = needs.engine ? [...plan.harms, ...handInstalledHarms(plan.added, existsSync)] : [];
  if (reasonsToUnpack.length > 0) {
    requested = [...needs.packages, ...proxyLibraries, ...(await apt.missingLibraries(enginePackages))];
    plan = await apt.simulate(requested);
  }
  if (plan.harms.length > 0) {
    throw new RigError(
      `Nothing was changed, because installing ${requested.join(" ")} would ${plan.harms.join(", ")}.\n` +
        (complaints && `While reading the package index, apt said:\n  ${complaints}\n`) +
        `To decide for yourself, run: apt-get update && apt-get install --no-install-recommends ${requested.join(" ")}`,
    );
  }
  return { requested, added: plan.added, reasonsToUnpack };
}

async function provide(needs: Needs, { say, confirm }: SetupDialogue): Promise<void> {
  requireApt(needs);
  say(`Missing: ${packageNames(needs).join(", ")}. Reading the package index.`);
  const apt = new Apt(say);
  try {
    const { requested, added, reasonsToUnpack } = await planSetup(apt, needs);
    const { programs } = privatePaths();
    if (reasonsToUnpack.length > 0) {
      say(`Installing docker.io would ${reasonsToUnpack.join(", ")}.`);
      say(`Will instead unpack into ${programs}, for pullrig alone: ${enginePackages.join(" ")}`);
    }
    if (needs.bench) say(`Will unpack into ${benchFolder()}, for the benchmark alone: ${proxyPackages.join(" ")}`);
    if (added.length > 0) say(`Will install with apt: ${added.toSorted().join(" ")}`);
    say("No package will be removed or upgraded, and no service started or enabled.");
    if (!(await confirm("Go ahead?")))
      throw new UsageError("Nothing was installed. To use a Docker engine elsewhere, set DOCKER_HOST.");
    if (added.length > 0) await apt.install(requested);
    if (reasonsToUnpack.length > 0) await apt.unpack(enginePackages, programs);
    if (needs.bench) await apt.unpack(proxyPackages, benchFolder());
  } finally {
    apt.close();
  }
}

/** Installs whatever this machine lacks. It is the only code in pullrig that installs system packages. */
export async function setUp(dialogue: SetupDialogue, extras: Extras): Promise<void> {
  const engine = await findUserEngine();
  if (!engine) requireRootOnLinux();
  const kind = engine ? "user" : "private";
  const ready = engine ? `Runs will use ${engine.description}.` : "Runs will start a private Docker engine.";

  const needs = missingFor(kind, extras);
  if (packageNames(needs).length === 0) return dialogue.say(`Nothing to install. ${ready}`);
  await provide(needs, dialogue);

  const stillMissing = packageNames(missingFor(kind, extras)).join(" ");
  if (stillMissing) {
    throw new RigError(
      `Files of ${stillMissing} are missing, although apt counts them as installed. Run: apt-get install --reinstall ${stillMissing}`,
    );
  }
  dialogue.say(`Installed. ${ready}`);
}
