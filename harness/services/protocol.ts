// What the harness and the programs in the gateway and registry containers say to each other. All of it is JSON.
import type { KeyPair } from "../../proxy/certificate-authority.js";
import type { ProxyConfig } from "../../proxy/index.js";
import type { TrafficEvent } from "../evidence/traffic.js";

export interface AddressPlan {
  subnet: string;
  gateway: string;
  registry: string;
  /** The ranges that cells draw addresses from, as CIDRs. */
  proxies: string;
  nodes: string;
  hosts: string;
}

export const egressModes = ["drop", "reject", "open"] as const;
export type Egress = (typeof egressModes)[number];

export interface NodeEntry {
  name: string;
  address: string;
  egress: Egress;
}

export interface HostEntry {
  name: string;
  address: string;
  /** What the firewall does with direct traffic to this host, whatever the node's own setting. */
  direct?: Egress;
}

/** All that the gateway knows of a cell. The harness sends it whole after every change. */
export interface CellNetwork {
  proxy: { name: string; address: string; port: number; config: ProxyConfig };
  nodes: NodeEntry[];
  hosts: HostEntry[];
}

/** An event with its sender's address, and with `at` and `until` still in milliseconds since the epoch. */
export type LabRecord = Omit<TrafficEvent, "from"> & { sender: string };

export interface MachineLimits {
  inotifyInstances: number;
  freeMemoryBytes: number;
}

export interface GatewayApi {
  start(plan: AddressPlan): Promise<void>;
  /** Of the kernel that the whole lab shares. */
  limits(): Promise<MachineLimits>;
  updateCell(cell: string, network: CellNetwork): Promise<void>;
  /** The lab's clock. With a remote engine it is not the harness's. */
  now(): number;
  records(cell: string, since: number): Promise<LabRecord[]>;
  removeCell(cell: string): Promise<void>;
}

/** A host and port that answers the registry API. */
export interface Site {
  name: string;
  address: string;
  port: number;
}

export const imageFormats = ["oci", "docker"] as const;

export interface ImageRequest {
  site: Site;
  repository: string;
  tag: string;
  format: (typeof imageFormats)[number];
  /** Further files in the image, by path, in base64. All are executable. */
  files: Record<string, string>;
}

export interface ImageDigests {
  /** Of the index or manifest list. */
  index: string;
  config: string;
}

export interface RegistryApi {
  start(plan: AddressPlan, authority: KeyPair, architecture: string): Promise<void>;
  openSite(cell: string, site: Site): Promise<void>;
  publish(cell: string, image: ImageRequest): Promise<ImageDigests>;
  /** The gzipped `docker save` archive of an image, in base64. */
  archive(reference: string, image: ImageRequest): Promise<string>;
  records(cell: string, since: number): LabRecord[];
  removeCell(cell: string): Promise<void>;
}
