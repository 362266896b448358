// What was read from a customer's input. It is data: nothing in it is ever run.
import type { Facts } from "./facts/facts.js";
import type { Probe } from "./probe.js";
import type { Position } from "../formats/node-file.js";
import type { Endpoint } from "../../proxy/address.js";

/** A kind of node that keeps a runtime's files elsewhere, and that the lab cannot rebuild. */
export interface Layout {
  name: string;
  runtime: string;
  /** Each pair has the start of a usual path, and what this node has in its place. `~` is the user's home. */
  swaps: [string, string][];
  /** Files that only such a node has. */
  signs: string[];
  inLog?: RegExp;
  /** Its units get the variables of these files without naming them. */
  environmentFiles?: string[];
  /** It writes the runtime's files itself, so nobody can edit them. */
  writesItsFiles?: boolean;
  /** How a change is made and takes effect. */
  howToMend: string;
  /** The command that shows whether pulls still fail. */
  check: string;
}

/** A runtime by its name in `--runtime`, and the unit in which it fetches. */
export interface RuntimeService {
  name: string;
  unit: string;
  /** Set if the node keeps the runtime's files elsewhere. Every path of a file is then swapped by it. */
  layout?: Layout;
  /** The settings or files that the log says it refuses, and those of them that a flag sets too. */
  refused?: string[];
  flagged?: string[];
  /** Whether dockerd keeps its images in containerd, if the log or daemon.json shows it. */
  containerdStore?: boolean;
  /** Nothing shows it, and this version of dockerd does so on a new node. */
  isStoreAssumed?: boolean;
  /** The flags that k3s or RKE2 takes from its config.yaml. One with no value has "". */
  configuredFlags?: Record<string, string>;
}

export type FileRole =
  /** The runtime's unit itself, and the files of its drop-in folders, whatever they are named. */
  | "unit"
  | "drop-in"
  /** Named by an EnvironmentFile= of the runtime's, or in a usual place for one, such as /etc/default/containerd. */
  | "environment-file"
  /** /etc/environment, unless the runtime's unit names it. */
  | "login-environment"
  | "profile"
  /** What a shell sources before it starts the daemon, as MicroK8s's containerd-env. */
  | "daemon-script"
  /** Another service's unit, drop-in or environment file, or a file in a misnamed folder, that sets a proxy. */
  | "other-unit"
  /** system.conf and its drop-ins, for DefaultEnvironment=. */
  | "manager-config"
  /** config.toml, and what it imports. */
  | "containerd-config"
  | "hosts-toml"
  | "daemon-json"
  /** ~/.docker/config.json, which holds logins and never enters a lab. */
  | "client-config"
  /** These are the configs of podman and CRI-O. */
  | "registries-conf"
  | "containers-conf"
  | "signature-policy"
  | "crio-config"
  /** A file from which podman makes a unit. */
  | "quadlet"
  /** This is the registries.yaml of k3s or RKE2. */
  | "registries-yaml"
  /** A CA that was added to the trust store, or for one registry. */
  | "certificate"
  | "etc-hosts"
  /** It is in no place that the runtime reads, and never enters a lab. `holds` says how to read it. */
  | "stray"
  /** A file of Kubernetes itself. It gives `Customer.cluster`, and is never among the `files`. */
  | "cluster";

/** What a file is by its content. `variables` takes in units and scripts. Of a `key`, only the path is kept. */
export type Holding = "toml" | "json" | "yaml" | "variables" | "certificate" | "key";

export const holdingsByRole: Partial<Record<FileRole, Holding>> = {
  "containerd-config": "toml",
  "hosts-toml": "toml",
  "registries-conf": "toml",
  "containers-conf": "toml",
  "crio-config": "toml",
  "daemon-json": "json",
  "client-config": "json",
  "registries-yaml": "yaml",
  certificate: "certificate",
};

export interface NodeFile {
  /** Absolute, as on the customer's node. */
  path: string;
  role: FileRole;
  /** Exactly as on the node. */
  content: Buffer;
  /** Where in the input it was found, such as `customer.tar.gz: etc/environment` or `bundle.yaml:12`. */
  source: string;
  /** Set for a stray. */
  holds?: Holding;
  /** Set for a stray that looks meant for this runtime's pulls, and is no backup. */
  mayAffectPull?: boolean;
  /** Set if a program renders the file, so that a lasting fix belongs there. Such as "Juju's containerd charm". */
  renderedBy?: string;
  /** Set if pullrig made it from Talos's machine config: for each of its lines, the line there that it comes from. */
  renderedFrom?: number[];
  /** Set if `path` is a symbolic link: the file that it leads to. */
  linkTarget?: string;
  /** It was changed after the running daemon had started. */
  changedSinceStart?: boolean;
  /** A CA in the trust store's folder that is known not to be in the bundle: the update was never run. */
  notInBundle?: boolean;
}

/** A proxy setting that reaches no file of the node, such as a Juju model's when no charm renders it. */
export interface OutsideSetting {
  name: "HTTP_PROXY" | "HTTPS_PROXY" | "NO_PROXY";
  value: string;
  /** The input file and line. */
  file: string;
  line: number;
}

/** What a Kubernetes node's own files say of its cluster. */
export interface ClusterFacts {
  /** The registry that kubeadm or the kubelet was told to take the cluster's own images from, as `HOST[:PORT]`. */
  registry?: string;
  /** The sandbox image that the kubelet expects. */
  sandboxImage?: string;
  /** Where the kubelet is told to find its runtime. */
  runtimeSocket?: string;
  /** What k3s or RKE2 is told to read in place of its registries.yaml. */
  registriesFile?: string;
  /** k3s or RKE2 is told not to fall back from a registry's mirrors to the registry. */
  hasNoDefaultEndpoint?: boolean;
  /** Where the node reaches it, unless that is on loopback. */
  apiServer?: Endpoint;
  /** As CIDRs. */
  serviceRanges?: string[];
  podRanges?: string[];
  /** Such as cluster.local. */
  domain?: string;
  /** The address of the cluster's DNS server, which as a rule lies in the service range. */
  dnsAddress?: string;
}

/** A key, a directive, a flag or a variable. Its values are never shown. */
export interface Setting extends Position {
  path: string[];
  values: string[];
}

export interface Customer {
  runtime: RuntimeService;
  files: NodeFile[];
  outsideSettings: OutsideSetting[];
  /** The proxy variables of the running daemon. Empty if it had none, and undefined if the input does not tell. */
  runningEnvironment?: Record<string, string>;
  /** Such as "1.7.12". */
  runtimeVersion?: string;
  /** The runtime's journal and then the kubelet's, as far as the input has them. */
  journals?: { source: string; text: string }[];
  /** The errors that still stand in the journals of the node's other runtimes. */
  otherRuntimesErrors?: { source: string; message: string }[];
  /** In words, if the node has several runtimes and nothing shows which of them pulls. */
  runtimeGuess?: string;
  probe?: Probe;
  facts?: Facts;
  /** Set on a Kubernetes node. */
  cluster?: ClusterFacts;
  /** The settings of k3s's or RKE2's config.yaml. Their values include tokens. */
  clusterSettings?: Setting[];
  /** The node adds CAs as Red Hat does, with update-ca-trust. Undefined if the input does not tell. */
  hasAnchors?: boolean;
  /** `pullrig collect` has masked the passwords, by `maskPassword`. */
  passwordsMasked: boolean;
  /** In words: what may affect the pull, and is of no kind that pullrig can use. */
  unusable: string[];
  /** In words, for the report. */
  used: string[];
  ignored: string[];
  assumptions: string[];
}
