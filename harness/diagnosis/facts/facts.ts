// What is known of the machine beneath the runtime. An archive of an earlier script, or a folder of files, has less of it.

/** A line of a file on the node, or of what a command printed there. */
export interface FactLine {
  text: string;
  /** Both are null for a command's output. */
  file: string | null;
  line: number | null;
}

/** The files of the node that hold facts, with the way in which `collect` masks each kind. */
export const factFiles = {
  resolvConf: { masking: "etc-hosts", paths: ["/etc/resolv.conf"] },
  /** The servers that systemd-resolved asks in its turn. */
  upstreamServers: { masking: "etc-hosts", paths: ["/run/systemd/resolve/resolv.conf"] },
  nsswitch: { masking: "etc-hosts", paths: ["/etc/nsswitch.conf"] },
  savedRules: {
    masking: "firewall",
    paths: [
      "/etc/nftables.conf",
      "/etc/sysconfig/nftables.conf",
      "/etc/nftables*/*.nft",
      "/etc/iptables/rules.v?",
      "/etc/sysconfig/ip*tables",
    ],
  },
};

/** The files of `.pullrig/facts`, which are a stored format. One is missing if the node lacks its program. */
export const factRecords = [
  // A line for each image store: the runtime, the block size, all and free blocks, all and free inodes, and the path.
  "stores",
  // The output of `uname -m`.
  "platform",
  // The time `now`, and when the node's own programs were `installed`, in seconds since 1970.
  "clock",
  // The sockets on UDP port 53, as /proc/net/udp writes them.
  "dns-listeners",
  // Each link's name and MTU.
  "mtus",
  // The path and the line number of each saved sysctl that turns IPv6 off.
  "ipv6-off",
  // These two hold the output of `ip route` and `ip rule`, for IPv4 and IPv6.
  "routes",
  "routing-rules",
  // These three hold the first 5,000 lines of the loaded rules, less iptables' for Kubernetes' services and Calico.
  "nft",
  "iptables",
  "ip6tables",
  // The mode, owner and path of each packed file.
  "modes",
  // The kubelet's `config` of credential providers, and each `program` that it can run.
  "providers",
] as const;

/** An entry of the kubelet's config of credential providers. */
export interface CredentialProvider {
  name: string;
  matchImages: string[];
  file: string;
  line: number;
}

/** A fact is undefined if the input does not tell. */
export type Facts = Partial<Record<keyof typeof factFiles | (typeof factRecords)[number], FactLine[]>> & {
  credentialProviders?: CredentialProvider[];
};
