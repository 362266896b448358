import { parsePattern } from "../../proxy/pattern.js";
import { messageOf, requireOneOf, UsageError } from "../support/errors.js";
import { canBeLabHost, meansNodeItself, parseRegistry } from "../formats/image-reference.js";
import { egressModes, type Egress } from "../evidence/network-terms.js";
import { madeUpLogin, type AssumedProxy, type RegistryState, type Setup } from "./setup.js";
import { intendedUrl, literalLogin, serverAt } from "../formats/proxy-url.js";

/** The flags that `explain` and `repro` share, as typed. */
export interface CaseFlags {
  image?: string;
  runtime?: string;
  client?: string;
  containerd?: string;
  egress?: string;
  proxy?: string;
  internal?: string[];
  intercept?: boolean;
  decryptingFirewall?: boolean;
  airGap?: boolean;
  privateCa?: boolean;
  registryLogin?: boolean;
  plainHttp?: boolean;
  proxyAuth?: string;
  allow?: string[];
  tokenHost?: string;
  cdnHost?: string;
  ctrFlag?: string[];
  ctrEnv?: string[];
  shell?: string;
  log?: string;
}

export interface ReproFlags extends CaseFlags {
  out: string;
}

/** What the user has stated. The rest is assumed. */
export interface Stated extends Pick<Setup, "clientArgs" | "clientEnv" | "clientShell"> {
  runtime?: string;
  client?: "cri" | "ctr" | "nerdctl";
  /** The user named ctr or nerdctl. `client` is also ctr after a flag that podman shares, such as --shell. */
  needsContainerd: boolean;
  egress?: Egress;
  proxy?: AssumedProxy;
  internal: string[];
  intercept: boolean;
  decryptingFirewall?: boolean;
  airGap?: boolean;
  /** What the options say of the image's registry. */
  registry?: RegistryState;
  proxyAuth?: "basic" | "ntlm" | "negotiate";
  /** The options say more of the network than what the firewall does. */
  describesNetwork: boolean;
  allow?: string[];
  tokenHost?: string;
  cdnHost?: string;
}

function parseProxy(text: string): AssumedProxy {
  const url = intendedUrl(text.includes("://") ? text : `http://${text.trim()}`);
  if (!url || !/^(https?|socks5h?)$/.test(url.scheme) || !canBeLabHost(url.host)) {
    // The message does not quote the URL, since that may hold a password.
    throw new UsageError(
      "--proxy must be http[s]://[USER:PASSWORD@]HOST:PORT or the same with socks5://, with a name or an IPv4 address that is not loopback.",
    );
  }
  const { loginText } = url;
  const login = loginText === undefined ? undefined : literalLogin(loginText);
  return { ...serverAt(url), login, basis: "option" };
}

function labHost(flag: string, text: string): string {
  const name = text.replace(/^https?:\/\/|\/$/g, "").toLowerCase();
  const { host } = parseRegistry(name);
  if (meansNodeItself(host))
    throw new UsageError(`${flag} cannot be ${host}, which is the node itself. Give another host.`);
  if (!canBeLabHost(host))
    throw new UsageError(`${flag} cannot be an IPv6 address, which repro cannot rebuild. Give a name.`);
  return name;
}

function allowPattern(pattern: string): string {
  try {
    parsePattern(pattern);
  } catch (error) {
    throw new UsageError(`--allow: ${messageOf(error)}`);
  }
  return pattern === "docker.io" ? "registry-1.docker.io" : pattern;
}

function variable(text: string): [string, string] {
  const [, name, value = ""] = /^([A-Za-z_]\w*)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new UsageError("--ctr-env must be NAME=VALUE.");
  return [name, value];
}

const listed = (values: string[] = []): string[] =>
  values.flatMap((value) => value.split(",")).map((value) => value.trim());

function registryState({ privateCa, registryLogin, plainHttp }: CaseFlags): RegistryState | undefined {
  if (privateCa && plainHttp)
    throw new UsageError("A registry with --plain-http has no certificate. Drop --private-ca.");
  if (!privateCa && !registryLogin && !plainHttp) return undefined;
  const tls = privateCa ? "private-ca" : plainHttp ? "none" : undefined;
  return { internal: true, ...(tls && { tls }), ...(registryLogin && { login: madeUpLogin }) };
}

function requireOneNetwork({ airGap, proxy, intercept, decryptingFirewall, proxyAuth, allow }: CaseFlags): void {
  if (airGap && [proxy, intercept, decryptingFirewall, proxyAuth, allow].some(Boolean))
    throw new UsageError(
      "Behind an air gap there is no proxy, and nothing is let out. Drop --air-gap, or drop the flags that describe a proxy or a firewall.",
    );
}

/** People name containerd by the command that they typed. */
const clientsByCommand = new Map([
  ["crictl", "cri"],
  ["ctr", "ctr"],
  ["nerdctl", "nerdctl"],
]);

export function readFlags(typed: CaseFlags): Stated {
  const command = clientsByCommand.get(typed.runtime?.toLowerCase() ?? "");
  const flags = command ? { ...typed, runtime: undefined, client: typed.client ?? command } : typed;
  const { egress, proxy, tokenHost, cdnHost, ctrFlag = [], ctrEnv = [], shell } = flags;
  const aboutCtr = ctrFlag.length > 0 || ctrEnv.length > 0 || shell !== undefined;
  const client =
    flags.client === undefined
      ? aboutCtr
        ? "ctr"
        : undefined
      : requireOneOf("--client", flags.client, ["cri", "ctr", "nerdctl"]);
  if (aboutCtr && client === "cri")
    throw new UsageError("--ctr-flag, --ctr-env and --shell are for ctr. Drop them, or give --client ctr.");
  requireOneNetwork(flags);
  const { internal, intercept, decryptingFirewall, airGap, allow, proxyAuth } = flags;
  const registry = registryState(flags);
  return {
    runtime: flags.runtime?.toLowerCase().replace(/^crio$/, "cri-o"),
    decryptingFirewall,
    airGap,
    registry,
    proxyAuth:
      proxyAuth === undefined
        ? undefined
        : requireOneOf("--proxy-auth", proxyAuth.toLowerCase(), ["basic", "ntlm", "negotiate"] as const),
    describesNetwork: [internal, intercept, decryptingFirewall, airGap, allow, proxyAuth, registry].some(Boolean),
    client,
    needsContainerd: flags.client === "ctr" || flags.client === "nerdctl",
    egress: egress === undefined ? undefined : requireOneOf("--egress", egress, egressModes),
    proxy: proxy === undefined ? undefined : parseProxy(proxy),
    internal: listed(flags.internal).map((host) => labHost("--internal", host)),
    intercept: flags.intercept ?? false,
    allow: flags.allow && listed(flags.allow).map(allowPattern),
    tokenHost: tokenHost && labHost("--token-host", tokenHost),
    cdnHost: cdnHost && labHost("--cdn-host", cdnHost),
    clientArgs: ctrFlag.flatMap((flag) => flag.trim().split(/\s+/)),
    clientEnv: Object.fromEntries(ctrEnv.map(variable)),
    clientShell: requireOneOf("--shell", shell ?? "root", ["root", "login", "sudo", "sudo -E"]),
  };
}
