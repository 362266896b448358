import { namedMirrors } from "../../diagnosis/mirrors.js";
import { hasSigner, type Setup } from "../../diagnosis/setup.js";
import { isIPv6 } from "node:net";
import { isDeepStrictEqual } from "node:util";
import { isPublicRegistry } from "../../diagnosis/read/log/index.js";
import { readEtcHosts } from "../../formats/etc-hosts.js";
import { canBeLabHost, formatReference, hostOf, parseReference, parseRegistry } from "../../formats/image-reference.js";
import type { RegistryOptions } from "../../lab/registries.js";
import type { Action } from "../actions.js";
import { inLab } from "../runtimes/index.js";

const webPage = "<!doctype html><title>A web site</title>\n";
/** No node of the lab has this platform. */
const foreignPlatform = "linux/s390x";

const canBeRegistry = (host: string): boolean => canBeLabHost(host) || (isIPv6(host) && host !== "::1");

function proxyActions({ files, clientEnv, network }: Setup): Action[] {
  const { proxy, allow, internal, intercept, decryptingFirewall, refusal } = network;
  const texts = [...files.map(({ content }) => content), ...Object.values(clientEnv)];
  const isNamed = proxy.basis !== "placeholder" || texts.some((text) => text.includes(proxy.host));
  // A proxy that is down listens on another port.
  const port = proxy.down ? (proxy.port % 65535) + 1 : proxy.port;
  const actions: (Action | false | undefined)[] = [
    hasSigner(network) && { do: "keep-signers" },
    isNamed && { do: "move-proxy", to: `${proxy.host}:${port}` },
    proxy.tls && { do: "proxy-tls" },
    proxy.socks && { do: "proxy-socks" },
    proxy.login && { do: "require-login", login: proxy.login, ...(proxy.loginScheme && { scheme: proxy.loginScheme }) },
    refusal && { do: "refuse-with", refusal },
    allow && { do: "allow", patterns: allow },
    internal.length > 0 && { do: "deny", patterns: internal.map(hostOf) },
    intercept && { do: "intercept", by: "proxy" },
    decryptingFirewall && { do: "intercept", by: "firewall" },
  ];
  return actions.filter((action) => typeof action === "object");
}

/** The registry that holds the image in the lab. For an image on the node itself, that is its mirror. */
function homeRegistry(setup: Setup): string {
  const { registry, host } = parseReference(setup.image);
  return canBeRegistry(host) ? registry : ([...namedMirrors(setup).keys()][0] ?? "registry.example");
}

function labRegistries(setup: Setup): Map<string, RegistryOptions> {
  const { internal, tokenHost, cdnHost, registries: states = {} } = setup.network;
  const home = homeRegistry(setup);
  const mirrors = namedMirrors(setup);
  const plain = mirrors.get(home) || inLab(setup).pullsByPlainHttp?.(setup);
  const isInside = internal.map(hostOf).includes(hostOf(home)) || home !== parseReference(setup.image).registry;
  const own: RegistryOptions = {
    ...(plain && { tls: "none" }),
    ...(isInside && { internal: true }),
    ...(tokenHost && { tokenHost }),
    ...(cdnHost && { redirect: { blobs: cdnHost } }),
  };
  const registries = new Map([[home, own]]);
  const nameOf = (name: string): string | undefined =>
    [...registries.keys()].find((other) => isDeepStrictEqual(parseRegistry(other), parseRegistry(name)));
  for (const [mirror, isPlain] of mirrors) {
    // Another port of the registry's own host is on the same side of the firewall.
    const side = hostOf(mirror) === hostOf(home) || isPublicRegistry(hostOf(mirror)) ? {} : { internal: true };
    if (!nameOf(mirror)) registries.set(mirror, { mirrorOf: home, ...side, ...(isPlain && { tls: "none" }) });
  }
  for (const name of internal) {
    const isKnown = [...registries.keys()].some((other) => hostOf(other) === hostOf(name));
    if (!isKnown) registries.set(name, { mirrorOf: home, internal: true });
  }
  for (const [name, { tls, login, down, lacksImage, clientCertificate, internal: isOpen }] of Object.entries(states)) {
    if (!canBeRegistry(hostOf(name))) continue;
    const known = nameOf(name);
    const before = known === undefined ? { mirrorOf: home } : registries.get(known);
    const state = {
      ...(tls && { tls }),
      ...(login && { login }),
      ...(down && { down }),
      ...(clientCertificate && { clientCertificate }),
      ...(isOpen !== undefined && { internal: isOpen }),
      ...(lacksImage && { mirrorOf: undefined }),
    };
    registries.set(known ?? name, { ...before, ...state });
  }
  return registries;
}

function publishing(setup: Setup): Action {
  const reference = parseReference(setup.image);
  const { registries: states = {} } = setup.network;
  const lacksImage = states[homeRegistry(setup)]?.lacksImage ?? Object.values(states).some((state) => state.lacksImage);
  const other = lacksImage ? { tag: `not-${reference.tag ?? "latest"}`.slice(0, 128), digest: undefined } : {};
  const image = formatReference({ ...reference, registry: homeRegistry(setup), ...other });
  const isForeign = Object.values(states).some(({ lacksPlatform }) => lacksPlatform);
  return {
    do: "publish",
    image,
    ...(image !== setup.image && { pulled: setup.image }),
    ...(isForeign && { platform: foreignPlatform }),
  };
}

/** The addresses that the customer's /etc/hosts gives to hosts that exist in the lab. */
function addressesOf({ files }: Setup, hosts: readonly string[]): Record<string, string> {
  const lines = files.filter(({ role }) => role === "etc-hosts").flatMap(({ content }) => readEtcHosts(content));
  const pairs = lines.flatMap(({ address, names }) => {
    const host = hosts.find((candidate) => names.includes(candidate));
    return host && address && canBeLabHost(address) ? [[address, host] as const] : [];
  });
  return Object.fromEntries(pairs);
}

/** Everything around the node. */
export function networkActions(setup: Setup): Action[] {
  const { proxy, unresolved, tokenHost, cdnHost, webSites = [], stalePins = [] } = setup.network;
  const registries = labRegistries(setup);
  const hosts = [proxy.host, ...registries.keys(), ...[tokenHost, cdnHost].flatMap((host) => host ?? [])].map(hostOf);
  return [
    ...proxyActions(setup),
    ...([...registries.values()].some((options) => options.clientCertificate) ? [{ do: "keep-clients" } as const] : []),
    ...[...registries]
      .filter(([, options]) => Object.keys(options).length > 0)
      .map(([host, options]): Action => ({ do: "registry", host, options })),
    ...webSites.map((host): Action => {
      const tls = registries.get(host)?.tls === "none" ? "none" : "trusted";
      return { do: "site", host, options: { files: { "index.html": webPage }, fallback: "index.html", tls } };
    }),
    publishing(setup),
    ...unresolved.map((name): Action => ({ do: "unresolve", name, answer: setup.network.dnsFailure ?? "NXDOMAIN" })),
    {
      do: "translate",
      addresses: addressesOf(
        setup,
        hosts.filter((host) => !stalePins.includes(host)),
      ),
    },
  ];
}
