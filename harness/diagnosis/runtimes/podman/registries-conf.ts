// What registries.conf and its drop-ins say, as podman and CRI-O read them.
import { formatReference, type ImageReference } from "../../../formats/image-reference.js";
import {
  scalarsOf,
  tomlEntries,
  tomlPairs,
  type TomlPair,
  type TomlScalar,
  type TomlValue,
} from "../../../formats/toml.js";
import type { SetupFile } from "../../setup.js";

/** A `[[registry]]` or a `[[registry.mirror]]`. */
export interface Table {
  file: SetupFile;
  line: number;
  pairs: TomlPair[];
}

export interface RegistryTable extends Table {
  mirrors: Table[];
}

/** An item of one of the lists of the format's version 1. */
interface OldEntry extends TomlScalar {
  file: SetupFile;
  list: string;
}

export const searchKey = "unqualified-search-registries";

export function settingIn({ pairs }: Table, key: string): TomlScalar | undefined {
  const pair = pairs.find(({ path }) => path.at(-1) === key);
  return pair && scalarsOf(pair.value)[0];
}

export const isSet = (table: Table, key: string): boolean => settingIn(table, key)?.text === "true";

export const locationOf = (table: Table): string => settingIn(table, "location")?.text.replace(/\/+$/, "") ?? "";

/** The start of the names of the images that the table is for. */
export const prefixOf = (table: Table): string =>
  settingIn(table, "prefix")?.text.replace(/\/+$/, "") || locationOf(table);

function inlineTables(file: SetupFile, value: TomlValue): Table[] {
  const items = value.kind === "array" ? value.items : [];
  return items.flatMap((item) => (item.kind === "table" ? { file, line: item.line, pairs: item.members } : []));
}

export function registryTables(file: SetupFile): RegistryTable[] {
  const registries: RegistryTable[] = [];
  for (const entry of tomlEntries(file)) {
    const table = { file, line: entry.line, pairs: [] };
    const last = registries.at(-1);
    const path = entry.path.join(".");
    if (entry.kind === "header") {
      if (path === "registry.[]") registries.push({ ...table, mirrors: [] });
      if (path === "registry.mirror.[]") last?.mirrors.push(table);
    } else if (path === "registry.[].mirror") last?.mirrors.push(...inlineTables(file, entry.value));
    else if (/^registry\.\[\]\.[^.]+$/.test(path)) last?.pairs.push(entry);
    else if (path.startsWith("registry.mirror.[].")) last?.mirrors.at(-1)?.pairs.push(entry);
  }
  return registries;
}

/** The lists of the format's version 1, empty ones too. */
export const oldLists = (file: SetupFile): TomlPair[] => tomlPairs(file).filter(({ path }) => path[0] === "registries");

export function oldEntries(file: SetupFile): OldEntry[] {
  return tomlEntries(file).flatMap((entry) => {
    const [, list] = /^registries\.(search|insecure|block)\.registries$/.exec(entry.path.join(".")) ?? [];
    return entry.kind === "pair" && list ? scalarsOf(entry.value).map((item) => ({ ...item, file, list })) : [];
  });
}

/** Of two tables with one prefix, that of the later file replaces the other whole. */
function tablesInEffect(read: readonly SetupFile[]): RegistryTable[] {
  const tables = read.flatMap((file) => registryTables(file).reverse());
  return [...new Map(tables.map((table) => [prefixOf(table), table])).values()];
}

/** A bare host covers each of its ports too, since the colon is taken for that of a tag. */
export function prefixCovers(prefix: string, name: string): boolean {
  if (prefix.startsWith("*.")) return name.split(/[:/]/)[0]!.endsWith(prefix.slice(1));
  return name.startsWith(prefix) && /^($|[/:@])/.test(name.slice(prefix.length));
}

/** The one table that counts for an image: that with the longest prefix. */
export function tableFor(image: ImageReference, read: readonly SetupFile[]): RegistryTable | undefined {
  return tablesInEffect(read)
    .filter((table) => prefixCovers(prefixOf(table), formatReference(image)))
    .sort((one, other) => prefixOf(other).length - prefixOf(one).length)[0];
}

export const registryIn = (location: string): string => location.replace(/^https?:\/\//, "").split("/")[0]!;

/** The table's mirrors, and the table itself if it sends its prefix to another registry. */
export function detoursOf(table: RegistryTable): Table[] {
  return [...table.mirrors, table].filter(
    (one) => ![registryIn(prefixOf(table)), ""].includes(registryIn(locationOf(one))),
  );
}

export function mirrorUrls(files: readonly SetupFile[]): string[] {
  const tables = files.filter(({ role }) => role === "registries-conf").flatMap(registryTables);
  return tables.flatMap(detoursOf).map(locationOf);
}
