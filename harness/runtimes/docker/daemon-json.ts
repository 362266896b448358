import { UsageError } from "../../support/errors.js";
import type { FileOnNode } from "../../formats/node-file.js";
import { intendedUrl } from "../../formats/proxy-url.js";
import { intendedVariable } from "../../formats/proxy-variables.js";
import type { PlacedVariable } from "../../formats/systemd/unit-environment.js";
import { decodeText } from "../../formats/text.js";
import { readYaml, type YamlValue } from "../../formats/yaml.js";
import type { Ask, FileSettings } from "../runtime.js";

const mostValues = 100_000;

/** Each key under `proxies`, the variable that it overrides, and its field in `docker info`. */
const proxySettings = [
  { key: "http-proxy", variable: "HTTP_PROXY", field: "HTTPProxy" },
  { key: "https-proxy", variable: "HTTPS_PROXY", field: "HTTPSProxy" },
  { key: "no-proxy", variable: "NO_PROXY", field: "NoProxy" },
];

/** As `docker info` shows it. It hides a login, so only the presence of one can be compared. */
function withHiddenLogin(value: string): string {
  const loginText = intendedUrl(value)?.loginText;
  return loginText === undefined ? value : value.replace(`${loginText}@`, "xxxxx:xxxxx@");
}

/** Whatever was meant as a proxy setting, also under a wrong name or outside `proxies`. */
function written({ path, content }: FileOnNode): PlacedVariable[] {
  try {
    const [root] = readYaml(path, decodeText(content).split(/\r?\n/), mostValues).documents;
    return (root?.entries() ?? []).flatMap(([key, value]) => {
      if (key === "proxies") return value.entries().flatMap(([inner, setting]) => placed(`proxies.${inner}`, setting));
      return intendedVariable(key) ? placed(key, value) : [];
    });
  } catch (error) {
    // dockerd refuses such a file in its own words.
    if (error instanceof UsageError) return [];
    throw error;
  }
}

function placed(name: string, setting: YamlValue): PlacedVariable[] {
  const found = setting.isMap ? undefined : setting.placed();
  return found?.value ? [{ ...found, name, value: withHiddenLogin(found.value) }] : [];
}

async function effective(ask: Ask, environment: Record<string, string>): Promise<Record<string, string>> {
  const format = proxySettings.map(({ field }) => `{{.${field}}}`).join("\n");
  const values = (await ask(["docker", "info", "--format", format])).split("\n");
  const settings = { ...environment };
  for (const [index, { key, variable }] of proxySettings.entries()) {
    const inUse = values[index];
    if (!inUse) continue;
    settings[`proxies.${key}`] = inUse;
    for (const name of [variable, variable.toLowerCase()]) {
      const given = environment[name];
      if (given !== undefined && given !== inUse && withHiddenLogin(given) !== inUse) settings[name] = inUse;
    }
  }
  return settings;
}

export const daemonJson: FileSettings = { path: "/etc/docker/daemon.json", written, effective };
