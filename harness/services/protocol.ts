// What the harness and the programs in the gateway and registry containers say to each other. All of it is JSON.
import type { CertificateFlaw, Egress } from "../evidence/network-terms.js";
import type { KeyPair } from "../../proxy/certificate-authority.js";
import type { ProxyConfig } from "../../proxy/index.js";
import type { ProxyProgram } from "../evidence/results.js";
import type { TrafficEvent } from "../evidence/traffic.js";
import type { Login } from "../../proxy/logins.js";

export interface AddressPlan {
  subnet: string;
  /** No machine has it. Outside addresses that stand for no host are translated to it. */
  nowhere: string;
  gateway: string;
  registry: string;
  /** The ranges that labs draw addresses from, as CIDRs. */
  proxies: string;
  nodes: string;
  hosts: string;
}

/** The path beyond a node. */
export interface Link {
  mtu?: number;
  bitsPerSecond?: number;
}

export interface NodeEntry {
  name: string;
  address: string;
  egress: Egress;
  link?: Link;
  ipv6?: boolean;
}

export interface HostEntry {
  name: string;
  address: string;
  /** What the firewall does with direct IPv4 traffic to this host, whatever the node's own setting. */
  direct?: Egress;
  directIpv6?: Egress;
  /** It stands inside the firewall. */
  internal?: boolean;
}

export type { ProxyProgram };

export const windowsSchemes = ["ntlm", "negotiate"] as const;
export type WindowsScheme = (typeof windowsSchemes)[number];

export interface ProxyEntry {
  name: string;
  address: string;
  port: number;
  config: ProxyConfig;
  /** Host names and addresses. */
  unreachable: string[];
  /** Another proxy of the lab, and the login to show it. */
  parent?: { address: string; login?: Login };
  /** It speaks SOCKS5, and no HTTP. */
  socks?: boolean;
  /** It offers these, and takes any login by them. Basic logins are in `config`. */
  windowsSchemes?: WindowsScheme[];
  /** It refuses connections. */
  down?: boolean;
  /** How often it has gone down. Each time ends its open connections, even if it is up again by the next update. */
  outages?: number;
}

export const dnsFailures = ["NXDOMAIN", "SERVFAIL", "silence"] as const;
export type DnsAnswer = { addresses: string[] } | (typeof dnsFailures)[number];

export const askers = ["node", "proxy"] as const;

export interface DnsOverride {
  name: string;
  answer: DnsAnswer;
  /** Both, unless given. */
  asker?: (typeof askers)[number];
}

/** A plain HTTP server in the lab that stands behind a site. */
export interface Upstream {
  address: string;
  port: number;
}

/** How the firewall decrypts the nodes' direct TLS. */
export interface Inspection {
  authority: KeyPair;
  /** Patterns, as the proxy has them. */
  except: string[];
  /** The range of the nodes' addresses. */
  clients: string;
  /** The one CA whose certificates it accepts from a host, in PEM. */
  trusts: string;
}

/** All that the gateway knows of a lab. The harness sends it whole after every change. */
export interface LabNetwork {
  proxyProgram: ProxyProgram;
  /** The first is the nodes' own, and the rest are parents. */
  proxies: ProxyEntry[];
  dns: DnsOverride[];
  nodes: NodeEntry[];
  hosts: HostEntry[];
  upstreams?: Upstream[];
  inspection?: Inspection;
}

/** An event with its sender's address, and with `at` and `until` still in milliseconds since the epoch. */
export type LabRecord = Omit<TrafficEvent, "from"> & { sender: string };

export interface MachineLimits {
  inotifyInstances: number;
  freeMemoryBytes: number;
}

/** What the gateway has of a lab's traffic. */
export interface RecordedPackets {
  packets: number;
  /** Of their pcapng blocks. */
  bytes: number;
  /** Lines in the format of SSLKEYLOGFILE. */
  tlsKeys: string[];
  packetsOverLimit: number;
  /** Discarded by the kernel meanwhile. They may have been any lab's. */
  packetsLost: number;
  /** Why it stopped recording early. */
  failure?: string;
}

export interface CaptureApi {
  /** The gateway must know the lab already. */
  startCapture(lab: string, limitBytes: number): Promise<void>;
  endCapture(lab: string): Promise<RecordedPackets>;
  /** Gives a piece of the blocks in base64, even after the lab has been removed. */
  readCapture(lab: string, start: number, bytes: number): Promise<string>;
  removeCapture(lab: string): Promise<void>;
}

export interface GatewayApi extends CaptureApi {
  start(plan: AddressPlan): Promise<void>;
  /** Of the kernel that the whole lab shares. */
  limits(): Promise<MachineLimits>;
  updateLab(lab: string, network: LabNetwork): Promise<void>;
  /** Gives the time by the lab's clock. With a remote engine it is not the harness's. */
  beginStep(lab: string): Promise<number>;
  records(lab: string, since: number): Promise<LabRecord[]>;
  /** By the fault's id. */
  faultHits(lab: string): Record<string, number>;
  /** All that one proxy has sent to its clients so far. */
  bytesRelayed(lab: string, proxyAddress: string): Promise<number>;
  removeLab(lab: string): Promise<void>;
}

/** A host and port on which the front end listens. */
export interface Listener {
  name: string;
  address: string;
  port: number;
  /** Who signs its certificate. With none, it speaks plain HTTP. */
  authority?: KeyPair;
  /** What is wrong with its certificate. */
  flaw?: CertificateFlaw;
  /** It requires a client certificate from this CA, in PEM. */
  clientCa?: string;
}

/** One that serves a folder of the registry's container, or passes requests on. */
export interface WebSite extends Listener {
  /** Locations by percent-encoded path. */
  redirects: Record<string, string>;
  /** The percent-encoded path of the file that is served for any path that has none. */
  fallback?: string;
  source: { folder: string } | { upstream: Upstream };
}

/** One that answers the registry API. */
export interface Site extends Listener {
  /** The address of the host whose images it serves: its own, unless it is a mirror. */
  contentOf: string;
  login?: Login;
  token?: { serviceUrl: string; value: string };
  /** The URLs of other sites. */
  redirect?: { blobs?: string; manifests?: string };
}

/** Bytes that lie in the registry's container until their lab ends. */
export interface Spooled {
  name: string;
  bytes: number;
}

export interface SiteFile extends Spooled {
  path: string;
}

export interface LaidOut {
  folder: string;
  /** What is wrong with the user's files. */
  problem?: string;
}

export interface DebianPool {
  suite: string;
  debs: Spooled[];
}

export interface DebianMirrorFolder {
  folder: string;
  /** The OpenPGP key that checks its indexes, in base64. */
  key: string;
}

export interface SpooledBlob extends Spooled {
  digest: string;
}

/** A user's image. Each manifest follows those that it lists, so the last is the one to tag. */
export interface OwnImage {
  blobs: SpooledBlob[];
  manifests: (SpooledBlob & { mediaType: string })[];
}

export const imageFormats = ["oci", "docker"] as const;

export interface ImagePlatform {
  os: string;
  architecture: string;
  variant?: string;
}

export interface ImageRequest {
  host: string;
  repository: string;
  tag: string;
  format: (typeof imageFormats)[number];
  /** The engine's own unless given. */
  platform?: ImagePlatform;
  /** Whether an index or manifest list stands before the manifest. */
  index: boolean;
  /** Further files in the image. All are executable. */
  files: { path: string; bytes: number }[];
  /** Those files' bytes, end to end. */
  contents: Spooled;
}

export interface RegistryApi {
  start(plan: AddressPlan, architecture: string): Promise<void>;
  /** From now on, nodes that have IPv6 reach the hosts by it. */
  joinIpv6(plan: AddressPlan): Promise<void>;
  openSite(lab: string, site: Site): Promise<void>;
  closeSite(lab: string, place: Listener): Promise<void>;
  inspect(lab: string, inspection: Inspection): void;
  /** From now on, the lab's certificates are sent with chains as long as real ones. */
  lengthenChains(lab: string): Promise<void>;
  openWebSite(lab: string, site: WebSite): Promise<void>;
  closeWebSite(lab: string, place: Listener): Promise<void>;
  /** With `apt`, it adds an index of the packages among the files. */
  layOutSite(lab: string, files: SiteFile[], apt: boolean): Promise<LaidOut>;
  layOutDebianMirror(lab: string, pools: DebianPool[]): Promise<DebianMirrorFolder>;
  /** A piece is in base64. */
  appendToSpool(lab: string, name: string, piece: string): Promise<void>;
  readFromSpool(lab: string, name: string, start: number, bytes: number): Promise<string>;
  /** Gives the digest that the tag names. */
  publish(lab: string, hostAddress: string, image: ImageRequest): Promise<string>;
  publishOwn(
    lab: string,
    hostAddress: string,
    repository: string,
    tag: string,
    image: OwnImage,
  ): Promise<{ refusal?: string }>;
  /** Makes the gzipped `docker save` archive of an image. */
  archive(lab: string, reference: string, image: ImageRequest): Promise<Spooled>;
  records(lab: string, since: number): LabRecord[];
  /** For a capture. It must come before the lab's first site. */
  keepTlsKeys(lab: string): void;
  tlsKeys(lab: string): string[];
  removeLab(lab: string): Promise<void>;
}
