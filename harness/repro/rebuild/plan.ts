import { proxyVariables } from "../../formats/proxy-variables.js";
import { environmentDropIn } from "../../formats/systemd/environment-drop-in.js";
import { localDropInFolder } from "../../formats/systemd/load-order.js";
import { runtimeOf } from "../../diagnosis/runtimes/index.js";
import type { Action } from "../actions.js";
import { callActions } from "../cluster/call-actions.js";
import type { NodeFile } from "../../diagnosis/customer.js";
import { readsItself } from "../../diagnosis/runtimes/model.js";
import { sanitize } from "../../diagnosis/sanitize/index.js";
import { type Network, type Setup, hasSigner } from "../../diagnosis/setup.js";
import { clientPairActions, withOwnPair } from "./client-pair.js";
import { cntlmActions } from "./cntlm.js";
import { fillingDisk, machineActions, machineOptions } from "./machine.js";
import { networkActions } from "./network-actions.js";
import { caActions } from "./trust-store.js";
import { inLab } from "../runtimes/index.js";

function writing(files: readonly NodeFile[], network: Network): Action[] {
  const isCa = ({ role }: NodeFile): boolean => role === "certificate";
  const others = files
    .filter((file) => !isCa(file))
    .map(({ path, content }): Action => ({ do: "write", path, content }));
  return [...others, ...caActions(files.filter(isCa), network)];
}

function nodeActions(setup: Setup, safe: NodeFile[]): Action[] {
  const { runtime, staleEnvironment, network } = setup;
  const write = (some: NodeFile[]): Action[] => writing(some, network);
  if (!runtimeOf(setup).hasDaemon(setup)) return write(safe);
  if (!staleEnvironment) return [...write(safe), { do: "restart" }];

  const earlierDropIn = `${localDropInFolder(runtime.unit)}/as-it-was-started.conf`;
  // The daemon started with the flags that our own files carry, but not with the variables of our environment files.
  const wasSeen = (file: NodeFile): boolean =>
    (file.source === "pullrig" && file.role !== "environment-file") ||
    (readsItself(runtimeOf(setup), file) && !file.changedSinceStart);
  const late = safe.filter((file) => !wasSeen(file));
  return [
    ...write([...(inLab(setup).earlierUnit?.(setup) ?? []), ...safe.filter(wasSeen)]),
    { do: "write", path: earlierDropIn, content: Buffer.from(environmentDropIn(proxyVariables(staleEnvironment))) },
    { do: "restart" },
    { do: "run", command: ["rm", earlierDropIn] },
    ...(hasSigner(network) && late.some(({ role }) => role === "certificate") ? [{ do: "warm-up" } as const] : []),
    ...write(late),
  ];
}

/** The calls that rebuild a set-up in a cell, and pull. */
export function actionsFor(setup: Setup): Action[] {
  if (setup.clusterCall) return callActions(setup, setup.clusterCall);
  const runtime = runtimeOf(setup);
  const safe = withOwnPair(setup, sanitize(setup.files, setup.runtime).files);
  const files = inLab(setup).adaptToLab?.(setup, safe) ?? safe;
  return [
    ...networkActions(setup),
    {
      do: "boot",
      options: {
        egress: setup.network.egress,
        ...(runtime.labRuntime !== "containerd" && { runtime: runtime.labRuntime }),
        ...(setup.hasCntlm && { packages: ["cntlm"] }),
        ...machineOptions(setup),
      },
    },
    ...machineActions(setup),
    ...(setup.hasCntlm ? cntlmActions(setup) : []),
    ...clientPairActions(setup, files),
    ...nodeActions(setup, files),
    ...fillingDisk(setup),
    ...inLab(setup).pullActions(setup, files),
  ];
}
