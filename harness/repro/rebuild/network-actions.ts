import { readEtcHosts } from "../../formats/etc-hosts.js";
import { canBeLabHost, hostOf, parseReference } from "../../formats/image-reference.js";
import type { RegistryOptions } from "../../lab/registries.js";
import type { Action } from "../actions.js";
import { runtimeOf } from "../../runtimes/repro.js";
import type { Network, Setup } from "../setup.js";

function proxyActions({ proxy, allow, internal, intercept, refusal }: Network): Action[] {
  const actions: (Action | false | undefined)[] = [
    { do: "move-proxy", to: `${proxy.host}:${proxy.port}` },
    proxy.tls && { do: "proxy-tls" },
    proxy.login && { do: "require-login", login: proxy.login },
    refusal && { do: "refuse-with", refusal },
    allow && { do: "allow", patterns: allow },
    internal.length > 0 && { do: "deny", patterns: internal.map(hostOf) },
    intercept && { do: "intercept" },
  ];
  return actions.filter((action) => typeof action === "object");
}

/** The mirrors that the files name, as `HOST[:PORT]`, and whether each is plain HTTP. */
export function namedMirrors(setup: Pick<Setup, "runtime" | "files">): Map<string, boolean> {
  const urls = runtimeOf(setup)
    .mirrorUrls(setup.files)
    .flatMap((url) => URL.parse(url.includes("://") ? url : `https://${url}`) ?? []);
  return new Map(
    urls.filter(({ hostname }) => canBeLabHost(hostname)).map(({ host, protocol }) => [host, protocol === "http:"]),
  );
}

function registriesOf(setup: Setup): Map<string, RegistryOptions> {
  const { internal, tokenHost, cdnHost } = setup.network;
  const { registry, host } = parseReference(setup.image);
  const mirrors = namedMirrors(setup);
  const plain = mirrors.get(registry) || runtimeOf(setup).pullsByPlainHttp(setup);
  const own: RegistryOptions = {
    ...(plain && { tls: "none" }),
    ...(internal.map(hostOf).includes(host) && { internal: true }),
    ...(tokenHost && { tokenHost }),
    ...(cdnHost && { redirect: { blobs: cdnHost } }),
  };
  const registries = new Map([[registry, own]]);
  const isKnown = (name: string): boolean => [...registries.keys()].some((other) => hostOf(other) === hostOf(name));
  for (const [mirror, isPlain] of mirrors) {
    if (hostOf(mirror) !== host)
      registries.set(mirror, { mirrorOf: registry, internal: true, ...(isPlain && { tls: "none" }) });
  }
  for (const name of internal) if (!isKnown(name)) registries.set(name, { mirrorOf: registry, internal: true });
  return registries;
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
  const { proxy, unresolved, tokenHost, cdnHost } = setup.network;
  const registries = registriesOf(setup);
  const hosts = [proxy.host, ...registries.keys(), ...[tokenHost, cdnHost].flatMap((host) => host ?? [])].map(hostOf);
  return [
    ...proxyActions(setup.network),
    ...[...registries]
      .filter(([, options]) => Object.keys(options).length > 0)
      .map(([host, options]): Action => ({ do: "registry", host, options })),
    { do: "publish", image: setup.image },
    ...unresolved.map((name): Action => ({ do: "unresolve", name })),
    { do: "translate", addresses: addressesOf(setup, hosts) },
  ];
}
