// What of daemon.json and of dockerd's flags may enter a lab.
import { posix } from "node:path";
import { isJson, memberOf, readJson, type JsonMember, type JsonToken } from "../../../formats/json.js";
import { startCommand } from "../../../formats/systemd/load-order.js";
import { decodeText } from "../../../formats/text.js";
import type { NodeFile } from "../../customer.js";
import { ownFile, startDropIn } from "../../own-files.js";
import { isPlainPath } from "../../sanitize/destinations.js";
import type { FileDraft } from "../../sanitize/draft.js";
import type { FileFormat, FilePlacement, RuntimeSanitizer } from "../../sanitize/placement.js";
import { certificateFormat } from "../../sanitize/plain-files.js";
import { isProxyName } from "../../sanitize/proxy-names.js";
import { configsLeftOut, containerdSanitizer } from "../containerd/sanitizer.js";
import { commandSettings } from "../../sanitize/service-settings.js";
import { jsonSettings } from "../../file-settings.js";
import { missingInLab } from "../../sanitize/settings.js";
import { harmlessInDocker, harmlessInDockerClient } from "./harmless.js";
import { flagsOf } from "./command-line.js";
import { keyMeantBy, otherFlags, pullFlags } from "./keys.js";
import { certificatesFolder, configPath, dockerService } from "./places.js";
import { configOf } from "./settings.js";
import type { Span } from "../../../formats/lines.js";

/** dockerd judges an object by its members, so it passes over an empty one under any key. The space hides the old key's quote. */
const ignoredMember = ' "":{}';

const bearsOnPull = (key: string): boolean => key === "default" || isProxyName(key) || keyMeantBy(key) !== undefined;

/** Keys that do not affect a pull, but that stop dockerd: by the log, or because a flag sets them too. */
function refusedKeys({ given, destinations }: FilePlacement): string[] {
  const flagged = flagsOf(given).flatMap(({ key }) => (key in otherFlags ? key : []));
  return [...(destinations.service.refused ?? []), ...flagged];
}

function cleanConfig(draft: FileDraft, refused: readonly string[]): void {
  const { root, tokens } = readJson(draft);
  const textOf = ({ start, end }: Span): string => draft.content.toString("latin1", start, end);
  const settled = new Uint8Array(draft.content.length);
  const keep = ({ start, end }: Span): void => void settled.fill(1, start, end);

  /** Each byte of the stand-in takes the place of one, so that lines keep their length. */
  function replace(span: Span, standIn: string): void {
    let used = 0;
    const bytes = textOf(span).replace(/[^\r\n]/g, () => standIn[used++] ?? " ");
    draft.replace(span.start, span.end, bytes + standIn.slice(used));
    keep(span);
  }

  function clean(member: JsonMember, isTop: boolean): void {
    const { key, value } = member;
    const isSwitches = key.text === "features" && value.members.every((one) => /^(true|false)$/.test(one.value.text));
    if (isSwitches && value.kind === "object") {
      for (const part of [key, ...value.members.flatMap((one) => [one.key, one.value])]) keep(part);
      return;
    }
    const holdsRefused = isTop && value.members.some((one) => refused.includes(one.key.text));
    if (bearsOnPull(key.text) || (holdsRefused && !refused.includes(key.text))) {
      keep(key);
      for (const part of [value, ...value.items]) if (part.kind === "string" || part.kind === "word") keep(part);
      for (const inner of value.members) clean(inner, false);
      return;
    }
    if (!isJson(`{${textOf(member)}}`)) return;
    if (isTop && !refused.includes(key.text)) return replace(member, ignoredMember);
    keep(key);
    replace(value, { string: '""', array: "[]", object: "{}", word: value.text }[value.kind]);
  }

  /** Of text that is not JSON, the shape stays, so that dockerd stumbles where it did. */
  function hollow(token: JsonToken): string {
    const text = textOf(token);
    if (token.kind === "word") return isJson(text) ? text.replace(/\d/g, "1") : "x".repeat(text.length);
    if (token.kind === "comment") return text[0] + text.slice(1).replace(/[^\r\n]/g, " ");
    const isFlawed = /^".*"$/s.test(text) && !isJson(text);
    const blank = (inside: string): string => (isFlawed ? "\\" : "").padEnd(inside.length);
    return text.replace(/(?<=^(?:["']|\xe2\x80.)).*?(?=(?:["']|\xe2\x80.)$)/s, blank);
  }

  for (const member of root.members) clean(member, true);
  for (const token of tokens)
    if (token.kind !== "mark" && !settled[token.start]) draft.replace(token.start, token.end, hollow(token));
}

/** Whether only keys that affect a pull have any text under them. */
function hasOnlyAllowed(value: unknown, isAllowed = false): boolean {
  if (typeof value === "string") return isAllowed || value.trim() === "";
  if (Array.isArray(value)) return value.every((item) => hasOnlyAllowed(item, isAllowed));
  if (typeof value !== "object" || value === null) return true;
  return Object.entries(value).every(([key, inner]) => hasOnlyAllowed(inner, bearsOnPull(key)));
}

const configFormat: FileFormat = {
  clean: (draft, _file, placement) => cleanConfig(draft, refusedKeys(placement)),
  // An older dockerd reads the first object, and passes over whatever follows it.
  isSafe({ content }) {
    const text = decodeText(content);
    let depth = 0;
    const end = [...text.matchAll(/"(?:[^"\\\n]|\\.)*"|[{}]/g)].find(
      ([mark]) => (mark === "{" ? ++depth : mark === "}" ? --depth : depth) === 0,
    );
    const first = text.slice(0, (end?.index ?? 0) + 1);
    return !isJson(first) || hasOnlyAllowed(JSON.parse(first));
  },
};

const plainValue = /^[^\p{C}"\\]*$/u;

function flagsInLab(placement: FilePlacement): string[] {
  const { given, destinations } = placement;
  const [flags, config] = [flagsOf(given), configOf(given)];
  const words = flags
    .filter(({ key, value }) => pullFlags[key] && plainValue.test(value))
    .map(({ key, value }) => `"${pullFlags[key]}=${value.replace(/[%$]/g, "$&$&")}"`);
  if (config && config.file.path !== configPath && isPlainPath(config.file.path))
    words.push(`"--config-file=${placement.move(config.file, configFormat)}"`);

  // Without the unit's command, only the log tells of its flags.
  const flagged = startCommand(dockerService.unit, given)
    ? flags.map(({ key }) => key)
    : (destinations.service.flagged ?? []);
  for (const key of new Set(flagged.filter((one) => memberOf(config?.root, one)))) {
    const other = otherFlags[key];
    if (other) words.push(`${other.flag}=${other.inLab}`);
    else if (pullFlags[key] && flags.length === 0) words.push(`${pullFlags[key]}=https://registry.invalid`);
  }
  return words;
}

/** No ExecStart= of the customer's is kept, so ours starts the node's dockerd with the flags that affect a pull. */
function ownFiles(placement: FilePlacement): NodeFile[] {
  const { unit } = dockerService;
  // The one way to choose that store that leaves daemon.json as the customer has it.
  const store = placement.destinations.service.containerdStore ? ["TEST_INTEGRATION_USE_SNAPSHOTTER=1"] : [];
  const command = ["/usr/bin/env", ...store, "dockerd", "--containerd=/run/containerd/containerd.sock"];
  const flags = flagsInLab(placement);
  const hasHosts = memberOf(configOf(placement.given)?.root, "hosts") && refusedKeys(placement).includes("hosts");
  const dropIn = startDropIn(unit, placement.given, [
    ...["[Unit]", "Requires=docker.socket containerd.service", "After=docker.socket containerd.service"],
    ...["[Service]", "Type=notify", "Delegate=yes", "KillMode=process", "SyslogIdentifier=dockerd", "ExecStart="],
    `ExecStart=${[...command, ...(hasHosts ? [] : ["--host=fd://"]), ...flags].join(" ")}`,
  ]);
  if (placement.placed.some(({ path }) => path.endsWith(`/${unit}`))) return [dropIn];
  // Debian's unit loads /etc/default/docker, which Docker's own and Ubuntu's do not.
  return [dropIn, ownFile(`/etc/systemd/system/${unit}`, "unit", ["[Service]"])];
}

/** A true client certificate stays out: without its key, which is never read, dockerd would refuse the folder. */
function isCaNamedAsClients(path: string, refused: readonly string[] = []): boolean {
  const { base, ext, name } = posix.parse(path);
  const isCa = refused.includes(base) || /(?:^|[^a-z]|root)ca(?:$|[^a-z])/i.test(name);
  return path.startsWith(`${certificatesFolder}/`) && ext === ".cert" && isCa;
}

export const dockerSanitizer: RuntimeSanitizer = {
  packagedFiles: [],
  formatAt(file, placement) {
    const [{ path, role }, { given, destinations }] = [file, placement];
    if (role === "hosts-toml") return containerdSanitizer.formatAt(file, placement);
    if (role === "certificate")
      return isCaNamedAsClients(path, destinations.service.refused) ? certificateFormat : undefined;
    return path === configPath && configOf(given)?.file.path === path ? configFormat : undefined;
  },
  prepare: ownFiles,
  leftOut(setup, inLab) {
    const config = configOf(setup.files);
    const entering = [...Object.values(pullFlags), ...(config ? ["--config-file"] : [])];
    const flags = commandSettings(setup).filter(
      ({ path, values }) => !(entering.includes(`--${path.join()}`) && plainValue.test(values.join())),
    );
    const clientConfigs = setup.files.filter(({ role }) => role === "client-config");
    return [
      ...harmlessInDockerClient.judge(clientConfigs.flatMap((file) => jsonSettings(file))),
      ...harmlessInDocker.judge([...missingInLab(config ? [config.file] : [], inLab, jsonSettings), ...flags]),
      ...configsLeftOut([], setup, inLab),
    ];
  },
};
