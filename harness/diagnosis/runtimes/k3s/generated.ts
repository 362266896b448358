// The files that k3s and RKE2 write for containerd at each start.
import { formatKey } from "../../../formats/toml.js";
import type { NodeFile } from "../../customer.js";
import { ownFile } from "../../own-files.js";
import { labFolder } from "../own-containerd/start.js";
import {
  authOf,
  endpointsUnder,
  keysWithHosts,
  registriesInEffect,
  wildcardTls,
  type RegistryEndpoint,
} from "./endpoints.js";
import { hostsFolder, type NodeFiles } from "./layout.js";
import { namesUnder, settingAt, type RegistriesYaml } from "./registries-yaml.js";

const registryTable = ["plugins", "io.containerd.grpc.v1.cri", "registry"];
/** A ca_file is taken to exist, and to hold the CA that it is named for. */
const caPath = `${labFolder}/ca.crt`;

/** JSON's escapes are TOML's. */
const quoted = (text: string): string => JSON.stringify(text);

function tlsSettings({ hasCa, skipsVerify }: Pick<RegistryEndpoint, "hasCa" | "skipsVerify">): string[] {
  return [...(hasCa ? [`ca = ${quoted(caPath)}`] : []), ...(skipsVerify ? ["skip_verify = true"] : [])];
}

function hostSettings(endpoint: RegistryEndpoint): string[] {
  return [
    'capabilities = ["pull", "resolve"]',
    ...(endpoint.strayPath ? ["override_path = true"] : []),
    ...tlsSettings(endpoint),
  ];
}

function hostsFile(node: NodeFiles, key: string, registries: RegistriesYaml): NodeFile {
  const mirrors = endpointsUnder(node, key, registries);
  const server = key === "*" ? undefined : mirrors.pop();
  const address = ({ origin, strayPath = "" }: RegistryEndpoint): string => quoted(origin + strayPath);
  return ownFile(`${hostsFolder(node.runtime.name)}/${key === "*" ? "_default" : key}/hosts.toml`, "hosts-toml", [
    ...(server ? [`server = ${address(server)}`, ...hostSettings(server)] : []),
    ...(key === "*" ? tlsSettings(wildcardTls(registries)) : []),
    "[host]",
    ...mirrors.flatMap((mirror) => [`[host.${address(mirror)}]`, ...hostSettings(mirror)]),
  ]);
}

export function hostsFiles(node: NodeFiles): NodeFile[] {
  const registries = registriesInEffect(node);
  const namesCa = namesUnder(registries, "configs").some((name) =>
    settingAt(registries, "configs", name, "tls", "ca_file"),
  );
  return [
    ...keysWithHosts(node, registries).map((key) => hostsFile(node, key, registries)),
    ...(namesCa ? [ownFile(caPath, "certificate", ["-----BEGIN CERTIFICATE-----"])] : []),
  ];
}

export function configFile(node: NodeFiles): NodeFile {
  const registries = registriesInEffect(node);
  const names = new Set(namesUnder(registries, "configs").filter((name) => /^\w[\w.:-]*$/.test(name)));
  const logins = [...names].flatMap((name) => {
    const settings = Object.entries(authOf(registries, name)).map(
      ([key, text]) => `${key.replace("_", "")} = ${quoted(text)}`,
    );
    const host = name === "docker.io" && !names.has("registry-1.docker.io") ? "registry-1.docker.io" : name;
    return settings.length > 0 ? [`[${formatKey([...registryTable, "configs", host, "auth"])}]`, ...settings] : [];
  });
  return ownFile(`${labFolder}/config.toml`, "containerd-config", [
    "version = 2",
    `[${formatKey(registryTable)}]`,
    `config_path = ${quoted(hostsFolder(node.runtime.name))}`,
    ...logins,
  ]);
}
