// Every supplied file as a list of what is written in it, whatever its format and wherever it lies.
import { posix } from "node:path";
import { intendedToml } from "../../formats/intent/toml.js";
import { tomlEntries } from "../../formats/toml.js";
import { readYaml } from "../../formats/yaml.js";
import { holdingsByRole, type Holding } from "../customer.js";
import { jsonSettings, tomlSettings, yamlSettings, type FileSetting } from "../file-settings.js";
import type { Setup, SetupFile } from "../setup.js";
import type { Written } from "./spelling.js";
import { textLines } from "../../formats/text.js";
import { unlessRefused } from "../../support/errors.js";

export const holdingOf = ({ holds, role }: SetupFile): Holding | undefined => holds ?? holdingsByRole[role];

const backupWord = "bak|bk|bkp|backups?|old|orig|save|saved|disabled|off|unused";
const backupName = new RegExp(
  String.raw`[._-](${backupWord}|example|sample|dist|swp|dpkg-\w+|rpm\w+|ucf-\w+)[\d._-]*$|[._-](${backupWord})[\d_-]*\.\w+$|\.[a-z]+[._-]\d[\d_T:-]*$|~$`,
  "i",
);
const backupFolder = new RegExp(String.raw`(^|[/._-])(${backupWord}|examples?|docs?)[\d._-]*/`, "i");

/** Whether its owner has put it aside on purpose. */
export function isBackup(path: string): boolean {
  return backupName.test(posix.basename(path)) || backupFolder.test(path);
}

function valuesOf(file: SetupFile, settings: FileSetting[]): Written[] {
  return settings.flatMap(({ path, line, values, valueLines, above }) => {
    const keyLines = [...above.toReversed(), line];
    return values.map((value, at) => ({ file, path, value, keyLines, line: valueLines[at] }));
  });
}

/** A header counts by itself, because an empty table can name a host. */
function inToml(file: SetupFile): Written[] {
  const meant = intendedToml(file);
  const tables = tomlEntries(meant)
    .filter((entry) => entry.kind === "header" || entry.value.kind === "table")
    .map(({ path, line }) => ({ file, path: path.filter((name) => name !== "[]"), line, keyLines: [line] }));
  return [...tables, ...valuesOf(file, tomlSettings(meant))].sort((one, other) => one.line! - other.line!);
}

function inYaml(file: SetupFile): Written[] {
  const lines = textLines(file.content);
  // YAML takes a word processor's quotes for a part of the name, so the file is mended only if it does not parse.
  const asWritten = readYaml(file.path, lines, { mend: false });
  const { documents } = asWritten.errors.length > 0 ? readYaml(file.path, lines) : asWritten;
  return documents.flatMap((document) => valuesOf(file, yamlSettings(file.path, document, true)));
}

const readers: Partial<Record<Holding, (file: SetupFile) => Written[]>> = {
  toml: inToml,
  json: (file) => valuesOf(file, jsonSettings(file, true)),
  yaml: inYaml,
  certificate: (file) => [{ file, path: [] }],
};

const alreadyRead = new WeakMap<SetupFile, Written[]>();

export function writtenInFile(file: SetupFile): Written[] {
  const holding = holdingOf(file);
  // A file that is too large or too deep for any config holds no setting that was meant for one.
  if (!alreadyRead.has(file)) alreadyRead.set(file, unlessRefused(() => holding && readers[holding]?.(file)) ?? []);
  return alreadyRead.get(file)!;
}

export function allWritten({ files }: Setup): Written[] {
  return files.filter(({ path }) => !isBackup(path)).flatMap(writtenInFile);
}

/** The values of its own table, or of the one that is `up` levels above that. The tables of a list share a path. */
export function writtenBeside({ file, path, keyLines = [], line = 0 }: Written, up = 0): Written[] {
  const table = path.slice(0, -1 - up).join("\n");
  const members = writtenInFile(file).filter(
    (one) => one.value !== undefined && one.path.slice(0, -1).join("\n") === table,
  );
  const tableLine = (up === 0 ? keyLines : members.findLast((one) => one.line! <= line)?.keyLines)?.at(-2);
  return members.filter((one) => one.keyLines?.at(-2) === tableLine);
}

/** The private key that lies beside a certificate, which makes that a client's or a server's and no CA. */
export function keyBeside({ path }: SetupFile, { files }: Setup): SetupFile | undefined {
  const stem = path.replace(/\.\w+$/, "");
  return files.find((other) => [`${stem}.key`, `${stem}-key.pem`].includes(other.path));
}
