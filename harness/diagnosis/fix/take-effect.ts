// What makes a fix's files count: the trust store's update, a restart for a daemon's, and a new login for a shell's.
import { isDeepStrictEqual } from "node:util";
import { clusterUnits, variablesOf } from "../cluster/processes.js";
import type { NodeFile } from "../customer.js";
import { isReadAtLogin } from "../login-shell.js";
import { unitStem } from "../places.js";
import { restartCommand } from "../runtimes/index.js";
import type { Setup } from "../setup.js";
import { addedCasFolder, isAnchor } from "../trust-store.js";
import { touchedFiles } from "./changes.js";
import type { FixStep } from "./step.js";

/** A file that a unit loads as well has another role than these two. */
const isForShellsOnly = ({ role }: NodeFile): boolean => role === "login-environment" || role === "profile";

function running(what: "update-trust-store" | "restart", commands: string[]): FixStep[] {
  return commands.length > 0 ? [{ do: what, commands, words: `Run ${commands.join(" && ")}.` }] : [];
}

/** The cluster's other units whose variables the fix changes. */
function otherUnitsChanged(before: Setup, after: Setup): string[] {
  const valuesOf = (unit: string, setup: Setup): Map<string, string> =>
    new Map([...variablesOf(unit, setup)].map(([name, { value }]) => [name, value]));
  return clusterUnits(before).filter(
    (unit) => unit !== before.runtime.unit && !isDeepStrictEqual(valuesOf(unit, before), valuesOf(unit, after)),
  );
}

export function takeEffectSteps(before: Setup, after: Setup): FixStep[] {
  const touched = touchedFiles(before, after);
  const bundled = before.files.filter(
    ({ path, notInBundle }) => notInBundle && after.files.some((file) => file.path === path && !file.notInBundle),
  );
  const cas = [...touched, ...bundled].filter((file) => isAnchor(file) || file.path.startsWith(`${addedCasFolder}/`));
  const updates = new Set(cas.map((file) => (isAnchor(file) ? "update-ca-trust" : "update-ca-certificates")));
  const restarts =
    cas.length > 0 || !touched.every(isForShellsOnly) || (before.staleEnvironment && !after.staleEnvironment);
  const own = restarts ? restartCommand(before).split(" && ").filter(Boolean) : [];
  // Only a node of a cluster has a kubelet to restart.
  const others = before.cluster || before.clusterCall ? otherUnitsChanged(before, after) : [];
  const ofOthers = others.flatMap((unit) => ["systemctl daemon-reload", `systemctl restart ${unitStem(unit)}`]);
  const words = "Log in again, since a shell that is already open keeps its old variables.";
  return [
    ...running("update-trust-store", [...updates]),
    ...running("restart", [...new Set([...own, ...ofOthers])]),
    ...(before.clientShell !== "root" && touched.some(isReadAtLogin)
      ? [{ do: "log-in-again" as const, words, commands: [] }]
      : []),
  ];
}
