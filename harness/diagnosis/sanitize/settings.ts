// The settings that stay out of the lab, and the lists that say which of them do not affect a pull.
import type { FileOnNode } from "../../formats/node-file.js";
import type { NodeFile, Setting } from "../customer.js";
import { toMoved } from "./destinations.js";

/** A setting that does not enter the lab. Unless it is known to be harmless, the lab's pull says nothing of the node's. */
export type LeftOut = Setting & { isHarmless: boolean };

const longestCompared = 4096;

/**
 * Each table has its harmless settings, with spaces between them. A `*` in a name stands for any text. `NAME=PATTERN` is
 * harmless only with values that match that regular expression. The first entry with a setting's name decides.
 */
export class HarmlessList {
  private readonly entries: { name: string; names: RegExp; values?: RegExp }[];

  constructor(tables: Record<string, string>) {
    this.entries = Object.entries(tables).flatMap(([table, entries]) =>
      (entries.match(/\S+/g) ?? []).map((entry) => {
        const [key = "", values] = entry.split(/=(.*)/s);
        const name = table ? `${table}.${key}` : key;
        const names = new RegExp(`^${name.replaceAll(".", "\\.").replaceAll("*", ".*")}$`);
        return { name, names, ...(values !== undefined && { values: new RegExp(`^(?:${values})$`, "s") }) };
      }),
    );
  }

  /** The settings whose values decide, which `collect` must keep readable. An empty value shows through the mask. */
  get judgedByValue(): string[] {
    return this.entries.filter(({ values }) => values && values.source !== "^(?:)$").map(({ name }) => name);
  }

  judge(settings: readonly Setting[]): LeftOut[] {
    return settings.map((setting) => {
      const name = setting.path.join(".");
      const entry = name.length > 256 ? undefined : this.entries.find(({ names }) => names.test(name));
      const fits = (value: string): boolean =>
        !entry?.values || (value.length <= longestCompared && entry.values.test(value));
      return { ...setting, isHarmless: entry !== undefined && setting.values.every(fits) };
    });
  }
}

/** The sanitized copy of a customer's file, wherever the lab has it. */
export function copyInLab({ path }: FileOnNode, inLab: readonly NodeFile[]): NodeFile | undefined {
  const moved = toMoved(path);
  return inLab.find((file) => file.path === path || file.path === moved);
}

/** What the files have and their sanitized copies lack. It compares the results, so no way of dropping a setting escapes it. */
export function missingInLab(
  files: readonly NodeFile[],
  inLab: readonly NodeFile[],
  settingsOf: (file: FileOnNode) => Setting[],
): Setting[] {
  const keyOf = ({ line, path }: Setting): string => JSON.stringify([line, path]);
  return files.flatMap((file) => {
    const copy = copyInLab(file, inLab);
    const kept = new Map((copy ? settingsOf(copy) : []).map((setting) => [keyOf(setting), setting.values]));
    return settingsOf(file).flatMap((setting) => {
      const keptValues = kept.get(keyOf(setting));
      if (keptValues?.length === setting.values.length) return [];
      const asWritten = new Set(keptValues?.map(toMoved));
      return { ...setting, values: setting.values.filter((value) => !asWritten.has(value)) };
    });
  });
}
