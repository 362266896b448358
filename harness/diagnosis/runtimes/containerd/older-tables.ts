// From config.toml's `registry.mirrors` and `registry.configs.HOST.tls` to hosts.toml files.
import { posix } from "node:path";
import { authorityOf } from "../../../formats/registry-address.js";
import { startsWithPath, tomlEntries, type TomlEntry } from "../../../formats/toml.js";
import { replaceFile } from "../../edit/files.js";
import { removeToml, setValue } from "../../edit/toml.js";
import { isSameRegistry } from "../../match/same-registry.js";
import type { Puller } from "../../match/spelling.js";
import type { Setup, SetupFile } from "../../setup.js";
import { criSettings, setImageSetting, type CriSetting } from "./config-edits.js";
import { loadedConfigs } from "./config.js";
import { rootsRead } from "./hosts.js";
import { hostsFolder } from "../../../runtimes/containerd/paths.js";
import { editHostsAt, withHost } from "./remedies.js";

export function isOlderTable({ path: [, , registry, table, host, setting] }: TomlEntry): boolean {
  return (
    registry === "registry" && (table === "mirrors" ? host !== undefined : table === "configs" && setting === "tls")
  );
}

function withoutOlderTables(file: SetupFile): SetupFile | undefined {
  const older = tomlEntries(file).filter(isOlderTable);
  const last = older.findLast((entry) => !older.some(({ start, end }) => start < entry.start && entry.end <= end));
  const edited = last && removeToml(file, last);
  return last ? edited && withoutOlderTables(edited) : file;
}

/** A host's TLS settings as hosts.toml has them: keys, with values in TOML. */
function tlsOf(settings: CriSetting[], host: string): [string, string][] {
  const [ca, skip, cert, key] = ["ca_file", "insecure_skip_verify", "cert_file", "key_file"].map(
    (name) => settings.findLast((one) => startsWithPath(one.key, ["registry", "configs", host, "tls", name]))?.texts[0],
  );
  const values = { ca, skip_verify: skip === "true", client: cert && [[cert, key ?? ""]] };
  return Object.entries(values).flatMap(([name, value]) => (value ? [[name, JSON.stringify(value)]] : []));
}

/** The addresses that the older tables give each registry, where they say more than containerd does by itself. */
function hostsByRegistry(settings: CriSetting[]): Map<string, string[]> {
  const hosts = new Map<string, string[]>();
  const matters = (registry: string, url: string): boolean =>
    url.startsWith("http://") || !isSameRegistry(url, registry) || tlsOf(settings, authorityOf(url)).length > 0;
  for (const { key, texts } of settings) {
    const [, table, registry = ""] = key;
    const urls = table === "mirrors" ? texts.filter((url) => matters(registry, url)) : [];
    if (urls.length > 0) hosts.set(registry === "*" ? "_default" : authorityOf(registry), urls);
  }
  for (const [, table, host = ""] of settings.map(({ key }) => key)) {
    if (table !== "configs" || tlsOf(settings, host).length === 0) continue;
    const registry = host === "registry-1.docker.io" ? "docker.io" : authorityOf(host);
    const listed = hosts.get(registry) ?? [];
    if (!listed.some((url) => authorityOf(url) === host))
      hosts.set(registry, [...listed, `https://${authorityOf(host)}`]);
  }
  return hosts;
}

/** Takes the older tables out, says the same in hosts.toml files, and sets config_path if it is not set. */
export function moveToHostsFiles(puller: Puller): Setup | undefined {
  const settings = criSettings(puller).filter(({ isRead }) => isRead);
  const [root] = rootsRead({ ...puller, setup: { ...puller.setup, client: "cri" } });
  let setup: Setup | undefined = puller.setup;
  for (const file of loadedConfigs(puller.setup.files)) {
    const edited = withoutOlderTables(file);
    setup = setup && edited && replaceFile(setup, file, edited);
  }
  for (const [registry, urls] of hostsByRegistry(settings)) {
    const path = posix.join(root ?? hostsFolder, registry, "hosts.toml");
    const carry = (file: SetupFile | undefined, url: string): SetupFile | undefined =>
      tlsOf(settings, authorityOf(url)).reduce(
        (edited, [key, value]) => edited && setValue(edited, ["host", url, key], value),
        file && withHost(file, url),
      );
    setup &&= editHostsAt(setup, path, (file) => urls.reduceRight(carry, file));
  }
  return root ? setup : setup && setImageSetting(setup, ["registry", "config_path"], JSON.stringify(hostsFolder));
}
