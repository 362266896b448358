// Edits of registries.conf, which mend podman's pulls and CRI-O's alike.
import { lineNumberAt } from "../../../formats/lines.js";
import { replaceSpan } from "../../../formats/toml.js";
import type { PullAnalysis, RuntimeDiagnosis } from "../../analysis/analysis.js";
import { logInWithClient } from "../../causes/registry-state.js";
import { addFile, insertAfter, replaceFile } from "../../edit/files.js";
import type { Setup } from "../../setup.js";
import { lastRegistriesDropIn, registriesFilesRead } from "./files-read.js";
import {
  isSet,
  locationOf,
  prefixOf,
  registryIn,
  settingIn,
  tableFor,
  type RegistryTable,
  type Table,
} from "./registries-conf.js";

function lastLineOf({ file, line, pairs }: Table): number {
  const last = pairs.at(-1);
  return last ? lineNumberAt(file.content, last.end - 1) : line;
}

/** `value` is TOML. */
export function setIn(setup: Setup, table: Table, key: string, value: string): Setup {
  const { file, line, pairs } = table;
  const [present, last] = [settingIn(table, key), pairs.at(-1)];
  if (present) return replaceFile(setup, file, replaceSpan(file, present, value));
  const isInline = last && pairs[0]!.line === line;
  const edited = isInline
    ? replaceSpan(file, { start: last.end, end: last.end }, `, ${key} = ${value}`)
    : insertAfter(file, lastLineOf(table), [`${key} = ${value}`]);
  return replaceFile(setup, file, edited);
}

export const registryLines = (location: string, ...settings: string[]): string[] => [
  "[[registry]]",
  `location = ${JSON.stringify(location)}`,
  ...settings,
];

export function addRegistriesDropIn(setup: Setup, name: string, lines: string[]): Setup {
  return addFile(setup, lastRegistriesDropIn(setup, name), "registries-conf", lines);
}

export function imagesTable({ setup, image }: PullAnalysis): RegistryTable | undefined {
  return tableFor(image, registriesFilesRead(setup));
}

/** A second table for the image would replace the first, so the one in effect is edited. */
export function markInsecure(analysis: PullAnalysis, registry: string): Setup | undefined {
  const { setup, image } = analysis;
  const table = imagesTable(analysis);
  const own = table && [table, ...table.mirrors].find((one) => registryIn(locationOf(one)) === registry);
  if (own) return setIn(setup, own, "insecure", "true");
  if (registry !== image.registry || table?.mirrors.length) return undefined;
  return addRegistriesDropIn(setup, "insecure", registryLines(registry, "insecure = true"));
}

const mirrorLines = (location: string, isInsecure: boolean): string[] => [
  "[[registry.mirror]]",
  `location = ${JSON.stringify(location)}`,
  ...(isInsecure ? ["insecure = true"] : []),
];

/** A pull still asks that location, and then falls back on the registry itself. Undefined if other settings are for the location. */
export function withLocationAsMirror(setup: Setup, table: RegistryTable): Setup | undefined {
  if (table.mirrors.length > 0 || isSet(table, "insecure")) return undefined;
  const withMirror = insertAfter(table.file, lastLineOf(table), mirrorLines(locationOf(table), false));
  const edited = replaceSpan(withMirror, settingIn(table, "location")!, JSON.stringify(prefixOf(table)));
  return replaceFile(setup, table.file, edited);
}

export function addMirror(analysis: PullAnalysis, url: string): Setup | undefined {
  const { setup, image } = analysis;
  const mirror = mirrorLines(url.replace(/^\w+:\/\/|(\/v2)?\/*$/g, ""), url.startsWith("http://"));
  const table = imagesTable(analysis);
  if (!table) return addRegistriesDropIn(setup, "mirror", [...registryLines(image.registry), ...mirror]);
  // Which of two mirrors is meant cannot be told.
  if (table.mirrors.length > 0) return undefined;
  return replaceFile(setup, table.file, insertAfter(table.file, lastLineOf(table), mirror));
}

export const remedies: RuntimeDiagnosis["remedies"] = {
  allowPlainHttp(analysis, registry) {
    const setup = markInsecure(analysis, registry);
    return setup && { setup };
  },
  useMirror(analysis, url) {
    const setup = addMirror(analysis, url);
    return setup && { setup };
  },
  giveLogin: logInWithClient,
};
