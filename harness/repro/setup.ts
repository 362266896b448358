import type { RefusalMode } from "../../proxy/config.js";
import type { ClientName } from "../clients/index.js";
import type { Egress } from "../services/protocol.js";
import type { NodeFile } from "./customer.js";
import type { ProxyServer } from "../formats/proxy-url.js";

/** Its host is a name or an IPv4 address, never loopback. */
export interface AssumedProxy extends ProxyServer {
  /** `placeholder`: nothing names a usable proxy, so a fix that needs one is proved with a made-up name. */
  basis: "option" | "files" | "placeholder";
}

/** The customer's network, as stated or assumed. */
export interface Network {
  egress: Egress;
  proxy: AssumedProxy;
  /** Hosts that nodes reach directly, and that the proxy refuses. */
  internal: string[];
  /** The proxy's allow-list. Without one it allows every host. */
  allow?: string[];
  /** How the proxy refuses, if not by 403. */
  refusal?: RefusalMode;
  /** The proxy decrypts TLS. The customer's certificate files stand for its CA. */
  intercept: boolean;
  /** Names that the proxy can resolve and nodes cannot. */
  unresolved: string[];
  /** Where the image's registry sends clients for a token, and redirects them for blobs. */
  tokenHost?: string;
  cdnHost?: string;
}

export interface SetupFile extends NodeFile {
  /** The present numbers of the lines that fixes have inserted, by which a line's original number is found. */
  insertedLines?: number[];
  /** The path that the customer has it at, if a fix has moved it. */
  movedFrom?: string;
}

/** All that decides the outcome of a pull. It is never changed: a fix makes a new one. */
export interface Setup {
  /** The runtime that pulls, and the unit of its daemon. */
  runtime: { name: string; unit: string };
  image: string;
  /** `sandbox` asks for the image as a pod's sandbox image. */
  client: Exclude<ClientName, "podman"> | "sandbox";
  clientArgs: string[];
  /** ctr's own variables. */
  clientEnv: Record<string, string>;
  /** How ctr is started. A login shell gets the variables of /etc/environment and the profile scripts. */
  clientShell: "root" | "login" | "sudo" | "sudo -E";
  files: SetupFile[];
  /**
   * Set if containerd has not been restarted since its files changed. It then runs with these proxy variables, and has not
   * seen the files that are marked `changedSinceStart`.
   */
  staleEnvironment?: Record<string, string>;
  network: Network;
}
