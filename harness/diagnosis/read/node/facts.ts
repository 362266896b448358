// What `pullrig collect` and sosreport record about the running node.
import { posix } from "node:path";
import { under, unitStem } from "../../places.js";
import { kubeletUnit } from "../../cluster/places.js";
import { unitsOf } from "../../runtimes/model.js";
import type { Intake } from "../intake.js";
import { skim } from "../text.js";
import type { Root } from "../tree/root.js";
import { journalPatterns, newestOf, outputsFor } from "./journals.js";
import { readEnviron } from "../../../formats/environment-file.js";
import { proxyVariables } from "../../../formats/proxy-variables.js";
import { matchesWildcard } from "../../../formats/wildcard.js";
import { assumedRuntime, runtimeModels, runtimeOf } from "../../runtimes/index.js";
import { runningFolder } from "./name-runtime.js";
import { allowForSos, loadedUnits } from "./sos.js";

/** sosreport's lists of packages, on Debian and on RHEL. */
const packageLists = ["dpkg_-l", "*rpm_-qa*", "package-data"];

/** Whether an entry's name suggests a fact, so that an archive need not be read twice for it. */
export function isFact(name: string): boolean {
  const output = /(?:^|\/)sos_commands\/.*?([^/]*)$/.exec(name)?.[1];
  if (output === undefined) return /(^|\/)(\.pullrig\/|proc\/\d+\/(environ|comm)$)/.test(name);
  const commands = [loadedUnits, ...packageLists, ...runtimeModels.flatMap(({ version }) => version.commands)];
  return (
    commands.some((command) => matchesWildcard(command, output)) ||
    [...runtimeModels.flatMap(unitsOf), kubeletUnit].some((unit) => output.includes(unitStem(unit)))
  );
}

/** sosreport copies /proc/PID/environ only if asked to. The unit's status tells which process is the daemon. */
async function daemonEnvironPatterns(root: Root, unit: string): Promise<string[]> {
  const statuses = await root.read(outputsFor("systemctl_status", unit).flatMap((pattern) => root.glob(pattern)));
  const lines = [...statuses.values()].flatMap(({ content }) => skim(content));
  return lines
    .flatMap((line) => /^Main PID: (\d+) \((?!code=)/.exec(line)?.[1] ?? [])
    .map((id) => `/proc/${id}/environ`);
}

/** `collect` writes "unknown" for a daemon whose variables it could not see. */
function variablesIn(content: Buffer): Record<string, string> | undefined {
  const entries = content.toString().split(content.includes(0) ? "\0" : "\n", 10_000);
  return entries[0] === "unknown" ? undefined : proxyVariables(readEnviron(entries));
}

/** The reader gives the fact of the first file that has it, and notes where it came from. */
function factReader(root: Root, intake: Intake) {
  return async <T>(what: string, patterns: string[], parse: (content: Buffer) => T): Promise<T | undefined> => {
    for (const [path, { content, source }] of await root.read(patterns.flatMap((pattern) => root.glob(pattern)))) {
      const fact = parse(content);
      if (fact === undefined) continue;
      root.account(path);
      intake.note("used", `${what}, from ${source}`);
      return fact;
    }
    return undefined;
  };
}

/** It is read before the runtime is named, since its image tells which errors of the journals count. */
export async function readProbeIn(root: Root, intake: Intake): Promise<void> {
  if (root.glob("/.pullrig/probe").length === 0) return;
  const { readProbe } = await import("./probe.js");
  const first = factReader(root, intake);
  intake.customer.probe ??= await first("What the probe saw of the network", ["/.pullrig/probe"], (content) =>
    readProbe(content, intake),
  );
}

/** Debian and Ubuntu also sign the versions of their packages. */
async function isDebians(root: Root): Promise<boolean> {
  if (root.glob("/etc/debian_version").length > 0) return true;
  const [versions] = (await root.read(root.glob("/.pullrig/versions"))).values();
  return versions !== undefined && skim(versions.content).some((line) => /^systemd .*(deb\d|ubuntu)/.test(line));
}

export async function readFacts(root: Root, intake: Intake): Promise<void> {
  const { customer } = intake;
  const [{ name, unit }, { version }] = [customer.runtime, runtimeOf(customer)];
  // Earlier scripts recorded one daemon, which was containerd.
  const recorded = (folder: string, earlierName: string): string[] => [
    `${folder}/${unit}`,
    ...(unit === assumedRuntime.service.unit ? [`/.pullrig/${earlierName}`] : []),
  ];

  const first = factReader(root, intake);

  if (root.glob("/.pullrig/*").length > 0) customer.passwordsMasked = true;
  customer.runtimeVersion ??= await first(
    `${name}'s version`,
    ["/.pullrig/versions", ...under(["/sos_commands/*"], ...version.commands, ...packageLists)],
    (content) => skim(content).flatMap((line) => version.line.exec(line)?.[1] ?? [])[0],
  );
  const journals: NonNullable<typeof customer.journals> = [];
  for (const speaker of [unit, kubeletUnit]) {
    const content = await first(
      `${speaker === unit ? name : "The kubelet"}'s journal`,
      [...journalPatterns(speaker), ...(speaker === unit ? ["/.pullrig/journal"] : [])],
      (whole) => whole,
    );
    if (content) journals.push(newestOf(content, speaker));
  }
  if (journals.length > 0) customer.journals ??= journals;
  customer.runningEnvironment ??= await first(
    "The running daemon's proxy variables",
    [...recorded(runningFolder, "running-environment"), ...(await daemonEnvironPatterns(root, unit))],
    variablesIn,
  );
  const changed = recorded("/.pullrig/changed", "changed-since-start");
  for (const path of (await first("The list of files changed since the daemon started", changed, skim)) ?? [])
    root.changed.add(path);
  const lacking = await first(
    "The list of CA certificates that the trust store lacks",
    ["/.pullrig/not-in-bundle"],
    skim,
  );
  for (const path of lacking ?? []) root.notInBundle.add(path);
  for (const line of (await first("The list of symbolic links", ["/.pullrig/links"], skim)) ?? []) {
    const [, path, target] = /^(\/.*) -> (\/.*)$/.exec(line) ?? [];
    if (path && target) root.links.set(path, posix.normalize(target));
  }
  if (["/.pullrig/anchors", "/etc/redhat-release"].some((path) => root.glob(path).length > 0))
    customer.hasAnchors = true;
  else if (await isDebians(root)) customer.hasAnchors ??= false;
  root.account("/.pullrig/anchors");
  // The remaining records are those of the node's other daemons, and need no note.
  for (const folder of [runningFolder, "/.pullrig/changed", "/.pullrig/journals"])
    for (const path of root.glob(`${folder}/*`)) root.account(path);
}

/** What can be told only once the node's files are picked out. */
export async function applyFacts(root: Root, intake: Intake): Promise<void> {
  for (const path of root.notInBundle) {
    const file = intake.fileAt(path);
    if (file) file.notInBundle = true;
  }
  if (root.glob("/sos_commands/*/*").length > 0) await allowForSos(root, intake);
}
