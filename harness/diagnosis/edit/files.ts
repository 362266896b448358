import type { FileRole } from "../customer.js";
import type { Setup, SetupFile } from "../setup.js";
import { splitLines, type Line } from "../../formats/lines.js";
import { spliced, encoded } from "../../formats/bytes.js";

export function replaceFile(setup: Setup, file: SetupFile, changed: SetupFile): Setup {
  const others = setup.files.filter(({ path }) => path === file.path || path !== changed.path);
  return { ...setup, files: others.map((other) => (other.path === file.path ? changed : other)) };
}

export function moveFile(setup: Setup, file: SetupFile, path: string, role = file.role): Setup {
  return replaceFile(setup, file, { ...file, path, role, movedFrom: file.movedFrom ?? file.path });
}

export function addFile(setup: Setup, path: string, role: FileRole, lines: readonly string[]): Setup {
  const content = Buffer.from(lines.map((line) => `${line}\n`).join(""));
  const file = { path, role, content, source: "the fix", insertedLines: lines.map((_, index) => index + 1) };
  return { ...setup, files: [...setup.files, file] };
}

function splice(file: SetupFile, start: number, end: number, text: string): SetupFile {
  return { ...file, content: spliced(file.content, [{ start, end, bytes: encoded(text) }]) };
}

/** Changes one line's text. Its ending and all other bytes stay. */
export function editLine(file: SetupFile, number: number, edit: (text: string) => string): SetupFile {
  const line = splitLines(file.content)[number - 1];
  return line ? splice(file, line.start, line.end, edit(file.content.toString("utf8", line.start, line.end))) : file;
}

/** The set-up with one line of one of its files changed. */
export function withLineEdited(setup: Setup, file: SetupFile, number: number, edit: (text: string) => string): Setup {
  return replaceFile(setup, file, editLine(file, number, edit));
}

export function commentOut(file: SetupFile, first: number, last = first): SetupFile {
  // Some versions of systemd continue a comment that ends in a backslash.
  for (let number = first; number <= last; number++)
    file = editLine(file, number, (text) => text.replace(/^\uFEFF?/, "# ").replace(/\s*\\$/, ""));
  return file;
}

/** Inserts after a line: 0 is the top of the file, and Infinity its end. */
export function insertAfter(file: SetupFile, number: number, lines: readonly string[]): SetupFile {
  let [ending, previous]: [string, Line | undefined] = ["\n", undefined];
  for (const line of splitLines(file.content)) {
    if (line.number === 1 && line.next > line.end) ending = file.content.toString("latin1", line.end, line.next);
    if (line.number > number) break;
    previous = line;
  }
  const after = previous?.number ?? 0;
  const at = previous?.next ?? (file.content.toString("utf8", 0, 3) === "\uFEFF" ? 3 : 0);
  const unfinished = previous && previous.next === previous.end ? ending : "";
  const insertedLines = [
    ...(file.insertedLines ?? []).map((line) => (line > after ? line + lines.length : line)),
    ...lines.map((_, index) => after + index + 1),
  ].sort((a, b) => a - b);
  return { ...splice(file, at, at, unfinished + lines.map((line) => line + ending).join("")), insertedLines };
}

/** A place as the customer has it. A line that a fix put in has no number there. */
export function originalPlace(file: SetupFile, line?: number): { file: string; line: number | null } {
  const { insertedLines = [], movedFrom, path } = file;
  const known = line !== undefined && !insertedLines.includes(line);
  return { file: movedFrom ?? path, line: known ? line - insertedLines.filter((other) => other < line).length : null };
}
