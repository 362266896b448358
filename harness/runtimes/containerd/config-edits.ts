import { configPath } from "./paths.js";
import { configOption, registrySettings } from "./config.js";
import type { Setup, SetupFile } from "../../repro/setup.js";
import { longestPlainLine } from "../../formats/intent/long-lines.js";
import { asUtf8 } from "../../formats/text.js";
import { splitLines } from "../../formats/lines.js";
import { addFile, editLine, insertAfter, replaceFile } from "../../repro/diagnose/edit/files.js";

export interface TomlLine {
  line: number;
  text: string;
  /** The table that it opens or stands in, without quotes or spaces. */
  table: string;
  key?: string;
  isHeader: boolean;
}

const bare = (table: string): string => table.replace(/["'\s]/g, "");

/** Lines with their tables. A TOML parser tells no line numbers, and reads no broken file. */
export function tomlLines(file: SetupFile): TomlLine[] {
  const content = asUtf8(file.content);
  let table = "";
  return splitLines(content).map(({ number, start, end }) => {
    const text = content.toString("utf8", start, Math.min(end, start + longestPlainLine));
    const header = /^\s*\[([^[\]]+)\]\s*(#.*)?$/.exec(text)?.[1];
    if (header) table = bare(header);
    return { line: number, text, table, key: /^\s*([\w-]+)\s*=/.exec(text)?.[1], isHeader: Boolean(header) };
  });
}

export function mainConfig({ files }: Setup): SetupFile | undefined {
  const { configFile } = registrySettings(files);
  return files.find(({ path }) => path === configFile);
}

/** The table of the CRI plugin's image settings, for the version that the file declares. */
export function imagesTable(file: SetupFile | undefined): { version: number; declared: boolean; table: string } {
  const lines = file ? tomlLines(file) : [];
  const digits = lines.find(({ key, table }) => key === "version" && !table)?.text.match(/\d+/)?.[0];
  const version = Number(digits ?? (lines.some(({ table }) => /^plugins\.(?!io\.)/.test(table)) ? 1 : 2));
  const plugin = version >= 3 ? '"io.containerd.cri.v1.images"' : version === 2 ? '"io.containerd.grpc.v1.cri"' : "cri";
  return { version, declared: digits !== undefined, table: `plugins.${plugin}` };
}

/** Sets a key of the CRI plugin's, in a table such as `.registry`. `value` is TOML. */
export function setImageSetting(setup: Setup, subtable: string, key: string, value: string): Setup {
  const file = mainConfig(setup);
  const { version, declared, table: parent } = imagesTable(file);
  const [table, setting] = [parent + subtable, `${key} = ${value}`];
  if (!file) {
    const path = configOption(setup.files)?.value ?? configPath;
    return addFile(setup, path, "containerd-config", ["version = 2", `[${table}]`, `  ${setting}`]);
  }
  const lines = tomlLines(file);
  const inTable = lines.filter((line) => line.table === bare(table));
  const [header, present] = [inTable[0], inTable.find((line) => line.key === key)];
  const indent = (text: string): string => /^[ \t]*/.exec(text)?.[0] ?? "";
  let edited: SetupFile;
  if (present) edited = editLine(file, present.line, (text) => (text.includes(value) ? text : indent(text) + setting));
  else if (header) edited = insertAfter(file, header.line, [`${indent(header.text)}  ${setting}`]);
  else edited = insertAfter(file, Infinity, [`[${table}]`, `  ${setting}`]);
  // A file that declares no version is of version 1, in which the long table names mean nothing.
  return replaceFile(setup, file, version === 2 && !declared ? insertAfter(edited, 0, ["version = 2"]) : edited);
}
