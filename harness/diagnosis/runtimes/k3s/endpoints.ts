// Where k3s and RKE2 send containerd for a registry's images, by registries.yaml.
import { firstOfEach } from "../../../evidence/groups-of.js";
import { authorityOf, parseAddress } from "../../../formats/registry-address.js";
import { flagOf, registriesPath, type NodeFiles } from "./layout.js";
import { namesUnder, readRegistries, settingAt, valuesOf, type RegistriesYaml } from "./registries-yaml.js";

export interface RegistryEndpoint {
  /** The endpoint's name, as a key of `configs` must have it. */
  name: string;
  origin: string;
  /** A path that takes the place of /v2, and has no v2 in it. The lab's mirror is taken to serve under any that has. */
  strayPath?: string;
  /** The registry's own address has no line, unless the file lists it. */
  line?: number;
  hasCa: boolean;
  skipsVerify: boolean;
  auth: Record<string, string>;
}

const hub = "registry-1.docker.io";

export function authOf(registries: RegistriesYaml, name: string): Record<string, string> {
  const pairs = ["username", "password", "auth", "identity_token"].flatMap((key) =>
    valuesOf(settingAt(registries, "configs", name, "auth", key)).map(({ text }): [string, string] => [key, text]),
  );
  return Object.fromEntries(pairs);
}

function tlsOf(registries: RegistriesYaml, name: string): Pick<RegistryEndpoint, "hasCa" | "skipsVerify"> {
  const tls = (key: string): string => valuesOf(settingAt(registries, "configs", name, "tls", key))[0]?.text ?? "";
  return { hasCa: tls("ca_file") !== "", skipsVerify: /^(true|yes|on|y)$/i.test(tls("insecure_skip_verify")) };
}

/**
 * What `configs` says under "*", for a registry that has no entry. It is lost if `mirrors` has "*" too: see getHostConfigs
 * in k3s's pkg/agent/containerd/config.go.
 */
export function wildcardTls(registries: RegistriesYaml): ReturnType<typeof tlsOf> {
  return tlsOf(settingAt(registries, "mirrors", "*") ? { settings: [] } : registries, "*");
}

function endpointOf(registries: RegistriesYaml, address: string, line?: number): RegistryEndpoint | undefined {
  const url = parseAddress(address);
  if (!url || !/^https?:$/.test(url.protocol) || !/^[\w.:[\]-]+$/.test(authorityOf(address))) return undefined;
  const isHub = ["docker.io", hub].includes(authorityOf(address));
  const host = isHub ? hub : authorityOf(address);
  const name = isHub && !settingAt(registries, "configs", hub) ? "docker.io" : host;
  return {
    name,
    origin: `${url.protocol}//${host}`,
    strayPath: /^\/?$|\/v2(\/|$)/.test(url.pathname) ? undefined : url.pathname,
    line,
    ...tlsOf(registries, name),
    auth: authOf(registries, name),
  };
}

export function registriesInEffect(node: NodeFiles): RegistriesYaml {
  const file = node.files.find(({ path }) => path === registriesPath(node));
  return file ? readRegistries(file) : { settings: [] };
}

/** In the order in which they are tried: the mirrors, and then the registry's own address. For `*` that is left to containerd. */
export function endpointsUnder(
  node: NodeFiles,
  key: string,
  registries = registriesInEffect(node),
): RegistryEndpoint[] {
  const listed = valuesOf(settingAt(registries, "mirrors", key, "endpoint")).flatMap(
    ({ text, line }) => endpointOf(registries, text, line) ?? [],
  );
  const isAlone = listed.length > 0 && flagOf(node, "--disable-default-registry-endpoint") !== undefined;
  const all = [...listed, ...(isAlone ? [] : [endpointOf(registries, key) ?? []].flat())];
  return firstOfEach(all, ({ origin, strayPath = "" }) => origin + strayPath);
}

/** The keys that get a hosts.toml: those that say more than containerd does unasked. */
export function keysWithHosts(node: NodeFiles, registries = registriesInEffect(node)): string[] {
  const keys = new Set([...namesUnder(registries, "mirrors"), ...namesUnder(registries, "configs")]);
  const saysMore = (key: string): boolean =>
    endpointsUnder(node, key, registries).some(({ line }) => line !== undefined) ||
    ["tls", "auth"].some((part) => settingAt(registries, "configs", key, part)?.value.exists);
  return [...keys].filter((key) => /^(\*|\w[\w.:-]*)$/.test(key) && saysMore(key));
}

export function endpointsFor(node: NodeFiles, registry: string): RegistryEndpoint[] {
  const registries = registriesInEffect(node);
  const keys = keysWithHosts(node, registries);
  if (keys.includes(registry)) return endpointsUnder(node, registry, registries);
  const own = endpointOf({ settings: [] }, registry);
  return [
    ...endpointsUnder(node, "*", registries),
    ...(own ? [{ ...own, ...wildcardTls(registries), auth: authOf(registries, registry) }] : []),
  ];
}
