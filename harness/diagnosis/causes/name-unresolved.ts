import { isPublicRegistry } from "../read/log/index.js";
import { hostOf } from "../../formats/image-reference.js";
import type { CauseCheck } from "../analysis/analysis.js";
import { blame } from "../analysis/blame.js";

/** The node's DNS server does not know a host that the node could otherwise reach directly. */
export const nameUnresolved: CauseCheck = ({ setup, failure }) => {
  const { network } = setup;
  const host = network.internal.map(hostOf).find((name) => network.unresolved.includes(name));
  if (!host || failure !== "dns-failure") return undefined;
  const mayBeService =
    /\.svc(\.|$)/.test(host) || (setup.cluster && host.split(".").length <= 2 && !isPublicRegistry(host));
  const ofCluster = mayBeService
    ? " A Kubernetes Service's name cannot be used here: only pods ask the cluster's DNS, and an image is pulled by the node."
    : "";
  return blame("name-unresolved", undefined, `The node's DNS server does not resolve ${host}.${ofCluster}`, {
    ...setup,
    network: { ...network, unresolved: network.unresolved.filter((name) => name !== host) },
  });
};
