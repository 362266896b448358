import type { Action } from "../actions.js";
import type { FileRole, NodeFile } from "../customer.js";
import { sanitize } from "../sanitize/index.js";
import type { Setup } from "../setup.js";
import { networkActions } from "./network-actions.js";
import { proxyVariables } from "../../formats/proxy-variables.js";
import { environmentDropIn } from "../../formats/systemd/environment-drop-in.js";
import { clientShellVariables } from "../login-shell.js";

const trustStore = /^\/(usr\/(local\/)?share\/ca-certificates|etc\/(pki|ssl\/certs))\//;
const earlierDropIn = "/etc/systemd/system/containerd.service.d/as-it-was-started.conf";
/** What containerd reads for itself. The rest reaches it only through systemd. */
export const readByContainerd: readonly FileRole[] = ["containerd-config", "hosts-toml", "certificate", "etc-hosts"];

function writing({ path, role, content }: NodeFile, intercept: boolean): Action[] {
  if (role !== "certificate") return [{ do: "write", path, content }];
  // We have no key for a customer's CA, so one of the lab's stands in.
  if (trustStore.test(path)) return intercept ? [{ do: "trust-proxy" }] : [];
  return [{ do: "write-ca", path, of: intercept ? "proxy" : "lab" }];
}

function nodeActions({ files, staleEnvironment, network }: Setup): Action[] {
  const safe = sanitize(files).files;
  const write = (some: NodeFile[]): Action[] => some.flatMap((file) => writing(file, network.intercept));
  if (!staleEnvironment) return [...write(safe), { do: "restart" }];

  const wasSeen = ({ role, changedSinceStart }: NodeFile): boolean =>
    readByContainerd.includes(role) && !changedSinceStart;
  const late = safe.filter((file) => !wasSeen(file));
  return [
    ...write(safe.filter(wasSeen)),
    { do: "write", path: earlierDropIn, content: Buffer.from(environmentDropIn(proxyVariables(staleEnvironment))) },
    { do: "restart" },
    { do: "remove", path: earlierDropIn },
    ...(network.intercept && late.some(({ role }) => role === "certificate") ? [{ do: "warm-up" } as const] : []),
    ...write(late),
  ];
}

function pulling(setup: Setup): Action {
  const { client, clientArgs, clientShell } = setup;
  if (client === "sandbox") return { do: "sandbox" };
  if (client === "cri") return { do: "pull", options: {} };
  const env = clientShellVariables(setup);
  const options = {
    client,
    ...(clientArgs.length > 0 && { args: clientArgs }),
    ...(Object.keys(env).length > 0 && { env }),
    ...(clientShell.startsWith("sudo") && { as: clientShell }),
  };
  return { do: "pull", options };
}

/** The calls that rebuild a set-up in a cell, and pull. */
export function actionsFor(setup: Setup): Action[] {
  return [
    ...networkActions(setup),
    { do: "boot", egress: setup.network.egress },
    ...nodeActions(setup),
    pulling(setup),
  ];
}
