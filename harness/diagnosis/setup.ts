import type { Endpoint } from "../../proxy/address.js";
import type { RefusalMode } from "../../proxy/config.js";
import type { TlsMode, Egress } from "../evidence/network-terms.js";
import type { Login } from "../../proxy/logins.js";
import type { ClusterFacts, NodeFile, RuntimeService } from "./customer.js";
import type { ProxyServer } from "../formats/proxy-url.js";

/** Stands for a login that the evidence shows to be wanted, and does not give. */
export const madeUpLogin: Login = { user: "YOUR_USER", password: "YOUR_PASSWORD" };

/** Where a node's cntlm listens. */
export const cntlmUrl = "http://127.0.0.1:3128";

/** Its host is a name or an IPv4 address, never loopback. */
export interface AssumedProxy extends ProxyServer {
  /** `placeholder`: nothing names a usable proxy, so a made-up one tests the causes. A fix that needs it is never offered. */
  basis: "option" | "files" | "placeholder";
  /** How it wants its `login`, if not by Basic. */
  loginScheme?: "ntlm" | "negotiate";
  /** Nothing listens at its port. */
  down?: boolean;
  /** What listens there is a web server or a registry. */
  isWebServer?: boolean;
}

/** How a registry differs from a sound public one. With `internal` nodes reach it directly, and the proxy does too. */
export interface RegistryState {
  tls?: TlsMode;
  login?: Login;
  /** Its host refuses connections to its port. */
  down?: boolean;
  internal?: boolean;
  /** With `down`: it runs, at a port that is not known. */
  otherPort?: boolean;
  /** With `login`: one was sent, and is not that. */
  refusesLogin?: boolean;
  lacksImage?: boolean;
  /** It has the image only for another platform than the node's. */
  lacksPlatform?: boolean;
  /** It requires a client certificate. The lab's own pair stands in for any that the node has. */
  clientCertificate?: boolean;
}

/** The faults of the machine, which lie in no file of the runtime's. The lab can take one away, but that proves no fix. */
export interface MachineFaults {
  /** The stage of a pull at which the image store runs out of space. */
  fullDisk?: "layer" | "unpack";
  /** Nothing listens at the node's name server. */
  deadResolver?: boolean;
  /** The node's own firewall or routing stops its connections to this port, by this verdict of nft's or `ip rule`'s. */
  ownRule?: { port: number; verdict: "reject" | "prohibit" | "blackhole" | "unreachable" };

  /** This host has only an IPv6 address, and the node has IPv6 turned off or no route for it. */
  noIpv6?: { host: string; because: "turned-off" | "no-route" };
}

/** The customer's network, as stated or assumed. */
export interface Network {
  egress: Egress;
  proxy: AssumedProxy;
  /** Hosts that nodes reach directly, and that the proxy refuses. */
  internal: string[];
  /** Internal hosts that answered the probe through the proxy, though a direct connection to them failed. */
  cutOff?: string[];
  /** The proxy's allow-list. Without one it allows every host. */
  allow?: string[];
  /** How the proxy refuses, if not by 403. */
  refusal?: RefusalMode;
  /** The proxy decrypts TLS. The customer's certificate files stand for its CA. */
  intercept: boolean;
  /** No proxy exists, and nothing outside can be reached. */
  airGap?: boolean;
  /** The firewall decrypts the TLS that it lets out. */
  decryptingFirewall?: boolean;
  /** The paths of the customer's CAs that are known not to sign what the node is shown. */
  otherCas?: string[];
  /** By `HOST[:PORT]`: the image's registry, or a mirror. */
  registries?: Record<string, RegistryState>;
  /** The hosts, as `HOST[:PORT]`, that answer with a web page at every path that is not a registry's. */
  webSites?: string[];
  /** Names that the proxy can resolve and nodes cannot. */
  unresolved: string[];
  /** What the name server answers for those, where it is not that they do not exist. */
  dnsFailure?: "SERVFAIL";
  /** The hosts that are no longer at the address which /etc/hosts gives them. DNS has their present one. */
  stalePins?: string[];
  /** Where the image's registry sends clients for a token, and redirects them for blobs. */
  tokenHost?: string;
  cdnHost?: string;

  /** A clock that is behind is replayed by a registry whose `tls` is `not-yet-valid`. */
  machine?: MachineFaults;
}

export interface SetupFile extends NodeFile {
  /** The present numbers of the lines that fixes have inserted, by which a line's original number is found. */
  insertedLines?: number[];
  /** The path that the customer has it at, if a fix has moved it. */
  movedFrom?: string;
  /** The path of the file of which a fix has made this copy. */
  copiedFrom?: string;
  /** The keys to which a fix has given a value by name, and so means to change. */
  keysSet?: string[];
}

/** Where a file's text is on the node. */
export function pathToWrite({ path, linkTarget }: NodeFile): string {
  return linkTarget ?? path;
}

/** A call to the cluster's API server, made with a unit's variables. */
export interface ClusterCall extends Endpoint {
  unit: string;
}

/** All that decides the outcome of a pull. It is never changed: a fix makes a new one. */
export interface Setup {
  runtime: RuntimeService;
  /** The version of the customer's runtime, if it is known. */
  runtimeVersion?: string;
  /** The version of containerd on the node that plays it, once that is chosen. */
  labContainerd?: string;
  image: string;
  /** The evidence names no image: only its registry, or nothing. */
  imageIsMadeUp?: "but-for-registry" | "wholly";
  /** The name by which the image is asked for, if that has no registry and the runtime must search for it. */
  shortName?: string;
  /**
   * Who asks for the image. `sandbox` asks for it as a pod's sandbox image. With `unit`, the unit's own process fetches it
   * as it starts, as podman does in a service, and RKE2 for its runtime image.
   */
  client: "cri" | "sandbox" | "ctr" | "nerdctl" | "docker" | "podman" | "unit";
  clientArgs: string[];
  /** For the registry: a pull secret, or the client's own login. */
  clientLogin?: Login;
  /** The client's own variables. */
  clientEnv: Record<string, string>;
  /** How the client is started. A login shell gets the variables of /etc/environment and the profile scripts. */
  clientShell: "root" | "login" | "sudo" | "sudo -E";
  files: SetupFile[];
  /**
   * Set if the daemon has not been restarted since its files changed. It then runs with these proxy variables, and has not
   * seen the files that are marked `changedSinceStart`.
   */
  staleEnvironment?: Record<string, string>;
  network: Network;
  cluster?: ClusterFacts;
  /** The lab makes this call in place of the pull. */
  clusterCall?: ClusterCall;
  /** A cntlm on the node logs in to the proxy for the runtime. */
  hasCntlm?: boolean;
  /** The node adds CAs as Red Hat does, with update-ca-trust. Undefined if the input does not tell. */
  hasAnchors?: boolean;
}

/** The customer's CAs, but for those that are known not to sign what the node is shown. */
export function possibleSigners({ files, network }: Setup): SetupFile[] {
  return files.filter(({ role, path }) => role === "certificate" && !network.otherCas?.includes(path));
}

/** The network with a change to one registry, which keeps the rest of its state. */
export function withRegistryState(network: Network, name: string, change: RegistryState): Network {
  return { ...network, registries: { ...network.registries, [name]: { ...network.registries?.[name], ...change } } };
}

/** Whether the node is shown a certificate that no public CA has signed. */
export function hasSigner({ intercept, decryptingFirewall = false, registries = {} }: Network): boolean {
  return intercept || decryptingFirewall || Object.values(registries).some(({ tls }) => tls === "private-ca");
}
