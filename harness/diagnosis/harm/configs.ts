// What a fix does to a runtime's own configs, beyond what it says.
import { decodeText, plainText } from "../../formats/text.js";
import { formatKey } from "../../formats/toml.js";
import { statesDefault } from "./defaults.js";
import type { SetupFile } from "../setup.js";
import { doubtOn, type Scope } from "./scope.js";
import { formatOf, type SettingValue } from "./config-formats.js";

/** The keys that a fix for a pull has any business to add, in any runtime's config. */
const pullKey =
  /prox(y|ies)|registr(y|ies)|mirror|sandbox|pause.image|insecure|skip.verify|config_path|short-name|disabled_plugins|auth_?file|^(version|server|host|capabilities|ca|configs|auths|aliases|env|override_path|dial_timeout|transports)$/i;

const bearsOnPull = ({ path }: SettingValue): boolean => path.some((name) => pullKey.test(name));
const nameOf = ({ path }: SettingValue): string => formatKey(path);
const identityOf = ({ path, value }: SettingValue): string => JSON.stringify([path, value]);

function without(settings: readonly SettingValue[], others: readonly SettingValue[]): SettingValue[] {
  const known = new Set(others.map(identityOf));
  return settings.filter((setting) => !known.has(identityOf(setting)));
}

/** Without a version line, containerd passes over the tables that have a later version's names. */
function revivedByVersion(before: SettingValue[], after: SettingValue[], { role }: SetupFile): SettingValue[] {
  const declares = (settings: SettingValue[]): boolean => settings.some((one) => nameOf(one) === "version");
  if (role !== "containerd-config" || declares(before) || !declares(after)) return [];
  return before.filter((one) => one.path[1]?.startsWith("io.") && !bearsOnPull(one));
}

function settingDoubts(
  before: SettingValue[],
  after: SettingValue[],
  file: SetupFile,
  scope: Scope,
  otherEdits: string,
): string[] {
  const { path } = file;
  const [gone, fresh] = [without(before, after), without(after, before)];
  const isBlamed = (line: number | null): boolean => scope.blames(path, line);
  const blamedTables = before.filter(({ lines }) => lines.some(isBlamed)).map((one) => one.path[1]);
  const successorOf = (old: SettingValue): SettingValue | undefined =>
    fresh.find((one) => one.value === old.value && one.path.at(-1) === old.path.at(-1));
  const standsAlone = (old: SettingValue): boolean =>
    before.every((other) => other.lines[0] !== old.lines[0] || nameOf(other) === nameOf(old));

  function isInScope(old: SettingValue): boolean {
    if (isBlamed(old.lines[0] ?? null) && (standsAlone(old) || scope.touches(old.path))) return true;
    // Of a key that was set twice, only one value can stay.
    const twin = before.find((other) => other.keyLine !== old.keyLine && nameOf(other) === nameOf(old));
    if (twin && !gone.includes(twin) && twin.lines.some(isBlamed)) return true;
    const successor = successorOf(old);
    const isAccountedFor = old.lines.some(isBlamed) || otherEdits.includes(old.value);
    if (!successor) return scope.touches(old.path) || (bearsOnPull(old) && isAccountedFor);
    // Its table may get another name, but a key that has lost its header lands in whatever table comes before.
    const keptHeader = successor.header === old.header || successor.header === null;
    return keptHeader && (bearsOnPull(old) || (old.header !== undefined && blamedTables.includes(old.path[1])));
  }

  const harmed = gone.filter((old) => !isInScope(old));
  const isReplaced = (old: SettingValue): boolean => fresh.some((one) => nameOf(one) === nameOf(old));
  const lost = harmed.filter((old) => !isReplaced(old) && (successorOf(old) || !statesDefault(old, before)));
  const accounted = new Set([...gone, ...gone.flatMap((old) => successorOf(old) ?? [])].map(nameOf));
  const isMeant = (one: SettingValue): boolean => bearsOnPull(one) || scope.touches(one.path);
  const added = fresh.filter((one) => !accounted.has(nameOf(one)) && !isMeant(one));
  return [
    ...doubtOn("drops", lost.filter((old) => !successorOf(old)).map(nameOf), `from ${path}`),
    ...doubtOn("moves", lost.filter(successorOf).map(nameOf), `into another table of ${path}`),
    ...doubtOn("changes", harmed.filter(isReplaced).map(nameOf), `in ${path}`),
    ...doubtOn("puts into effect", [...added, ...revivedByVersion(before, after, file)].map(nameOf), `in ${path}`),
  ];
}

/** Where a file's keys cannot be told, every word outside comments and the blamed lines must stay. */
function wordDoubts(before: SetupFile, after: SetupFile, scope: Scope): string[] {
  const wordsByLine = ({ content }: SetupFile): string[][] =>
    plainText(decodeText(content))
      .split("\n")
      .map((line) => line.replace(/(^|\s)(#|\/\/|\/\*).*/, "").match(/[\w.-]+/g) ?? []);
  const kept = new Set(wordsByLine(after).flat());
  const lines = wordsByLine(before).flatMap((words, at) =>
    scope.blames(before.path, at + 1) || words.every((word) => kept.has(word)) ? [] : `${before.path}:${at + 1}`,
  );
  return doubtOn("changes", lines, "in a file whose settings pullrig cannot compare");
}

/** `before` is undefined for a new file. `otherEdits` is the text of the other edited files, to which a value may move. */
export function configDoubts(
  before: SetupFile | undefined,
  after: SetupFile,
  scope: Scope,
  otherEdits: string,
): string[] {
  const format = formatOf(after);
  if (!format) return [];
  if (!format.parses(after)) return [`After the fix, ${after.path} is not valid ${format.name}.`];
  const [old, fresh] = [before ? format.settings(before) : [], format.settings(after)];
  if (old && fresh) return settingDoubts(old, fresh, before ?? after, scope, otherEdits);
  return before ? wordDoubts(before, after, scope) : [];
}
