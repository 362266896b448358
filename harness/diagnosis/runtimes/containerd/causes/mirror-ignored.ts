// A mirror, or a plain HTTP address, that the files give the image's registry and that the pull did not use.
import { intendedToml } from "../../../../formats/intent/toml.js";
import { authorityOf } from "../../../../formats/registry-address.js";
import { pairAt, scalarsOf, tomlEntries } from "../../../../formats/toml.js";
import type { CauseCheck, PullAnalysis } from "../../../analysis/analysis.js";
import { blame, type Place } from "../../../analysis/blame.js";
import { replaceFile } from "../../../edit/files.js";
import { rename, setValue } from "../../../edit/toml.js";
import type { Diagnosis } from "../../../findings.js";
import { criSettings } from "../config-edits.js";
import { registrySettings } from "../config.js";
import { folderOf, hostsFileRead, isCommand, isSameHost, looseName, serverOf, usesOlderTables } from "../hosts.js";
import { allowPlainHttp, useMirror } from "../remedies.js";
import { hostsUnread } from "./hosts-unread.js";

interface Mirror extends Place {
  url: string;
}

/** Whether the pull would have gone otherwise, had it used this address. */
function wasMissed({ image, traffic, failure }: PullAnalysis, url: string): boolean {
  const isPlain = url.startsWith("http://");
  if (!isPlain && looseName(url) === looseName(image.registry)) return false;
  const [host, port = isPlain ? "80" : "443"] = authorityOf(url).toLowerCase().split(":");
  if (host !== image.host) return !traffic.some((event) => event.host === host);
  if (isPlain && failure === "registry-not-tls") return !traffic.some(({ request }) => request.includes(" /v2/"));
  const connections = traffic.filter((event) => event.host === host && event.port);
  return connections.length > 0 && !connections.some((event) => event.port === Number(port));
}

const isElsewhere = ({ image }: PullAnalysis, url: string): boolean =>
  url.startsWith("http://") || looseName(url) !== looseName(image.registry);

/** The first of a registry's addresses, unless the pull tried one of them. */
function firstMissed<One extends Mirror>(analysis: PullAnalysis, mirrors: One[]): One | undefined {
  const others = mirrors.filter(({ url }) => isElsewhere(analysis, url));
  return others.every(({ url }) => wasMissed(analysis, url)) ? others[0] : undefined;
}

function inHostsFiles({ setup, image }: PullAnalysis): Mirror[] {
  const registry = looseName(image.registry);
  const meant = [registry, registry.replace(/:\d+$/, ""), "_default", "default", "*"];
  return setup.files
    .filter(({ role }) => role === "hosts-toml")
    .sort((a, b) => Number(folderOf(b) === image.registry) - Number(folderOf(a) === image.registry))
    .flatMap((file) => {
      const server = serverOf(file);
      if (![folderOf(file), server ?? ""].some((name) => meant.includes(looseName(name)))) return [];
      const hosts = registrySettings([file]).mirrors.map(({ line, url }) => ({ file, line, url }));
      return server ? [...hosts, { file, line: pairAt(intendedToml(file), ["server"])?.line, url: server }] : hosts;
    });
}

function lacksResolve(analysis: PullAnalysis, { file, url }: Mirror): Diagnosis | undefined {
  const key = ["host", url, "capabilities"];
  const capabilities = file === hostsFileRead(analysis) && !analysis.image.digest && pairAt(file, key);
  const listed = capabilities ? scalarsOf(capabilities.value).map(({ text }) => text) : [];
  if (!capabilities || !listed.includes("pull") || listed.includes("resolve")) return undefined;
  const edited = setValue(file, key, `[${[...listed, "resolve"].map((one) => JSON.stringify(one)).join(", ")}]`);
  return blame(
    "mirror-no-resolve",
    { file, line: capabilities.line },
    `This host lacks the capability "resolve", so containerd asks ${analysis.image.registry} itself to resolve the tag.`,
    edited && replaceFile(analysis.setup, file, edited),
  );
}

function hostsFileIgnored(analysis: PullAnalysis): Diagnosis | undefined {
  const mirror = firstMissed(analysis, inHostsFiles(analysis));
  if (!mirror) return undefined;
  return hostsUnread(analysis, mirror, () => useMirror(analysis, mirror.url)?.setup) ?? lacksResolve(analysis, mirror);
}

function endpointIgnored(analysis: PullAnalysis): Diagnosis | undefined {
  const { setup, image, evidence, needed } = analysis;
  const endpoints = criSettings(analysis)
    .filter(({ key }) => key[1] === "mirrors" && key[3] === "endpoint")
    .flatMap((setting) => setting.texts.map((url) => ({ ...setting, url, name: setting.key[2]! })));
  const exact = endpoints.filter(({ name }) => name === image.registry || name === "*");
  const near = endpoints.filter(
    ({ name, url }) => isSameHost(name, image.registry) || authorityOf(url) === image.registry,
  );
  const mirror = firstMissed(analysis, exact) ?? (exact.length > 0 ? undefined : firstMissed(analysis, near));
  if (!mirror) return undefined;
  const { file, name, url } = mirror;
  const isOwn = authorityOf(url) === image.registry;
  const remedy = isOwn ? allowPlainHttp(analysis, image.registry) : useMirror(analysis, url);
  if (isCommand(setup)) {
    // A daemon that has a proxy shows that the pull was meant to go that way.
    if (needed === "HTTPS_PROXY" && (evidence.environment?.HTTPS_PROXY ?? evidence.environment?.https_proxy))
      return undefined;
    const explanation = `This address belongs to the CRI plugin, which uses it for the kubelet's pulls. ${setup.client} does not read it.`;
    return { ...blame("ctr-ignores-cri-config", mirror, explanation), remedy };
  }
  if (!mirror.isRead) {
    const explanation =
      "This mirror is in a table that does not exist in this file's config version, so containerd ignores it.";
    return { ...blame("config-table", mirror, explanation), remedy };
  }
  if (exact.length > 0 || !usesOlderTables(analysis)) return undefined;
  const explanation = `This address is listed under "${name}". For this image, containerd looks only under the exact name "${image.registry}".`;
  // Another registry's entry may be needed as it is.
  if (!isSameHost(name, image.registry)) return { ...blame("mirror-key", mirror, explanation), remedy };
  const entries = tomlEntries(file).filter(({ path }) => path[3] === "mirrors");
  const edited = rename(file, entries, name, image.registry);
  return blame("mirror-key", mirror, explanation, edited && replaceFile(setup, file, edited));
}

export const mirrorIgnored: CauseCheck = (analysis) => {
  const { pull } = analysis.evidence;
  return pull && pull.route !== "none" ? (hostsFileIgnored(analysis) ?? endpointIgnored(analysis)) : undefined;
};
