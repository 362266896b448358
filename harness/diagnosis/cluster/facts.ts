// What one of Kubernetes' files says of the cluster. A value counts only if it has the shape of its kind.
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import type { Endpoint } from "../../../proxy/address.js";
import { canBeLabHost, parseReference } from "../../formats/image-reference.js";
import { isLoopback } from "../../formats/proxy-url.js";
import { readYaml, type YamlValue } from "../../formats/yaml.js";
import type { ClusterFacts } from "../customer.js";
import { unlessRefused } from "../../support/errors.js";
import { yamlSettings } from "../file-settings.js";

/** What kubeadm takes when its config names none. */
export const kubeadmServiceRange = "10.96.0.0/12";

/** The keys and flags that tell each fact: the kubelet's, kubeadm's, the control plane's, k3s's and RKE2's. */
export const factKeys = {
  registry: ["imageRepository", "system-default-registry"],
  sandboxImage: ["pod-infra-container-image", "pause-image"],
  apiServer: ["server", "controlPlaneEndpoint", "apiServerEndpoint", "advertiseAddress", "advertise-address"],
  serviceRanges: ["serviceSubnet", "service-cluster-ip-range", "service-cidr"],
  podRanges: ["podSubnet", "podCIDR", "cluster-cidr"],
  domain: ["clusterDomain", "dnsDomain", "cluster-domain"],
  dnsAddress: ["clusterDNS", "cluster-dns"],
  runtimeSocket: ["container-runtime-endpoint"],
  registriesFile: ["private-registry"],
  hasNoDefaultEndpoint: ["disable-default-registry-endpoint"],
};

/** A key's or a flag's name, and one of its values. */
type NamedValue = [name: string, value: string];

function valuesIn(document: YamlValue): NamedValue[] {
  return yamlSettings("", document, true).flatMap(({ path, values }) => {
    const key = path.at(-1)!;
    // etcd and CoreDNS can each have an imageRepository of their own.
    if (path.includes("etcd") || path.includes("dns")) return [];
    // The ConfigMap kubeadm-config holds the config as text.
    return values.flatMap((text): NamedValue[] =>
      key === "ClusterConfiguration" ? settingsIn(text.split("\n")) : [[key, text]],
    );
  });
}

/** Of a file that is no sound YAML, only the flags count. */
export function settingsIn(lines: readonly string[]): NamedValue[] {
  const flags = lines
    .filter((line) => !/^\s*#/.test(line))
    .flatMap((line) => [...line.matchAll(/--([a-z-]+)[= ]([^\s"']+)/g)])
    .map(([, name = "", value = ""]): NamedValue => [name, value]);
  const documents = unlessRefused(() => readYaml("", lines).documents) ?? [];
  return [...documents.flatMap(valuesIn), ...flags];
}

const isPath = (text: string): boolean => /^(unix:\/\/)?\/[\w./-]+$/.test(text);

function apiServerAt(text: string): Endpoint | undefined {
  const isUrl = text.includes("://");
  const url = URL.parse(isUrl ? text : `https://${isIP(text) === 6 ? `[${text}]` : text}`);
  if (!url || isLoopback(url.hostname) || !(canBeLabHost(url.hostname) || url.hostname.startsWith("[")))
    return undefined;
  const usualPort = isUrl || text.endsWith(":443") ? 443 : 6443;
  return { host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(url.port) || usualPort };
}

export function factsOf(settings: readonly NamedValue[]): ClusterFacts {
  const values = (fact: keyof typeof factKeys): string[] =>
    factKeys[fact]
      .flatMap((key) => settings.filter(([name]) => name === key))
      .flatMap(([, value]) => value.split(",").map((one) => one.trim()))
      .filter(Boolean);
  const ranges = (fact: "serviceRanges" | "podRanges"): string[] | undefined => {
    const found = values(fact).filter((range) => isIP(range.split("/")[0]!) && ipaddr.isValidCIDR(range));
    return found.length > 0 ? [...new Set(found)] : undefined;
  };
  const registryOf = (image: string): string | undefined => unlessRefused(() => parseReference(image).registry);
  const sandboxImage = values("sandboxImage").find(registryOf);
  const images = [...values("registry").map((repository) => `${repository}/pause`), sandboxImage ?? ""];
  const isKubeadms = settings.some(([name, value]) => name === "kind" && value === "ClusterConfiguration");
  const facts: ClusterFacts = {
    registry: images.map(registryOf).find(Boolean),
    sandboxImage,
    apiServer: values("apiServer").map(apiServerAt).find(Boolean),
    serviceRanges: ranges("serviceRanges") ?? (isKubeadms ? [kubeadmServiceRange] : undefined),
    podRanges: ranges("podRanges"),
    domain: values("domain").find(canBeLabHost),
    dnsAddress: values("dnsAddress").find((address) => isIP(address)),
    runtimeSocket: values("runtimeSocket").find(isPath),
    registriesFile: values("registriesFile").find(isPath),
    hasNoDefaultEndpoint: values("hasNoDefaultEndpoint").at(-1)?.toLowerCase() === "true" || undefined,
  };
  return Object.fromEntries(Object.entries(facts).filter(([, fact]) => fact !== undefined));
}
