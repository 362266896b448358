// What a node calls inside its cluster, none of which a proxy can reach.
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { exempts } from "../../formats/no-proxy.js";
import type { Setup } from "../setup.js";
import { kubeadmServiceRange } from "./facts.js";

export interface ClusterDestination {
  what: "the API server" | "the service range" | "the pod range" | "the services' names";
  /** The entries that NO_PROXY needs for it. There are none if the files name none and no default is known. */
  entries: string[];
  /** The node's files name it. Otherwise the entries are the usual ones. */
  known: boolean;
}

const ranchersRanges = { services: "10.43.0.0/16", pods: "10.42.0.0/16" };
const usualRanges: Partial<Record<string, { services: string; pods: string }>> = {
  k3s: ranchersRanges,
  rke2: ranchersRanges,
  microk8s: { services: "10.152.183.0/24", pods: "10.1.0.0/16" },
};

/** The name server's address lies near the start of the service range, as the API server's own service does. */
function likelyServiceRange(usual: string, dnsAddress = ""): string {
  if (isIP(dnsAddress) !== 4 || exempts([usual], { host: dnsAddress, port: 53 })) return usual;
  return dnsAddress.replace(/\d+$/, "0/24");
}

/** The list is empty unless the node is a Kubernetes node. */
export function clusterDestinations({ cluster, runtime }: Pick<Setup, "cluster" | "runtime">): ClusterDestination[] {
  if (!cluster) return [];
  const { apiServer, serviceRanges, podRanges, domain = "cluster.local", dnsAddress } = cluster;
  const usual = usualRanges[runtime.name];
  const services = serviceRanges ?? [likelyServiceRange(usual?.services ?? kubeadmServiceRange, dnsAddress)];
  return [
    { what: "the API server", entries: apiServer ? [apiServer.host] : [], known: Boolean(apiServer) },
    { what: "the service range", entries: services, known: Boolean(serviceRanges) },
    { what: "the pod range", entries: podRanges ?? (usual ? [usual.pods] : []), known: Boolean(podRanges) },
    { what: "the services' names", entries: [".svc", `.${domain}`], known: true },
  ];
}

/** Hosts that stand for all that an entry matches: a range's two ends, or a name below a suffix. */
function hostsOf(entry: string): string[] {
  if (!ipaddr.isValidCIDR(entry)) return [entry.replace(/^\*?\./, "any.").replace(/^([^:]*):\d+$/, "$1")];
  const family = entry.includes(":") ? ipaddr.IPv6 : ipaddr.IPv4;
  return [family.networkAddressFromCIDR(entry), family.broadcastAddressFromCIDR(entry)].map(String);
}

/** Whether a list already exempts all that this entry would, at this port. */
export function covers(list: readonly string[], entry: string, port = 443): boolean {
  return list.includes(entry) || hostsOf(entry).every((host) => exempts(list, { host, port }));
}
