// The one command that settles what the evidence leaves open.
import { causesOutsideFiles } from "../diagnosis/log-causes/causes.js";
import { directFailures } from "../diagnosis/read/log/index.js";
import { shellWords } from "../support/shell-words.js";
import { runtimeOf } from "../diagnosis/runtimes/index.js";
import type { Case } from "../diagnosis/case.js";
import type { VersionOutcome, NextCheck, ReproVerdictName } from "./outcome.js";
import type { NetworkEvidence } from "../diagnosis/networks/index.js";
import { unitStem } from "../diagnosis/places.js";
import { getOwnPull, lacksOwnPull } from "./own-pull.js";
import { lastStep } from "./search.js";

function probeCommand({ setup }: NetworkEvidence): string {
  const probe = setup.imageIsMadeUp === "wholly" ? [] : ["--probe", setup.image];
  return shellWords(["sudo", "sh", "collect.sh", ...probe]);
}

function curlCommand({ failed, logged, setup }: NetworkEvidence, viaProxy: boolean): string {
  const { host, port, socks, tls } = setup.network.proxy;
  const route = viaProxy
    ? ["--proxy", `${socks ? "socks5h" : tls ? "https" : "http"}://${host}:${port}`, "--noproxy", ""]
    : ["--noproxy", "*"];
  const url = new URL(`${logged?.target?.plainHttp ? "http" : "https"}://${failed.host}:${failed.port}/v2/`).href;
  return shellWords(["curl", "--verbose", "--insecure", "--max-time", "15", ...route, url]);
}

function orProbe(evidence: NetworkEvidence): string {
  return `Or probe the network from the node. Copy the script that pullrig collect prints to the node, run this there, and give the archive to repro: ${probeCommand(evidence)}`;
}

function tellApart(evidence: NetworkEvidence, { alternatives }: VersionOutcome): NextCheck {
  const networks = alternatives.map(({ possible }) => possible);
  const viaProxy = networks.some(({ sign }) => sign?.viaProxy);
  const special = networks.find(({ sign }) => sign?.command)?.sign?.command;
  // A sign says nothing about the output of another command than its own.
  const shown = networks.filter(({ sign }) => sign && sign.command === special);
  const meanings = [
    ...shown.map(({ sign, words }) => `${sign!.shows}: the network has ${words}.`),
    ...networks.filter((one) => !shown.includes(one)).map(({ words }) => `Otherwise it may have ${words}.`),
  ];
  const command = special ?? curlCommand(evidence, viaProxy);
  return { command, meanings: [...meanings, orProbe(evidence)] };
}

/** The files give a proxy, and the log shows a pull that had none. */
function runningEnvironment(evidence: NetworkEvidence): NextCheck {
  const unit = shellWords([unitStem(evidence.setup.runtime.unit)]);
  return {
    command: `sudo cat /proc/$(systemctl show --value --property MainPID ${unit})/environ | tr '\\0' '\\n' | grep -i proxy`,
    meanings: [
      `If it shows no HTTPS_PROXY, the files are correct, but the running daemon has not loaded them. Run: systemctl daemon-reload && systemctl restart ${unit}`,
      "If it shows the same values as the files, the log is from before they changed, or from another node. Get a fresh log.",
      "If it shows other values, they come from a file that was not sent.",
      orProbe(evidence),
    ],
  };
}

/** No network keeps a daemon from starting, and an archive's journal has most of the reason masked. */
function readJournal(evidence: NetworkEvidence): NextCheck {
  const unit = unitStem(evidence.logged?.unit ?? evidence.setup.runtime.unit);
  return {
    command: shellWords(["sudo", "journalctl", "--no-pager", "--lines=50", "--unit", unit]),
    meanings: ["The lines before the last failure say why it does not start.", ...reasonsFor(evidence)],
  };
}

/** Why the customer's node may give this error, when the lab's does not with the same files. */
function reasonsFor({ kind, hasProxy, setup, logged }: NetworkEvidence): string[] {
  const open = logged ? causesOutsideFiles(logged, setup.runtime.name) : [];
  const reasons = open.map(({ explanation }) => `A cause that the files may not show: ${explanation}`);
  if (kind?.startsWith("proxy-") && !hasProxy)
    return ["The log shows a proxy, and no file that was sent names it.", ...reasons];
  if (kind !== "config-invalid") return reasons;
  return [
    "The lab's versions accept these files, so the customer's version is stricter, or the fault is in a setting that did not enter the lab. The log's error says what it refuses.",
    ...reasons,
  ];
}

/** Talos has no shell, so it can run neither collect.sh nor any other command of ours. */
function readTalosLog(evidence: NetworkEvidence): NextCheck {
  const meaning = "This is containerd's own log. Give it to repro with --log, beside the machine config.";
  return { command: "talosctl logs cri", meanings: [...reasonsFor(evidence), meaning] };
}

export function nextCheckFor(verdict: ReproVerdictName, known: Case, leading?: VersionOutcome): NextCheck | undefined {
  const { evidence, probed, logged, customer } = known;
  if (verdict === "proved" || verdict === "works") return undefined;
  if (known.setup.runtime.layout?.name === "Talos")
    return verdict === "cannot-tell" ? readTalosLog(evidence) : undefined;
  if (verdict === "ambiguous") return tellApart(evidence, leading!);
  if (verdict === "cannot-tell" && lacksOwnPull(known)) return getOwnPull(known);
  const { kind, setup } = evidence;
  const isCollected = customer.journals ?? customer.probe;
  if (verdict === "cannot-tell" && logged?.notAPull === "start" && isCollected) return readJournal(evidence);
  const wentDirect = kind !== undefined && directFailures.includes(kind);
  const labUsedProxy = leading && !leading.reproduced && lastStep(leading.observed).route === "proxy";
  if (wentDirect && labUsedProxy && runtimeOf(setup).hasDaemon(setup)) return runningEnvironment(evidence);
  if (known.faults.explaining?.basis === "seen") return undefined;
  if (probed.possible ?? probed.obstacle) {
    const meanings = ["This shows the server's whole response. The probe records only its status."];
    // What is still open after a probe is in the doubts, and another would not settle it.
    return verdict === "cannot-tell" ? { command: curlCommand(evidence, evidence.hasProxy), meanings } : undefined;
  }
  return {
    command: probeCommand(evidence),
    meanings: [
      ...(verdict === "cannot-tell" ? reasonsFor(evidence) : []),
      "pullrig collect prints this script. Give repro the archive that it makes, which has the node's files, the running daemon's settings, and the results of the network probe.",
    ],
  };
}
