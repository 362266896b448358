// A spelling written out as a node's file, and each slip that can be made in it.
import { readFileSync } from "node:fs";
import { stringify } from "yaml";
import { formatKey } from "../../../formats/toml.js";
import { packagePath } from "../../../support/paths.js";
import type { Part, Spelling, Want } from "../spelling.js";

/** A spelling with one choice made of each alternative. Its placeholders are still in it. */
export interface SpellingDraft {
  /** It is undefined for a flag. */
  file?: string;
  path: string[];
  value?: string;
  beside?: { key: string; value: string; up: number };
}

export interface Slipped extends SpellingDraft {
  part: Part;
  how: string;
  /** The text of the line to blame. It is undefined where the whole file is. */
  at?: string;
  /** What the explanation must have in it. */
  says: string;
}

export const proxy = "http://proxy.corp.test:3128";
const hostPlaceholder = /<(registry|host)>/;
const misspelt = (word: string): string => word.replace(/([a-z])([a-z])(?!\2)([a-z])/, "$1$3$2");

export function draftOf({ path = [], value, beside }: Spelling, file?: string): SpellingDraft {
  return {
    file: file?.replace("*", "site"),
    path: path.map((name) => [name].flat()[0]!),
    value,
    beside: beside && { key: beside.keys[0]!, value: beside.value, up: beside.up ?? 0 },
  };
}

export const namesHost = (draft: SpellingDraft): boolean => hostPlaceholder.test(JSON.stringify(draft));

const otherExtensions = { crt: "pem", cert: "crt", yaml: "yml", json: "conf", toml: "conf", conf: "toml" };

function slipsOfPlace(draft: SpellingDraft, pattern: string): Slipped[] {
  const names = draft.file!.split("/");
  const [folder, name] = [
    names.findLastIndex((one, at) => at < names.length - 1 && !one.includes("<") && misspelt(one) !== one),
    names.at(-1)!,
  ];
  const at = (part: Part, index: number, to: string): Slipped => ({
    ...draft,
    part,
    how: to,
    says: part === "folder" ? "another folder" : to,
    file: names.with(index, to).join("/"),
  });
  const [, stem, extension] = /^(.*)\.(\w+)$/.exec(name) ?? [];
  return [
    at("folder", folder, misspelt(names[folder]!)),
    ...(pattern.includes("*") ? [] : [at("file", -1, misspelt(name))]),
    ...(extension ? [at("extension", -1, `${stem}.${otherExtensions[extension] ?? "txt"}`)] : []),
  ];
}

function slipsOfPath(draft: SpellingDraft): Slipped[] {
  const { path, value } = draft;
  const isWord = (name: string): boolean => /^[\w-]{4,}$/.test(name);
  const table = path.findLastIndex((name, at) => isWord(name) && (value === undefined || at < path.length - 1));
  const renamed = (part: Part, index: number): Slipped => {
    const to = misspelt(path.at(index)!);
    return { ...draft, part, how: to, path: path.with(index, to), at: to, says: to };
  };
  const lifted: Slipped = {
    ...draft,
    part: "table",
    how: "left out",
    says: "table",
    path: path.toSpliced(table, 1),
    at: path.at(-1),
  };
  return [
    ...(table < 0 ? [] : [renamed("table", table)]),
    ...(table >= 0 && table === path.length - 2 && value ? [lifted] : []),
    ...(value && isWord(path.at(-1)!) ? [renamed("key", -1)] : []),
    ...(value === "true" && !draft.file!.endsWith("yaml")
      ? [{ ...draft, part: "quoting", how: '"true"', value: '"true"', at: '"true"', says: "quotes" } as const]
      : []),
  ];
}

/** Each place that names the host gets each slip in turn. */
function slipsOfHost(draft: SpellingDraft, registry: string): Slipped[] {
  const { file, path, value, beside } = draft;
  const places: [string, string | undefined, (to: string) => Partial<SpellingDraft>][] = [
    ["folder", file, (to) => ({ file: to })],
    ...path.map((name, at): (typeof places)[number] => ["table", name, (to) => ({ path: path.with(at, to) })]),
    ["value", value, (to) => ({ value: to })],
    // Where the folder names the host, the other key is only a second witness.
    ["other key", file?.includes("<") ? undefined : beside?.value, (to) => ({ beside: { ...beside!, value: to } })],
  ];
  return places.flatMap(([where, text, change]) => {
    const [placeholder, scheme] = /(\w+:\/\/)?<(registry|host)>/.exec(text ?? "") ?? [];
    if (!placeholder) return [];
    const start = scheme?.replace("any://", "") ?? "";
    const slip = (part: Part, to: string): Slipped => ({
      ...draft,
      ...change(text!.replace(placeholder, to)),
      part,
      how: `${to} in the ${where}`,
      says: part === "quoting" ? "quotes" : part === "scheme" ? "://" : to.replace(start, ""),
      at: where === "folder" ? undefined : to,
    });
    return [
      slip("host", start + misspelt(registry)),
      ...(registry.includes(":") ? [slip("port", start + registry.replace(/:\d+/, ""))] : []),
      ...(scheme === "http://" || (!scheme && where !== "folder") ? [slip("scheme", `https://${registry}`)] : []),
      ...(scheme === "any://" ? [slip("scheme", `htps://${registry}`)] : []),
      ...(where === "folder" || !file ? [] : [slip("quoting", `‘${start}${registry}’`)]),
    ];
  });
}

export function slipsOf(draft: SpellingDraft, pattern: string | undefined, registry: string): Slipped[] {
  return [
    ...(pattern ? [...slipsOfPlace(draft, pattern), ...slipsOfPath(draft)] : []),
    ...slipsOfHost(draft, registry),
  ];
}

type Entry = [path: string[], value: string | undefined];

function asValue(key: string, value: string): unknown {
  if (value === "true") return true;
  // A plural, or an endpoint, takes a list.
  return /s$|^e\w+point$|^env$/.test(key) ? [value] : value.replace(/^"(.*)"$/, "$1");
}

function asToml(entries: Entry[]): string {
  let last = "";
  const lines = entries.flatMap(([path, value]) => {
    const names = path.filter((name) => name !== "[]");
    const [table, key] = value === undefined ? [names] : [names.slice(0, -1), names.at(-1)!];
    const header = path.at(-2) === "[]" ? `[[${formatKey(table)}]]` : `[${formatKey(table)}]`;
    const opens = table.length > 0 && header !== last;
    last = header;
    return [
      ...(opens ? [header] : []),
      ...(key ? [`${formatKey([key])} = ${JSON.stringify(asValue(key, value!))}`] : []),
    ];
  });
  return `${lines.join("\n")}\n`;
}

function asObject(entries: Entry[]): object {
  const top = {};
  for (const [path, value] of entries) {
    const tables = value === undefined ? path : path.slice(0, -1);
    const table = tables.reduce((outer, name) => (outer[name] ??= {}), top);
    if (value !== undefined) table[path.at(-1)!] = asValue(path.at(-1)!, value);
  }
  return top;
}

const sample = (name: string): string =>
  readFileSync(packagePath(`test/cases/client-cert-folder/node/etc/docker/cert.d/docker.acme.test/${name}`), "utf8");

/** The files that hold the draft, its own first. Their format is that of the spelling's own `pattern`. */
export function filesOf(draft: SpellingDraft, pattern: string, want: Want, registry: string): Record<string, string> {
  const anything = { proxy, bypass: registry, login: "ann" }[want as string] ?? "/etc/pki/site.pem";
  const filled = (text: string): string =>
    text
      .replace("any://", "")
      .replace(hostPlaceholder, registry)
      .replace("<mirror>", pattern.includes("/containers/") ? "mirror.corp.test" : "https://mirror.corp.test")
      .replace(/\*$/, anything);
  const [path, value] = [draft.path.map(filled), draft.value && filled(draft.value)];
  if (!draft.file) return { [pattern]: `[Service]\nExecStart=\nExecStart=/usr/bin/daemon ${path[0]}=${value}\n` };
  const file = filled(draft.file);
  if (path.length === 0 && want === "trust") return { [file]: sample("acme.test.crt") };
  if (path.length === 0)
    return { [file]: sample("client.cert"), [file.replace(/\.\w+$/, ".key")]: sample("client.key") };

  const entries: Entry[] = [[path, value]];
  const tableAbove = (up: number): string[] => {
    const ends = path.flatMap((name, at) => (name === "[]" ? [] : at));
    return path.slice(0, ends.at(-1 - up));
  };
  if (draft.beside) entries.unshift([[...tableAbove(draft.beside.up), draft.beside.key], filled(draft.beside.value)]);
  // A mirror's table needs that of a registry above it.
  if (path.filter((name) => name === "[]").length > 1 && !draft.beside?.up)
    entries.unshift([[...tableAbove(1), "location"], "quay.io"]);
  if (want === "login") entries.push([[...tableAbove(0), "password"], "secret"]);
  if (path[0] === "plugins") entries.unshift([["version"], "2"]);

  if (pattern.endsWith(".json")) return { [file]: JSON.stringify(asObject(entries), null, 2) };
  if (pattern.endsWith(".yaml")) return { [file]: stringify(asObject(entries)) };
  return { [file]: asToml(entries).replace('version = "2"', "version = 2") };
}
