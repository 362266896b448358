// The proxy settings of Docker's own files and flags.
import { memberOf, type JsonMember } from "../../../formats/json.js";
import { writtenIn } from "../../../formats/intent/statements.js";
import type { ProxyVariable } from "../../../formats/proxy-variables.js";
import type { NodeFile, OutsideSetting } from "../../customer.js";
import type { Background, InEffect } from "../../analysis/analysis.js";
import { replaceFile } from "../../edit/files.js";
import { addMember, removeMember, replacing, withSplices } from "../../edit/json.js";
import { isDaemons, statementsOf } from "../../analysis/unit-files.js";
import { isBackup } from "../../match/written.js";
import type { SetupFile } from "../../setup.js";
import { keyMeantBy, proxyKeys } from "./keys.js";
import { dockerService } from "./places.js";
import { configOf, readConfig, settingsInEffect, settingsMeant, type Config, type DaemonSetting } from "./settings.js";

const variables: OutsideSetting["name"][] = ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"];

function asVariables(settingsOf: (key: string) => DaemonSetting[]): OutsideSetting[] {
  return variables.flatMap((name) =>
    settingsOf(proxyKeys[name]!).map(({ value, file, line }) => ({ name, value, file: file.path, line })),
  );
}

export function meantIn(config: Config | undefined): OutsideSetting[] {
  return asVariables((key) => settingsMeant(config, key));
}

/** The proxy settings of ~/.docker/config.json, which apply only to containers. */
export function clientSettings(files: readonly NodeFile[]): OutsideSetting[] {
  return files.filter(({ role }) => role === "client-config").flatMap((file) => meantIn(readConfig(file)));
}

export function proxySettings(files: readonly NodeFile[]): OutsideSetting[] {
  const written = writtenIn(statementsOf({ runtime: dockerService, files: [...files] }));
  const unitHasProxy = written.some(
    ({ variable, statement }) => variable && variable !== "NO_PROXY" && isDaemons(statement.file),
  );
  const strays = files.filter(({ holds, path }) => holds === "json" && path.includes("docker") && !isBackup(path));
  const configs = [configOf(files), ...strays.map(readConfig)];
  return [
    ...asVariables((key) => settingsInEffect(files, key)),
    ...(unitHasProxy ? [] : [...configs.flatMap(meantIn), ...clientSettings(files)]),
  ];
}

/** From Docker 23 a flag or daemon.json overrides the unit's variable. */
export function variableInEffect(variable: ProxyVariable, { setup, versionIs }: Background): InEffect | undefined {
  const key = proxyKeys[variable];
  const setting = key && versionIs(">=23") ? settingsInEffect(setup.files, key).at(-1) : undefined;
  if (!key || !setting || (setup.staleEnvironment && setting.file.changedSinceStart)) return undefined;
  const { value, file, line } = setting;
  return {
    name: key,
    value,
    configured: { file, line, change: (to) => replaceFile(setup, file, setting.changed(to)) },
  };
}

/** Sets a key under `proxies`, unless it is there. */
export function withProxyKey(file: SetupFile, key: string, value: string): SetupFile {
  const { root } = readConfig(file);
  const proxies = memberOf(root, "proxies")?.value;
  if (!proxies) return addMember(file, root, "proxies", { [key]: value });
  return proxies.kind !== "object" || memberOf(proxies, key) ? file : addMember(file, proxies, key, value);
}

function isStrayProxyKey({ key, value }: JsonMember): boolean {
  return value.kind === "string" && /-proxy$/.test(keyMeantBy(key.text) ?? "");
}

/** Moves the proxy keys of the top level under `proxies`. A new one takes the last key's place, so that no comma changes. */
export function withProxiesNested(file: SetupFile): SetupFile {
  const { root } = readConfig(file);
  const stray = root.members.findLast(isStrayProxyKey);
  if (!stray) return file;
  const [key, value] = [keyMeantBy(stray.key.text)!, stray.value.text];
  if (memberOf(root, "proxies")) return withProxyKey(withProxiesNested(removeMember(file, root, stray)), key, value);
  return withProxiesNested(
    withSplices(file, [replacing(stray.key, "proxies"), replacing(stray.value, { [key]: value })]),
  );
}
