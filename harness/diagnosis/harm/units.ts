// What a fix does to a unit as systemd reads its whole files, beyond what it says.
import { isDeepStrictEqual } from "node:util";
import { isPublicRegistry } from "../read/log/clues.js";
import { hostOf, parseReference } from "../../formats/image-reference.js";
import { writtenIn } from "../../formats/intent/statements.js";
import { exempts } from "../../formats/no-proxy.js";
import { meansProxy } from "../../formats/proxy-url.js";
import { intendedVariable } from "../../formats/proxy-variables.js";
import { managerDirectives, unitFiles, type PlacedDirective } from "../../formats/systemd/load-order.js";
import { readDirectives, readUnitLines } from "../../formats/systemd/unit-file.js";
import { clusterDestinations, covers } from "../cluster/destinations.js";
import { proxyingOf, variablesOf } from "../cluster/processes.js";
import { statementsOf } from "../analysis/unit-files.js";
import type { Setup } from "../setup.js";
import { doubtOn, type Scope } from "./scope.js";

/** Matches a key in systemd's own spelling. Environment= and its kin are left out, since the variables are compared. */
const directiveKey = /^(?!(Default|Unset)?Env)[A-Z]+[a-z][A-Za-z]*$/;
/** An entry of NO_PROXY in any other form matches no host. */
const workingEntry = /^(\*|(\*?\.)?[\w.-]+(:\d+)?|[\da-f.:]+(\/\d+)?)$/i;

function directivesOf(unit: string, { files }: Setup): PlacedDirective[] {
  const own = unitFiles(unit, files).flatMap(({ path, content }) =>
    readDirectives(content)
      .filter(({ section }) => /^(Unit|Service|Install)$/.test(section ?? ""))
      .map((directive) => ({ ...directive, file: path })),
  );
  return [...managerDirectives(files), ...own].filter(({ key }) => directiveKey.test(key));
}

/** `gained` is above 0 for a name that the fix puts into effect, and below 0 for one that it drops. */
function doubtsOn(names: string[], gained: (name: string) => number, where: string): string[] {
  const having = (sign: number): string[] => names.filter((name) => Math.sign(gained(name)) === sign);
  return [
    ...doubtOn("puts into effect", having(1), `in ${where}`),
    ...doubtOn("drops", having(-1), `from ${where}`),
    ...doubtOn("changes", having(0), `in ${where}`),
  ];
}

function directiveDoubts(unit: string, before: Setup, after: Setup, scope: Scope): string[] {
  const [old, fresh] = [directivesOf(unit, before), directivesOf(unit, after)];
  const named = (all: PlacedDirective[], wanted: string): PlacedDirective[] => all.filter(({ key }) => key === wanted);
  const valuesOf = (all: PlacedDirective[], key: string): unknown[] =>
    named(all, key).map(({ section, value }) => [section, value]);
  const differing = [...new Set([...old, ...fresh].map(({ key }) => key))]
    .filter((key) => !isDeepStrictEqual(valuesOf(old, key), valuesOf(fresh, key)))
    .filter((key) => !scope.touches([key]) && !named(old, key).some(({ file, line }) => scope.blames(file, line)));
  return doubtsOn(differing, (key) => named(fresh, key).length - named(old, key).length, unit);
}

function variableDoubts(unit: string, before: Setup, after: Setup, scope: Scope): string[] {
  const [old, fresh] = [variablesOf(unit, before), variablesOf(unit, after)];
  const onBlamedLines = writtenIn(statementsOf(before).filter(({ file, line }) => scope.blames(file.path, line)));

  function isInScope(name: string): boolean {
    const value = fresh.get(name)?.value;
    const variable = intendedVariable(name.replace(/^CONTAINERD_/, ""));
    if (variable === "HTTPS_PROXY" || variable === "NO_PROXY") return true;
    if (onBlamedLines.some((meant) => meant.name === name && meant.value === value)) return true;
    const isMended = value !== undefined && (!old.has(name) || meansProxy(value, after.network.proxy));
    return (variable !== undefined && isMended) || scope.touches([name]);
  }

  const differing = [...new Set([...old.keys(), ...fresh.keys()])].filter(
    (name) => old.get(name)?.value !== fresh.get(name)?.value && !isInScope(name),
  );
  return doubtsOn(differing, (name) => Number(fresh.has(name)) - Number(old.has(name)), `the variables of ${unit}`);
}

/** An entry may go if it matched nothing, or only stood in the pull's way. */
function exceptionDoubts(unit: string, before: Setup, after: Setup): string[] {
  const [old, fresh] = [proxyingOf(unit, before), proxyingOf(unit, after)];
  if (!fresh.proxy || old.noProxy?.value === fresh.noProxy?.value) return [];
  const { internal, tokenHost, cdnHost } = after.network;
  const furtherHosts = [tokenHost, cdnHost].flatMap((host) => (host ? { host: hostOf(host), port: 443 } : []));
  const isOnlyInTheWay = (entry: string): boolean =>
    entry === "*" ||
    [parseReference(before.image), ...furtherHosts].some(
      (one) => exempts([entry], one) && (isPublicRegistry(one.host) || entry.split(":")[0] === one.host),
    );
  const kept = new Set(fresh.exceptions);
  const dropped = old.exceptions.filter((one) => !kept.has(one) && workingEntry.test(one) && !isOnlyInTheWay(one));
  const needed = [...internal.map(hostOf), ...clusterDestinations(after).flatMap(({ entries }) => entries)];
  const wereExempt = [...dropped, ...needed.filter((entry) => covers(old.exceptions, entry))];
  if (wereExempt.every((entry) => covers(fresh.exceptions, entry))) return [];
  return [
    `The fix takes an entry out of the NO_PROXY of ${unit} that other hosts may need: they would go to the proxy.`,
  ];
}

/** systemd reads a file no further than a line that it cannot parse. */
function parseDoubts(unit: string, before: Setup, after: Setup): string[] {
  const faults = (content?: Buffer): number =>
    content ? readUnitLines(content).filter(({ fatal }) => fatal).length : 0;
  return unitFiles(unit, after.files).flatMap(({ path, movedFrom, content }) => {
    const old = before.files.find((file) => file.path === movedFrom || file.path === path)?.content;
    return old !== content && faults(content) > faults(old) ? `After the fix, systemd cannot parse ${path}.` : [];
  });
}

export function unitDoubts(unit: string, before: Setup, after: Setup, scope: Scope): string[] {
  return [
    ...parseDoubts(unit, before, after),
    ...directiveDoubts(unit, before, after, scope),
    ...variableDoubts(unit, before, after, scope),
    ...exceptionDoubts(unit, before, after),
  ];
}
