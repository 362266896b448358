// Each setting that a pull reads enters the lab, is known not to affect the pull, or is unknown.
import { posix } from "node:path";
import { counted } from "../../evidence/counted.js";
import { parseReference } from "../../formats/image-reference.js";
import { sourceScript } from "../../formats/shell-profile.js";
import { unitEnvironment } from "../../formats/systemd/unit-environment.js";
import { startsWithPath } from "../../formats/toml.js";
import type { Customer, FileRole, Setting } from "../customer.js";
import type { Finding, Unexplained } from "../findings.js";
import { isReadAtLogin } from "../login-shell.js";
import { compareRegistries } from "../match/same-registry.js";
import { writtenInFile } from "../match/written.js";
import { runtimeOf, serviceEnvironment } from "../runtimes/index.js";
import type { Setup, SetupFile } from "../setup.js";
import { sanitize } from "./index.js";
import { isProxyName } from "./proxy-names.js";
import { directivesLeftOut, judgeVariables } from "./service-settings.js";
import type { LeftOut } from "./settings.js";

/** No pull reads such a file, or else its settings are judged one by one. */
const neverMissedWhole: FileRole[] = ["other-unit", "client-config", "quadlet", "containerd-config"];

function daemonsVariables(setup: Setup, inLab: readonly SetupFile[]): Setting[] {
  const entered = unitEnvironment(setup.runtime.unit, inLab).variables;
  return [...serviceEnvironment(setup).variables]
    .filter(([name]) => !entered.has(name))
    .map(([name, { value, file, line }]) => ({ file, line, path: [name], values: [value] }));
}

/** Of its shell's variables, a client in the lab gets only those for proxies. */
function clientsVariables({ files }: Setup): Setting[] {
  return files
    .filter(isReadAtLogin)
    .flatMap(({ path: file, content }) =>
      [...sourceScript(content)]
        .filter(([name]) => !isProxyName(name))
        .map(([name, { value, line }]) => ({ file, line, path: [name], values: [value] })),
    );
}

/** Whether a file's folder or a setting's table is for a registry that this pull does not ask. */
function isForOtherRegistry(setup: Setup, file: string, path: readonly string[] = []): boolean {
  const folder = /\/certs?(\.d)?\/|\/hosts\.toml$/.test(file) ? posix.basename(posix.dirname(file)) : "";
  // A name that lacks its quotes in TOML is split at each dot.
  const listed = /(?:^|\.)(?:configs|mirrors)\.(.+?)\.(?:tls|auth|endpoint)\b/;
  const named = path.find((_, at) => /^(configs|mirrors|auths|credHelpers)$/.test(path[at - 1] ?? ""));
  const host = named === undefined ? folder : /[.:]/.test(named) ? named : (listed.exec(path.join("."))?.[1] ?? named);
  if (!/[.:]/.test(host) || /^\*|\.d$/.test(host) || setup.imageIsMadeUp === "wholly") return false;
  const asked = [parseReference(setup.image).registry, ...runtimeOf(setup).mirrorUrls(setup.files)];
  return !asked.some((one) => compareRegistries(host, one));
}

/** A part that is no plain name may be a piece of a secret. */
function nameOf({ path }: Setting): string {
  const last = path.at(-1)!;
  return /^[\w.+-]{1,64}$/.test(last) ? last : "a setting with an unusual name";
}

interface LeftOutOfLab {
  unknown: Unexplained[];
  /** In words, for the report. The harmless settings come last, and are only counted. */
  leftOut: string[];
}

export function leftOutOfLab(setup: Setup, customer?: Pick<Customer, "unusable" | "clusterSettings">): LeftOutOfLab {
  const { sanitizer, hasDaemon } = runtimeOf(setup);
  const { files: inLab, notes, refusedFiles } = sanitize(setup.files, setup.runtime);
  const pullsInUnit = hasDaemon(setup) || setup.client === "unit";
  const settings: LeftOut[] = [
    ...sanitizer.leftOut(setup, inLab),
    ...(sanitizer.harmlessInClusterConfig?.judge(customer?.clusterSettings ?? []) ?? []),
    ...(pullsInUnit ? [...directivesLeftOut(setup, inLab), ...judgeVariables(daemonsVariables(setup, inLab))] : []),
    ...(setup.clientShell === "root" ? [] : judgeVariables(clientsVariables(setup))),
  ];
  const matters = ({ isHarmless, file, path }: LeftOut): boolean =>
    !isHarmless && !isForOtherRegistry(setup, file, path);
  const unknown = [
    ...settings
      .filter(matters)
      .map((setting) => ({ source: `${setting.file}:${setting.line}`, text: nameOf(setting) })),
    ...setup.files
      .filter(({ path, role }) => refusedFiles.includes(path) && !neverMissedWhole.includes(role))
      .filter(({ path }) => !isForOtherRegistry(setup, path))
      .map(({ path }) => ({ source: path, text: "the whole file, which could not be put in the lab" })),
    ...setup.files
      .filter(({ role, path, mayAffectPull }) => role === "stray" && mayAffectPull && !isForOtherRegistry(setup, path))
      .map(({ path }) => ({
        source: path,
        text: `${posix.basename(path)}, which is in no place that ${setup.runtime.name} is known to read`,
      })),
    ...(customer?.unusable ?? []).map((source) => ({ source, text: "a file that pullrig cannot use" })),
  ].map(({ source, text }) => ({ source: source.replace(/\p{C}/gu, "?"), text }));

  const harmless = settings.filter((setting) => !matters(setting)).length;
  const summary = harmless > 0 ? [`${counted(harmless, "setting")} with no bearing on this pull`] : [];
  return { unknown, leftOut: [...unknown.map(({ source, text }) => `${source}: ${text}`), ...notes, ...summary] };
}

/** Where the settings stand that the runtime ignores for the blamed reason: its own line, or its whole table. */
function ignoredFor({ files }: Customer, { code, file, line }: Finding): string[] {
  const blamed = /^(config-table|slip-(table|quoting))$/.test(code) && files.find(({ path }) => path === file);
  const written = blamed ? writtenInFile(blamed) : [];
  const { path, value } = written.find((one) => one.line === line) ?? {};
  const table = value === undefined ? path : path?.slice(0, -1);
  const members = written.filter((one) => table?.length && startsWithPath(one.path, table));
  const lines = [
    ...members.map(({ keyLines }) => keyLines?.at(-1)),
    ...(code.startsWith("slip-") || blamed ? [line] : []),
  ];
  return lines.map((one) => `${file}:${one}`);
}

/** A fix accounts for a setting that it takes away, as a misspelt key is. It may also bring a file's settings into effect. */
export function unknownDespite(
  { unexplained, customer }: { unexplained: Unexplained[]; customer: Customer },
  findings: readonly Finding[],
): Unexplained[] {
  const afterFixes = findings.flatMap(({ remedy }) => (remedy ? [leftOutOfLab(remedy.setup, customer).unknown] : []));
  // A fix moves lines and files, so a setting is known again by its name.
  const isIn = (list: readonly Unexplained[], { text }: Unexplained): boolean => list.some((one) => one.text === text);
  // A stray that is blamed is accounted for as a whole.
  const strays = customer.files.filter(
    ({ role, path }) => role === "stray" && findings.some(({ file }) => file === path),
  );
  const ignored = [...strays.map(({ path }) => path), ...findings.flatMap((finding) => ignoredFor(customer, finding))];
  return [
    ...unexplained.filter(
      (setting) => !ignored.includes(setting.source) && afterFixes.every((after) => isIn(after, setting)),
    ),
    ...(afterFixes[0] ?? []).filter((setting) => !isIn(unexplained, setting)),
  ];
}
