import { type JsonMember, readJson } from "../../formats/json.js";
import { lineNumberAt } from "../../formats/lines.js";
import type { FileOnNode } from "../../formats/node-file.js";
import { intendedUrl } from "../../formats/proxy-url.js";
import { intendedVariable } from "../../formats/proxy-variables.js";
import type { PlacedVariable } from "../../formats/systemd/unit-environment.js";
import { asUtf8 } from "../../formats/text.js";
import { unlessRefused } from "../../support/errors.js";
import type { Ask, FileSettings } from "../runtime.js";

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
function written({ path, content: saved }: FileOnNode): PlacedVariable[] {
  const content = asUtf8(saved);
  const placed = (name: string, { key, value }: JsonMember): PlacedVariable[] => {
    const text = [value, ...value.items].flatMap((one) => one.text.trim() || []).join(",");
    return text ? [{ name, value: withHiddenLogin(text), file: path, line: lineNumberAt(content, key.start) }] : [];
  };
  // dockerd refuses a file that is too large or too deep in its own words.
  const members = unlessRefused(() => readJson({ path, content }).root.members) ?? [];
  return members.flatMap((member) => {
    const { key, value } = member;
    if (key.text === "proxies") return value.members.flatMap((inner) => placed(`proxies.${inner.key.text}`, inner));
    return intendedVariable(key.text) ? placed(key.text, member) : [];
  });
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
