import type { RefusalMode } from "../../../proxy/config.js";
import type { FailureKind } from "../../evidence/failure-kinds.js";
import { canBeLabHost } from "../../formats/image-reference.js";
import type { LoggedFailure } from "../../explain/index.js";
import type { Network } from "../setup.js";

export interface Suggestion {
  network: Partial<Network>;
  /** In words, to follow "The log suggests that". */
  meaning: string;
}

const refusals: Partial<Record<FailureKind, RefusalMode>> = {
  "proxy-denied": "403",
  "proxy-auth-required": "407",
  "proxy-bad-gateway": "502",
  "connection-cut": "close",
};
const publicRegistry =
  /(^|\.)(docker\.io|quay\.io|gcr\.io|k8s\.io|ghcr\.io|pkg\.dev|ecr\.aws|canonical\.com|redhat\.(io|com)|microsoft\.com|nvcr\.io|gitlab\.com)$/;

function refusedHost(
  { kind, message, url = "" }: LoggedFailure,
  registry: string,
  { proxy }: Network,
): Suggestion | undefined {
  const refusal = refusals[kind];
  const host = URL.parse(url)?.hostname ?? registry;
  if (!refusal || !canBeLabHost(host)) return undefined;
  if (host !== registry) {
    const role = /token/.test(message) ? "tokenHost" : "cdnHost";
    return {
      network: { refusal, allow: [registry], [role]: host },
      meaning: `the proxy allows ${registry} but not ${host}, where it sends clients`,
    };
  }
  if (kind === "proxy-auth-required") {
    const login = { user: "USER", password: "PASSWORD" };
    return proxy.login || proxy.basis === "option"
      ? undefined
      : { network: { proxy: { ...proxy, login } }, meaning: "the proxy wants a login" };
  }
  return publicRegistry.test(host)
    ? { network: { refusal, allow: [] }, meaning: `${host} is not on the proxy's allow-list` }
    : {
        network: { refusal, internal: [host] },
        meaning: `${host} is inside the firewall, and the proxy does not serve it`,
      };
}

/** What kind of network gives such an error. `registry` is the image's host. */
export function suggestedBy(logged: LoggedFailure, registry: string, network: Network): Suggestion | undefined {
  const lookedUp = /lookup ([\w.-]+)/.exec(logged.message)?.[1]?.toLowerCase();
  if (lookedUp === registry || lookedUp === network.proxy.host) {
    return { network: { unresolved: [lookedUp] }, meaning: `nodes cannot resolve ${lookedUp}` };
  }
  if (logged.kind === "untrusted-certificate")
    return { network: { intercept: true }, meaning: "the proxy intercepts TLS" };
  if (logged.kind === "connection-refused")
    return { network: { egress: "reject" }, meaning: "the firewall rejects direct traffic" };
  return refusedHost(logged, registry, network);
}
