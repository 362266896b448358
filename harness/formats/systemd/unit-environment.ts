import type { NodeFile } from "../../repro/customer.js";
import { decoded, isCleanUtf8, isVariableName } from "../bytes.js";
import { loadEnvironmentFile } from "../environment-file.js";
import { filesMatching } from "../wildcard.js";
import { managerDirectives, serviceDirectives, sinceReset, type PlacedDirective } from "./load-order.js";
import { expandSpecifiers } from "./specifiers.js";
import { soundWords } from "./words.js";

export interface Placed {
  value: string;
  file: string;
  line: number;
}
type Setting = Placed & { name: string };

export interface UnitEnvironment {
  variables: Map<string, Placed>;
  /** Assignments that lost to a later or a stronger one. */
  overridden: Setting[];
  /** Variables that were set and are gone, with the place of the UnsetEnvironment= or empty Environment= that did it. */
  unset: { name: string; file: string; line: number }[];
  /** Each EnvironmentFile= with no `-` that cannot be loaded. With one, the unit does not start. */
  unreadable: Placed[];
}

export const newestSystemd = 262;

function expandedWords(value: string, systemd: number): string[] {
  return soundWords(value).flatMap((word) => expandSpecifiers(word, systemd) ?? []);
}

function settingsOf({ key, value, file, line }: PlacedDirective, systemd: number): Setting[] {
  const literal = key === "DefaultEnvironment" && systemd < 248;
  return (literal ? soundWords(value) : expandedWords(value, systemd)).flatMap((word) => {
    const name = word.slice(0, Math.max(0, word.indexOf("=")));
    if (!isVariableName(name) || !isCleanUtf8(word)) return [];
    return { name, value: decoded(word.slice(name.length + 1)), file, line };
  });
}

/** What an EnvironmentFile= names. Undefined if systemd ignores the line. */
export function environmentFilePattern(
  value: string,
  systemd = newestSystemd,
): { pattern: string; optional: boolean } | undefined {
  const [, dash, pattern] = /^(-?)(\/.*)$/s.exec(decoded(expandSpecifiers(value, systemd) ?? "")) ?? [];
  return pattern && !pattern.split("/").includes("..") ? { pattern, optional: dash === "-" } : undefined;
}

/** What systemd gives containerd from these files, without the variables that it adds itself. */
export function unitEnvironment(files: readonly NodeFile[], systemd = newestSystemd): UnitEnvironment {
  const result: UnitEnvironment = { variables: new Map(), overridden: [], unset: [], unreadable: [] };
  const { variables, overridden, unset, unreadable } = result;
  const assign = ({ name, ...placed }: Setting): void => {
    const earlier = variables.get(name);
    if (earlier) overridden.push({ name, ...earlier });
    variables.set(name, placed);
  };
  const service = serviceDirectives(files);
  const cleared: UnitEnvironment["unset"] = [];

  for (const [directives, wanted] of [
    [managerDirectives(files), "DefaultEnvironment"],
    [service, "Environment"],
  ] as const) {
    let settings: Setting[] = [];
    for (const directive of directives.filter(({ key }) => key === wanted)) {
      for (const setting of settingsOf(directive, systemd)) settings.push(setting);
      if (directive.value !== "") continue;
      for (const { name } of settings) cleared.push({ name, file: directive.file, line: directive.line });
      settings = [];
    }
    settings.forEach(assign);
  }

  for (const { value: written, file, line } of sinceReset(service, "EnvironmentFile")) {
    const named = environmentFilePattern(written, systemd);
    if (!named) continue;
    const loaded = filesMatching(named.pattern, files).map(({ path, content }) =>
      loadEnvironmentFile(content, systemd)?.map((assignment) => ({ ...assignment, path })),
    );
    if (!named.optional && (loaded.length === 0 || loaded.includes(undefined)))
      unreadable.push({ value: named.pattern, file, line });
    for (const { name, value, path, line } of loaded.flatMap((assignments) => assignments ?? []))
      if (isVariableName(name)) assign({ name, value: decoded(value), file: path, line });
  }

  for (const { value, file, line } of sinceReset(service, "UnsetEnvironment")) {
    for (const word of expandedWords(value, systemd).map(decoded)) {
      const name = word.split("=", 1)[0]!;
      const set = variables.get(name);
      if (!set || (word !== name && word !== `${name}=${set.value}`)) continue;
      variables.delete(name);
      unset.push({ name, file, line });
    }
  }
  for (const entry of cleared) if (!variables.has(entry.name)) unset.push(entry);
  return result;
}
