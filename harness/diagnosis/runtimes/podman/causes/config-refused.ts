// The faults for which podman refuses registries.conf or containers.conf.
import { parseReference } from "../../../../formats/image-reference.js";
import { lineRepairs } from "../../../../formats/intent/toml.js";
import { lineNumberAt } from "../../../../formats/lines.js";
import { asUtf8 } from "../../../../formats/text.js";
import { pairAt, readToml, replaceSpan, scalarsOf, tomlEntries, tomlPairs } from "../../../../formats/toml.js";
import { firstFound } from "../../../../support/first-found.js";
import type { CauseCheck } from "../../../analysis/analysis.js";
import { blame } from "../../../analysis/blame.js";
import { commentOut, editLine, insertAfter, replaceFile } from "../../../edit/files.js";
import { setValue } from "../../../edit/toml.js";
import type { Diagnosis } from "../../../findings.js";
import type { Setup, SetupFile } from "../../../setup.js";
import { isInRange } from "../../versions.js";
import { containersFilesRead, registriesFilesRead } from "../files-read.js";
import {
  isSet,
  locationOf,
  oldEntries,
  oldLists,
  prefixOf,
  registryTables,
  searchKey,
  settingIn,
} from "../registries-conf.js";
import { registryLines, setIn } from "../remedies.js";
import { refusingVersion1 } from "../versions.js";

type FileCheck = (setup: Setup, file: SetupFile) => Diagnosis | undefined;

const badSyntax: FileCheck = (setup, file) => {
  const content = asUtf8(file.content);
  if (content !== file.content) {
    const mended = replaceFile(setup, file, { ...file, content });
    return blame("utf-16", { file }, "This file is saved as UTF-16, and TOML is UTF-8.", mended);
  }
  const line = readToml(file).errorLine;
  if (!line) return undefined;
  const repairs = [(text: string) => text.replace(/^(\s*\[\[[^\]]*)\]?\s*$/, "$1]]"), ...lineRepairs];
  const edited = repairs
    .map((repair) => editLine(file, line, repair))
    .find((one) => (readToml(one).errorLine ?? Infinity) > line);
  const explanation =
    "This line is not valid TOML, or gives a key or a table a second time. The whole file is refused.";
  return blame("config-syntax", { file, line }, explanation, edited && replaceFile(setup, file, edited));
};

const singleBrackets: FileCheck = (setup, file) => {
  const line = tomlEntries(file).find(
    ({ kind, path }) => kind === "header" && /^registry(\.mirror)?$/.test(path.join(".")),
  )?.line;
  if (!line) return undefined;
  const edited = editLine(file, line, (text) => text.replace(/\[[^\]]*\]/, "[$&]"));
  const explanation = "This table is an entry in a list, so its name needs double brackets.";
  return blame("config-table", { file, line }, explanation, replaceFile(setup, file, edited));
};

const mirrorOfNothing: FileCheck = (setup, file) => {
  const first = tomlEntries(file).find(({ kind, path }) => kind === "header" && path[0] === "registry");
  if (first?.path[1] !== "mirror") return undefined;
  const { registry } = parseReference(setup.image);
  return blame(
    "config-table",
    { file, line: first.line },
    "A mirror belongs to the [[registry]] above it, and this one has none.",
    replaceFile(setup, file, insertAfter(file, first.line - 1, registryLines(registry))),
    `Check that this is a mirror of ${registry}.`,
  );
};

const wrongType: FileCheck = (setup, file) => {
  for (const { path, value, line } of tomlPairs(file)) {
    if (value.kind !== "string") continue;
    const key = path.at(-1)!;
    const isList = [searchKey, "registries", "env"].includes(key);
    const isFlag = /^(insecure|blocked|mirror-by-digest-only)$/.test(key) && /^(true|false)$/i.test(value.text);
    if (!isList && !isFlag) continue;
    const edited = replaceSpan(file, value, isList ? JSON.stringify([value.text]) : value.text.toLowerCase());
    const explanation = `${key} takes ${isList ? "a list in brackets" : "true or false with no quotes"}.`;
    return blame("config-value", { file, line }, explanation, replaceFile(setup, file, edited));
  }
  return undefined;
};

/** The file with what its lists of version 1 say, in version 2. Undefined if a table has one of their registries. */
function inVersion2(file: SetupFile): SetupFile | undefined {
  const listed = (list: string): string[] => oldEntries(file).flatMap((one) => (one.list === list ? one.text : []));
  const [insecure, blocked] = [listed("insecure"), listed("block")];
  const tables = registryTables(file);
  const added: string[] = [];
  for (const registry of new Set([...insecure, ...blocked])) {
    const keys = Object.entries({ insecure, blocked }).flatMap(([key, list]) => (list.includes(registry) ? key : []));
    const table = tables.find((one) => prefixOf(one) === registry);
    if (!table) added.push(...registryLines(registry, ...keys.map((key) => `${key} = true`)));
    else if (!keys.every((key) => isSet(table, key))) return undefined;
  }

  const old = tomlEntries(file).filter(({ path }) => path[0] === "registries");
  // A key of version 2 that stands under an old table would join the table above.
  if (old.some(({ kind, path }) => kind === "pair" && path.at(-1) !== "registries")) return undefined;
  let edited = old.reduce((text, { line, end }) => commentOut(text, line, lineNumberAt(file.content, end - 1)), file);
  if (added.length > 0) edited = insertAfter(edited, Infinity, added);
  const present = pairAt(file, [searchKey]);
  const searched = present ? scalarsOf(present.value).map(({ text }) => text) : [];
  const search = [...new Set([...searched, ...listed("search")])];
  return search.length > searched.length ? setValue(edited, [searchKey], JSON.stringify(search)) : edited;
}

const mixedVersions: FileCheck = (setup, file) => {
  const lists = oldLists(file);
  const [old] = lists;
  const isDropIn = file.path.includes("/registries.conf.d/");
  const hasNew = tomlEntries(file).some(({ path }) => path[0] !== "registries");
  if (!old || !(isDropIn || hasNew)) return undefined;
  const edited = inVersion2(file);
  const rule = isDropIn ? "which a drop-in may not use" : "and the file has settings of version 2 too";
  const tables = [...new Set(lists.map(({ path }) => `[${path.slice(0, 2).join(".")}]`))];
  const explanation = `${tables.join(" and ")} ${tables.length > 1 ? "are" : "is"} of version 1 of the format, ${rule}.`;
  return blame(
    "registries-v1-and-v2",
    { file, line: old.line },
    explanation,
    edited && replaceFile(setup, file, edited),
  );
};

const version1: FileCheck = (setup, file) => {
  const [old] = oldLists(file);
  if (!old) return undefined;
  const edited = inVersion2(file);
  const explanation =
    "This list is of version 1 of the format. From podman 6 the whole file is refused for that, so every pull fails.";
  return blame("registries-v1", { file, line: old.line }, explanation, edited && replaceFile(setup, file, edited));
};

export function refusedByVersion(setup: Setup): Diagnosis | undefined {
  const read = isInRange(setup.runtimeVersion, refusingVersion1) ? registriesFilesRead(setup) : [];
  return read.map((file) => version1(setup, file)).find(Boolean);
}

const scheme: FileCheck = (setup, file) => {
  const named = tomlPairs(file)
    .flatMap(({ value }) => scalarsOf(value))
    .find(({ text }) => /^https?:\/\//.test(text));
  if (!named) return undefined;
  const edited = replaceSpan(file, named, JSON.stringify(named.text.replace(/^https?:\/\/|\/+$/g, "")));
  let mended = replaceFile(setup, file, edited);
  const table = registryTables(edited)
    .flatMap((one) => [one, ...one.mirrors])
    .find((one) => settingIn(one, "location")?.start === named.start);
  if (table && named.text.startsWith("http:")) mended = setIn(mended, table, "insecure", "true");
  const explanation = "A registry must be named here without a scheme. For plain HTTP, set insecure = true.";
  return blame("registries-scheme", { file, line: named.line }, explanation, mended);
};

const noLocation: FileCheck = (setup, file) => {
  const table = registryTables(file).find((one) => !locationOf(one) && !prefixOf(one).startsWith("*."));
  if (!table) return undefined;
  const mended = prefixOf(table) ? setIn(setup, table, "location", JSON.stringify(prefixOf(table))) : undefined;
  return blame("registries-no-location", table, "This [[registry]] needs a location.", mended);
};

export const configRefused: CauseCheck = ({ setup, evidence: { pull, restart } }) => {
  const { failure, message } = pull ?? restart;
  if (failure !== "config-invalid") return undefined;
  const read = [...containersFilesRead(setup), ...registriesFilesRead(setup)];
  const named = read.findLast(({ path }) =>
    [`"${path}"`, `${path}\\"`, `${path}: `].some((form) => message.includes(form)),
  );
  // An old podman does not say which file it refuses.
  const file = named ?? read.find((one) => readToml(one).errorLine);
  if (!file) return undefined;
  const ofRegistries =
    file.role === "registries-conf" ? [singleBrackets, mirrorOfNothing, mixedVersions, scheme, noLocation] : [];
  const ofVersion = message.includes("must be in v2 format") ? [version1] : [];
  return firstFound([badSyntax, wrongType, ...ofRegistries, ...ofVersion], (check) => check(setup, file));
};
