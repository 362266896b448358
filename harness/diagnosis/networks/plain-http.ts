import { failedDials } from "../read/log/index.js";
import { namedMirrors } from "../mirrors.js";
import { withFailedHost, type NetworkEvidence, type NetworkKind } from "./network.js";

/** A dial of port 443 failed, and a file, read or not, says that the host serves plain HTTP. */
export function mayListenOnPort80({ kind, failed, setup }: NetworkEvidence): boolean {
  const dialFailed = kind !== undefined && failedDials.includes(kind) && failed.port === 443;
  return dialFailed && failed.side !== "outside" && namedMirrors(setup).get(failed.host) === true;
}

export const plainHttp: NetworkKind = (evidence) => {
  const { kind, failed } = evidence;
  const answeredInHttp = kind === "registry-not-tls" && !(failed.side === "outside" && failed.port === 443);
  if (!answeredInHttp && !mayListenOnPort80(evidence)) return [];
  const words = `a registry, ${failed.name}, that speaks plain HTTP`;
  return [{ words, network: withFailedHost(evidence, { tls: "none" }) }];
};
