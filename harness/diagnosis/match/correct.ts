// Puts each slip of a match right where it stands, and leaves all other bytes alone.
import { posix } from "node:path";
import { formatKey, startsWithPath } from "../../formats/toml.js";
import { editLine, moveFile, replaceFile } from "../edit/files.js";
import type { Setup, SetupFile } from "../setup.js";
import { lineOfName } from "./compare-setting.js";
import { compareRegistries } from "./same-registry.js";
import type { Match, Slip } from "./spelling.js";
import { holdingOf, isBackup, keyBeside, writtenInFile } from "./written.js";

/** A table's name stands in each header below it, and all of those must change together. */
export function linesToCorrect({ file, path }: Match, { written, depth, line, part }: Slip): number[] {
  if (line === undefined) return [];
  if (depth === undefined || part === "key") return [line];
  const table = path.slice(0, depth + 1);
  const members = writtenInFile(file).filter((one) => startsWithPath(one.path, table));
  return [...new Set(members.flatMap((one) => lineOfName(one, written, depth) ?? []))];
}

function correctedText(text: string, { written, right, depth }: Slip, isToml: boolean): string {
  const word = written.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll('"', '\\\\?"');
  const inQuotes = new RegExp(`(["'])${word}\\1`);
  if (inQuotes.test(text)) return text.replace(inQuotes, (_, quote: string) => quote + right + quote);
  const isTomlKey = isToml && depth !== undefined;
  const bare = new RegExp(String.raw`${isTomlKey ? `"[^"]*"|` : ""}(?<![\w-])(${word})(?![\w-])`, "g");
  const found = [...text.matchAll(bare)].find(([, name]) => name);
  if (!found) return text;
  return (
    text.slice(0, found.index) + (isTomlKey ? formatKey([right]) : right) + text.slice(found.index + found[0].length)
  );
}

function withCorrectedLines(match: Match): SetupFile {
  const isToml = holdingOf(match.file) === "toml";
  let { file } = match;
  for (const slip of match.slips)
    for (const line of linesToCorrect(match, slip))
      file = editLine(file, line, (text) => correctedText(text, slip, isToml));
  return file;
}

/** A file is copied, and not moved, if something else may be using it where it is. */
function withFileInPlace(setup: Setup, file: SetupFile, match: Match): Setup | undefined {
  const { rightPath, spelling, slips } = match;
  if (setup.files.some(({ path }) => path === rightPath)) return undefined;
  const [from, to] = [posix.dirname(file.path), posix.dirname(rightPath)];
  const names = writtenInFile(file).map(({ value }) => `${from}/${value}`);
  // All that lies in a host's folder was meant for that host.
  const isHostsFolder = compareRegistries(posix.basename(from), match.need.host) !== undefined;
  const isInFolder = ({ path }: SetupFile): boolean => isHostsFolder && posix.dirname(path) === from && !isBackup(path);
  const companions = setup.files.filter(
    (one) => one !== file && (names.includes(one.path) || one === keyBeside(file, setup) || isInFolder(one)),
  );
  const roleOf = ({ role, holds }: SetupFile): SetupFile["role"] => (holds === "certificate" ? "certificate" : role);
  const moves = [
    { file, path: rightPath, role: spelling.role ?? roleOf(file) },
    ...companions.map((one) => ({ file: one, path: `${to}/${posix.basename(one.path)}`, role: roleOf(one) })),
  ];
  const mayBeInUse = ({ path }: SetupFile): boolean =>
    slips.some(({ line, isCorrectable }) => !line && !isCorrectable) ||
    setup.files.some(({ content }) => content.includes(path));
  return moves.reduce((so, { file: moved, path, role }) => {
    if (so.files.some((other) => other.path === path)) return so;
    const read = role === "stray" ? moved : { ...moved, holds: undefined, mayAffectPull: undefined };
    if (!mayBeInUse(moved)) return moveFile(so, read, path, role);
    return { ...so, files: [...so.files, { ...read, path, role, linkTarget: undefined, copiedFrom: moved.path }] };
  }, setup);
}

/** Whether a fix may do so is for the caller to judge. It is undefined if the file's right place is taken. */
export function corrected(match: Match, setup: Setup): Setup | undefined {
  const file = withCorrectedLines(match);
  const edited = replaceFile(setup, match.file, file);
  return match.rightPath === file.path ? edited : withFileInPlace(edited, file, match);
}
