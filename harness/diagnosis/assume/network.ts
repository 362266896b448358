import { canBeLabHost, hostOf, type ImageReference } from "../../formats/image-reference.js";
import type { Login } from "../../../proxy/logins.js";
import type { FailureKind } from "../../evidence/failure-kinds.js";
import { isMaskOf, maskPassword } from "../../formats/secrets/mask.js";
import { isPublicRegistry } from "../read/log/index.js";
import type { Customer } from "../customer.js";
import { intendedProxies } from "../analysis/index.js";
import type { Stated } from "../options.js";
import { madeUpLogin, type AssumedProxy, type Network } from "../setup.js";

/** Where the files have the login masked, the lab's proxy must want the masked one. */
function loginAsInFiles(real: Login, written: Login | undefined, knownMasked: boolean): Login {
  const standsFor = (mine: string, theirs: string): boolean => mine === theirs || isMaskOf(mine, theirs);
  if (written && standsFor(written.user, real.user) && standsFor(written.password, real.password)) return written;
  return knownMasked ? { ...real, password: maskPassword(real.password) } : real;
}

/** A proxy given as https:// nearly always speaks plain HTTP, unless one of these errors shows that it answered. */
const proxyAnswers: (FailureKind | undefined)[] = ["proxy-denied", "proxy-auth-required", "proxy-bad-gateway"];

function assumeProxy(
  { runtime, files, outsideSettings, passwordsMasked }: Customer,
  { proxy, clientEnv, airGap }: Stated,
  logged?: FailureKind,
): AssumedProxy {
  const value = clientEnv.HTTPS_PROXY ?? clientEnv.https_proxy ?? clientEnv.HTTP_PROXY ?? clientEnv.http_proxy;
  const fromClient = value ? [{ name: "HTTPS_PROXY" as const, value, file: "--ctr-env", line: 1 }] : [];
  const [intended] = intendedProxies({ runtime, files }, [...outsideSettings, ...fromClient]);
  if (proxy) return { ...proxy, login: proxy.login && loginAsInFiles(proxy.login, intended?.login, passwordsMasked) };
  if (intended && !airGap && canBeLabHost(intended.host))
    return { ...intended, tls: intended.tls && proxyAnswers.includes(logged), basis: "files" };
  return { host: "proxy.example", port: 3128, tls: false, basis: "placeholder" };
}

function withLoginScheme(proxy: AssumedProxy, scheme: Stated["proxyAuth"]): AssumedProxy {
  if (!scheme) return proxy;
  return { ...proxy, login: proxy.login ?? madeUpLogin, ...(scheme !== "basic" && { loginScheme: scheme }) };
}

/** With no proxy, the registry that the cluster takes its own images from must be inside. */
function clustersRegistry({ cluster }: Customer, proxy: AssumedProxy, image: ImageReference): string[] {
  const host = cluster?.registry && hostOf(cluster.registry);
  if (!host || proxy.basis !== "placeholder" || host === image.host) return [];
  return canBeLabHost(host) && !isPublicRegistry(host) ? [cluster.registry!] : [];
}

/** The network by the options, then by the files, and for the rest a closed firewall with a plain proxy. */
export function assumeNetwork(
  customer: Customer,
  stated: Stated,
  image: ImageReference,
  logged?: FailureKind,
): Network {
  const { decryptingFirewall, airGap, internal, allow, intercept, tokenHost, cdnHost, registry } = stated;
  const proxy = withLoginScheme(assumeProxy(customer, stated, logged), stated.proxyAuth);
  return {
    egress: stated.egress ?? (decryptingFirewall ? "open" : "drop"),
    proxy,
    internal: [...internal, ...clustersRegistry(customer, proxy, image)],
    allow,
    intercept,
    decryptingFirewall,
    airGap,
    registries: registry && { [image.registry]: registry },
    tokenHost,
    cdnHost,
    unresolved: [],
  };
}
