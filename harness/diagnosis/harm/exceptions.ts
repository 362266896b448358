// A process that is given a proxy is also told what must not go there.
import { listed as listedInWords } from "../../evidence/listed.js";
import type { Endpoint } from "../../../proxy/address.js";
import { hostOf } from "../../formats/image-reference.js";
import { writtenIn } from "../../formats/intent/statements.js";
import { exempts, intendedEntries } from "../../formats/no-proxy.js";
import { longestValue } from "../../formats/proxy-variables.js";
import { clusterDestinations, covers } from "../cluster/destinations.js";
import { filesFor, proxyingOf } from "../cluster/processes.js";
import type { PullAnalysis } from "../analysis/analysis.js";
import { originalPlace } from "../edit/files.js";
import { addAfter, change } from "../edit/variables.js";
import { isDaemons, sourceOf, statementsOf, type WrittenVariable } from "../analysis/unit-files.js";
import type { Remedy } from "../findings.js";
import type { Setup } from "../setup.js";

const loopback = ["localhost", "127.0.0.1"];

/** The entries for inside hosts and the cluster that a list lacks. */
export function missingExceptions(setup: Setup, listed: readonly string[]): string[] {
  const inside = setup.network.internal.map(hostOf);
  const ofCluster = clusterDestinations(setup).flatMap(({ entries }) => entries);
  return [...new Set([...inside, ...ofCluster])].filter((entry) => !covers(listed, entry));
}

/** What to look up, where the node's files do not name all of the cluster. */
export function rangesToCheck(setup: Setup): string[] {
  const unknown = clusterDestinations(setup).filter(({ known }) => !known);
  if (unknown.length === 0) return [];
  const named = unknown.map(({ what, entries }) => (entries[0] ? `${what} (assumed to be ${entries[0]})` : what));
  return [
    `Check that NO_PROXY covers the nodes' addresses, and also these, which the node's files do not give: ${listedInWords(named)}. On most clusters, kubectl cluster-info dump shows the ranges as cluster-cidr and service-cluster-ip-range.`,
  ];
}

function sparing(entries: readonly string[], needsProxy?: Endpoint): string[] {
  return entries.filter((entry) => !needsProxy || !exempts([entry], needsProxy));
}

/**
 * The NO_PROXY that goes with a new proxy setting: what the customer has `listed`, loopback, inside hosts and the cluster.
 * No entry of it matches `needsProxy`.
 */
export function noProxyFor(
  setup: Setup,
  listed: readonly string[] = [],
  needsProxy?: Endpoint,
): { value: string; caveats: string[] } {
  const kept = sparing(listed, needsProxy);
  const added = [...loopback.filter((host) => !covers(kept, host)), ...missingExceptions(setup, kept)];
  return { value: [...kept, ...sparing(added, needsProxy)].join(","), caveats: rangesToCheck(setup) };
}

/** The assignments in the files that systemd reads for a unit. Each is tied to the set-up's own file, to be edited. */
function writtenFor(unit: string, setup: Setup): WrittenVariable[] {
  const statements = statementsOf({ runtime: { ...setup.runtime, unit }, files: filesFor(unit, setup) });
  return writtenIn(
    statements.flatMap((statement) => {
      const file = setup.files.find(({ path }) => path === statement.file.path);
      return file ? { ...statement, file } : [];
    }),
  );
}

/** Adds entries to the NO_PROXY that a unit has, or else sets one beside its proxy. */
export function addExceptions(setup: Setup, unit: string, entries: readonly string[]): Setup {
  if (entries.length === 0) return setup;
  const { proxy, noProxy } = proxyingOf(unit, setup);
  const written = writtenFor(unit, setup);
  const [beside, list] = [proxy, noProxy].map((variable) => variable && sourceOf(written, variable));
  if (list) return change(setup, list, { value: [list.value.replace(/,\s*$/, ""), ...entries].join(",") });
  if (!beside || noProxy) return setup;
  const name = beside.name.replace(/https_proxy$/i, "NO_PROXY");
  return addAfter(setup, beside.statement, { name, variable: "NO_PROXY", value: entries.join(",") });
}

/** Completes any remedy after which the runtime's unit has a proxy for the first time. */
export function withExceptions(
  remedy: Remedy,
  { setup: before, wentDirect: needsProxy, runtime }: PullAnalysis,
): Remedy {
  const { setup, caveats = [] } = remedy;
  const { unit } = setup.runtime;
  const { proxy, noProxy, exceptions } = proxyingOf(unit, setup, runtime);
  if (!proxy || proxyingOf(unit, before, runtime).proxy || (noProxy?.value.length ?? 0) > longestValue) return remedy;

  // A list whose own line is broken would otherwise stay lost, now that it matters.
  const meant = writtenIn(statementsOf(setup)).findLast(
    ({ variable, statement }) => variable === "NO_PROXY" && isDaemons(statement.file) && !statement.oversized,
  );
  const listed = intendedEntries(meant?.value ?? "").filter((entry) => !entry.includes("$"));
  const isNewLine = setup.files.some(
    (file) => file.path === proxy.file && originalPlace(file, proxy.line).line === null,
  );
  const missing = sparing(missingExceptions(setup, exceptions), needsProxy);
  // Go never sends loopback to a proxy, so a line of the customer's that is merely mended needs no list for that alone.
  const needsList = !noProxy && (isNewLine || listed.length > 0 || missing.length > 0);
  const entries = needsList ? noProxyFor(setup, listed, needsProxy).value.split(",") : missing;
  const value = [...exceptions, ...entries].join(",");
  // What a script sets, as MicroK8s' does, is out of systemd's reach.
  const isByScript = entries.length > 0 && !proxyingOf(unit, setup).proxy;
  const byScript = isByScript
    ? runtime.setVariables?.(setup, [{ name: noProxy?.name ?? "NO_PROXY", variable: "NO_PROXY", value }])
    : undefined;
  return {
    ...remedy,
    setup: byScript ?? addExceptions(setup, unit, entries),
    caveats: [...new Set([...caveats, ...rangesToCheck(setup)])],
  };
}
