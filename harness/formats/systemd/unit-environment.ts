// The variables that systemd gives a unit's process.
import { decoded, isCleanUtf8, isVariableName } from "../bytes.js";
import { loadEnvironmentFile } from "../environment-file.js";
import type { FileOnNode, Placed, Position } from "../node-file.js";
import { filesMatching } from "../wildcard.js";
import { managerDirectives, serviceDirectives, sinceReset, type PlacedDirective } from "./load-order.js";
import { expandSpecifiers } from "./specifiers.js";
import type { Directive } from "./unit-file.js";
import { soundWords } from "./words.js";

export const newestSystemd = 262;

export interface PlacedVariable extends Placed {
  name: string;
}

export interface UnitEnvironment {
  variables: Map<string, Placed>;
  /** Assignments that an UnsetEnvironment= or an empty Environment= took away. */
  removed: (PlacedVariable & { by: Position & { key: string } })[];
  /** The paths of the environment files that were loaded. */
  loaded: string[];
  /** Each EnvironmentFile= with no `-` that cannot be loaded. With one, the unit does not start. */
  unreadable: Placed[];
}

function expandedWords(value: string, unit: string, systemd: number): string[] {
  return soundWords(value).flatMap((word) => expandSpecifiers(word, unit, systemd) ?? []);
}

/** What one Environment= or DefaultEnvironment= assigns. Any other directive assigns nothing. */
export function assignedBy(
  { key, value }: Pick<Directive, "key" | "value">,
  unit: string,
  systemd = newestSystemd,
): { name: string; value: string }[] {
  if (key !== "Environment" && key !== "DefaultEnvironment") return [];
  const literal = key === "DefaultEnvironment" && systemd < 248;
  return (literal ? soundWords(value) : expandedWords(value, unit, systemd)).flatMap((word) => {
    const name = word.slice(0, Math.max(0, word.indexOf("=")));
    return isVariableName(name) && isCleanUtf8(word) ? { name, value: decoded(word.slice(name.length + 1)) } : [];
  });
}

/** What an EnvironmentFile= names. Undefined if systemd ignores the line. */
export function environmentFilePattern(
  value: string,
  unit: string,
  systemd = newestSystemd,
): { pattern: string; optional: boolean } | undefined {
  const [, dash, pattern] = /^(-?)(\/.*)$/s.exec(decoded(expandSpecifiers(value, unit, systemd) ?? "")) ?? [];
  return pattern && !pattern.split("/").includes("..") ? { pattern, optional: dash === "-" } : undefined;
}

/** Gives the variables that a unit's files set, without those that systemd adds by itself. */
export function unitEnvironment(unit: string, files: readonly FileOnNode[], systemd = newestSystemd): UnitEnvironment {
  const result: UnitEnvironment = { variables: new Map(), removed: [], loaded: [], unreadable: [] };
  const { variables, removed, loaded, unreadable } = result;
  const service = serviceDirectives(unit, files);

  function assignAll(directives: PlacedDirective[], wanted: string): void {
    const assigned: PlacedVariable[] = [];
    for (const { key, value, file, line } of directives.filter(({ key }) => key === wanted)) {
      if (value === "")
        for (const variable of assigned.splice(0)) removed.push({ ...variable, by: { key, file, line } });
      for (const variable of assignedBy({ key, value }, unit, systemd)) assigned.push({ ...variable, file, line });
    }
    for (const { name, ...placed } of assigned) variables.set(name, placed);
  }

  function load({ value: written, file, line }: PlacedDirective): void {
    const named = environmentFilePattern(written, unit, systemd);
    if (!named) return;
    const matches = filesMatching(named.pattern, files);
    let failed = matches.length === 0;
    for (const { path, content } of matches) {
      const assignments = loadEnvironmentFile(content, systemd);
      if (assignments) loaded.push(path);
      else failed = true;
      for (const { name, value, line } of assignments ?? [])
        if (isVariableName(name)) variables.set(name, { value: decoded(value), file: path, line });
    }
    if (failed && !named.optional) unreadable.push({ value: named.pattern, file, line });
  }

  function unset({ key, value, file, line }: PlacedDirective): void {
    for (const word of expandedWords(value, unit, systemd).map(decoded)) {
      const name = word.split("=", 1)[0]!;
      const variable = variables.get(name);
      if (!variable || (word !== name && word !== `${name}=${variable.value}`)) continue;
      variables.delete(name);
      removed.push({ name, ...variable, by: { key, file, line } });
    }
  }

  assignAll(managerDirectives(files), "DefaultEnvironment");
  assignAll(service, "Environment");
  sinceReset(service, "EnvironmentFile").forEach(load);
  sinceReset(service, "UnsetEnvironment").forEach(unset);
  return result;
}
