import { isIP } from "node:net";
import type { Endpoint } from "../../../proxy/address.js";
import {
  failedDials,
  isPrivateAddress,
  isPublicRegistry,
  proxySchemesIn,
  type LoggedFailure,
} from "../read/log/index.js";
import { hostOf, parseReference, parseRegistry } from "../../formats/image-reference.js";
import { writtenIn } from "../../formats/intent/statements.js";
import { exempts, intendedEntries, nearMiss } from "../../formats/no-proxy.js";
import { runtimeOf } from "../runtimes/index.js";
import type { Customer } from "../customer.js";
import { statementsOf } from "../analysis/unit-files.js";
import type { Stated } from "../options.js";
import { namedMirrors } from "../mirrors.js";
import { pinOf } from "../pins.js";
import type { Setup } from "../setup.js";
import type { FailedHost, NetworkEvidence } from "./network.js";

export const insideName = /^[^.]+$|\.(local|localdomain|internal|intranet|intra|corp|lan|home|home\.arpa|svc)$/;

/** Someone has put the host in a NO_PROXY, or has tried to. */
function isMeantToBeExempt(setup: Setup, endpoint: Endpoint): boolean {
  const lists = [
    ...writtenIn(statementsOf(setup)).filter(({ variable }) => variable === "NO_PROXY"),
    ...(runtimeOf(setup).diagnosis.proxySettings?.(setup.files) ?? []).filter(({ name }) => name === "NO_PROXY"),
  ];
  const entries = lists.flatMap(({ value }) => intendedEntries(value)).filter((entry) => entry !== "*");
  return entries.some((entry) => exempts([entry], endpoint) || nearMiss(entry, endpoint));
}

function sharesProxysDomain({ network: { proxy } }: Setup, host: string): boolean {
  const domain = proxy.host.split(".").slice(1);
  return domain.length > 1 && host.endsWith(`.${domain.join(".")}`);
}

/** Tells an internal host from an outside one: by an option, then a well-known name, its address, and its name's use. */
function sideOf(setup: Setup, endpoint: Endpoint, dialled?: string): FailedHost["side"] {
  const { host, port } = endpoint;
  if (setup.network.internal.map(hostOf).includes(host)) return "inside";
  if (isPublicRegistry(host)) return "outside";
  const address = isIP(host) ? host : (dialled ?? pinOf(setup, host)?.address);
  if (address) return isPrivateAddress(address) || address.startsWith("127.") ? "inside" : "outside";
  const looksInside =
    insideName.test(host) || port !== 443 || sharesProxysDomain(setup, host) || isMeantToBeExempt(setup, endpoint);
  return looksInside ? "inside" : "unknown";
}

/** Docker Hub never asks for Basic credentials, so that error comes from its mirror, though it names no host. */
function mirrorWantingLogin(setup: Setup, logged?: LoggedFailure): LoggedFailure["target"] {
  const isOfHub = parseReference(setup.image).registry === "docker.io";
  const [mirror] = isOfHub && logged?.message.includes("no basic auth credentials") ? namedMirrors(setup) : [];
  return mirror && { ...parseRegistry(mirror[0]), plainHttp: mirror[1] };
}

function failedHostOf(setup: Setup, logged?: LoggedFailure): FailedHost {
  const { target = mirrorWantingLogin(setup, logged), mirrorOf, dialled } = logged ?? {};
  const image = parseReference(setup.image);
  const { host, port } = target ?? image;
  const side = sideOf(setup, { host, port }, logged && failedDials.includes(logged.kind) ? dialled : undefined);
  const name = port === (target?.plainHttp ? 80 : 443) ? host : `${host}:${port}`;
  if (host === image.host && (port === image.port || name === host))
    return { host, port, side, name: image.registry, role: "registry" };
  const isMirror = mirrorOf !== undefined || [...namedMirrors(setup).keys()].map(hostOf).includes(host);
  const role = isMirror ? "mirror" : /token|authoriz/i.test(logged?.message ?? "") ? "tokenHost" : "cdnHost";
  return { host, port, side, name, role };
}

/** `log` is the whole text, in which a proxy's own answer may stand. */
export function gatherEvidence(
  customer: Customer,
  stated: Stated,
  setup: Setup,
  logged?: LoggedFailure,
  log = "",
): NetworkEvidence {
  const failed = failedHostOf(setup, logged);
  const sentOn = failed.role === "tokenHost" || failed.role === "cdnHost";
  // The pull got past the registry to this host, so the registry must send it there, and let it in by either route.
  const network = sentOn
    ? {
        ...setup.network,
        [failed.role]: failed.name,
        registries: { [parseReference(setup.image).registry]: { internal: true }, ...setup.network.registries },
      }
    : setup.network;
  const isServerFailure = logged?.innermost === "server misbehaving";
  return {
    customer,
    stated,
    setup: { ...setup, network: isServerFailure ? { ...network, dnsFailure: "SERVFAIL" } : network },
    hasProxy: network.proxy.basis !== "placeholder",
    logged,
    kind: logged?.kind,
    proxySchemes: stated.proxyAuth ? [stated.proxyAuth] : proxySchemesIn(log),
    failed,
  };
}
