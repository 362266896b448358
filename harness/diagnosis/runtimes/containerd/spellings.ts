// How containerd wants each need written. The keys that enter a lab, and those that `collect` keeps, come from here.
import { configPath, hostsFolder } from "../../../runtimes/containerd/paths.js";
import { isTypo } from "../../match/compare-words.js";
import type { Puller, Spelling, Want } from "../../match/spelling.js";
import { configOption, criPluginOf, loadedConfigs } from "./config.js";
import { folderNames, rootOf, rootsRead } from "./hosts.js";
import { versionsWith } from "./versions-with.js";

/** A hosts folder that the pull does not read counts too, since the fault is then in config_path or --hosts-dir. */
function hostsRoots(puller: Puller): string[] {
  const read = rootsRead(puller);
  const isSlip = (root: string): boolean => root !== hostsFolder && read.some((one) => isTypo(root, one));
  const others = puller.setup.files
    .filter(
      ({ role, path }) => role === "hosts-toml" || (role === "certificate" && /\/certs\.d\/[^/]+\/[^/]+$/.test(path)),
    )
    .map(rootOf)
    .filter((root) => !isSlip(root) && !root.endsWith("/containerd"));
  return [...new Set([...(read.length > 0 ? read : [hostsFolder]), ...others])];
}

function configFiles({ setup: { files } }: Puller): string[] {
  return [configOption(files)?.value ?? configPath, ...loadedConfigs(files).map(({ path }) => path)];
}

const inFolder = (name: string, ...wants: Want[]): Spelling => ({
  wants,
  files: (puller) => hostsRoots(puller).map((root) => `${root}/<registry>/${name}`),
  covers: (written, wanted, { versionIs }) =>
    folderNames(wanted, versionIs(versionsWith.defaultFolder)).includes(written),
  codeOfFolder: "hosts-folder",
});

const hostCodes = {
  mirror: "mirror-key",
  "plain-http": "mirror-key",
  trust: "tls-wrong-host",
  "skip-verify": "tls-wrong-host",
  "client-cert": "tls-wrong-host",
  login: "login-wrong-host",
} as const;
type HostFailure = keyof typeof hostCodes;

function codesFor(want: HostFailure): Spelling["codes"] {
  const code = hostCodes[want];
  return { host: code, port: code, scheme: want === "plain-http" ? "registry-plain-http" : code };
}

function inHostsToml(want: HostFailure, path: string[], value?: string, beside?: Spelling["beside"]): Spelling {
  const codes = {
    ...codesFor(want),
    ...(hostCodes[want] === "mirror-key" && ({ host: "slip-host", port: "slip-port" } as const)),
  };
  return { ...inFolder("hosts.toml", want), role: "hosts-toml", path, value, beside, codes };
}

const registryTable = ["plugins", [2, 3, 1].map(criPluginOf), "registry"];
const inRegistryTable = { files: configFiles, role: "containerd-config" } as const;

function inConfig(want: HostFailure, path: (string | string[])[], value: string): Spelling {
  const covers = (written: string): boolean => written === "*" && path[0] === "mirrors";
  return { ...inRegistryTable, wants: [want], path: [...registryTable, ...path], value, covers, codes: codesFor(want) };
}

export const loginKeys = ["username", "password", "auth", "identitytoken"];

export const configPathSpelling: Spelling = {
  ...inRegistryTable,
  wants: [],
  path: [...registryTable, "config_path"],
  value: "*",
};

/** A file's server tells which registry a folder with another name was meant for. */
const ofServer = { keys: ["server"], value: "any://<registry>" };

export const hostsSpellings: Spelling[] = [
  inHostsToml("mirror", ["host", "<mirror>"]),
  inHostsToml("mirror", ["host", "<mirror>"], undefined, { ...ofServer, up: 1 }),
  inHostsToml("mirror", ["server"], "<mirror>"),
  inHostsToml("plain-http", ["host", "http://<host>"]),
  inHostsToml("plain-http", ["server"], "http://<host>"),
  inHostsToml("trust", ["host", "https://<host>", "ca"], "*"),
  inHostsToml("trust", ["ca"], "*"),
  inHostsToml("trust", ["ca"], "*", ofServer),
  inHostsToml("skip-verify", ["host", "https://<host>", "skip_verify"], "true"),
  inHostsToml("skip-verify", ["skip_verify"], "true"),
  inHostsToml("skip-verify", ["skip_verify"], "true", ofServer),
  inHostsToml("client-cert", ["host", "https://<host>", "client"], "*"),
  inHostsToml("client-cert", ["client"], "*"),
  inFolder("*.crt", "trust"),
  inFolder("*.cert", "client-cert"),
];

export const configSpellings: Spelling[] = [
  configPathSpelling,
  inConfig("mirror", ["mirrors", "<registry>", "endpoint"], "<mirror>"),
  inConfig("plain-http", ["mirrors", "<registry>", "endpoint"], "http://<host>"),
  inConfig("trust", ["configs", "<host>", "tls", "ca_file"], "*"),
  inConfig("skip-verify", ["configs", "<host>", "tls", "insecure_skip_verify"], "true"),
  inConfig("client-cert", ["configs", "<host>", "tls", "cert_file"], "*"),
  inConfig("login", ["configs", "<host>", "auth", loginKeys], "*"),
  inConfig("login", ["auths", "any://<host>", loginKeys], "*"),
];

export const spellings = [...hostsSpellings, ...configSpellings];
