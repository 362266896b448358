// A diff as a person follows it by hand: where each change goes, and only the lines that change.
import { indent } from "../../evidence/describe-step.js";
import { replacementIn } from "../fix/replacement.js";

/** In a longer line, a reader cannot find the change by comparing the old one with the new. */
const longestShown = 200;

interface LineRun {
  /** In the file as it is now. */
  line: number;
  lines: string[];
}

function runsIn(hunks: string): LineRun[] {
  const runs: LineRun[] = [];
  let line = 0;
  let isInRun = false;
  for (const text of hunks.split(/\r?\n/).filter((one) => !one.startsWith("\\"))) {
    const isChange = /^[-+]/.test(text);
    if (isChange && !isInRun) runs.push({ line, lines: [] });
    if (isChange) runs.at(-1)!.lines.push(text);
    isInRun = isChange;
    const [, start, count] = /^@@ -(\d+)(?:,(\d+))?/.exec(text) ?? [];
    // A hunk with no old line is numbered by the line before it.
    if (start) line = Number(start) + (count === "0" ? 1 : 0);
    else if (!text.startsWith("+")) line += 1;
  }
  return runs;
}

function tellWhole(path: string, { line, lines }: LineRun): string {
  const inserted = line === 1 ? "at the top" : `after line ${line - 1}`;
  return `In ${path}, ${lines[0]!.startsWith("-") ? `at line ${line}` : inserted}:\n${indent(lines.join("\n"))}`;
}

/** Where lines are replaced one for one, a long one is told by the part that changes. */
function tellRun(path: string, run: LineRun): string[] {
  const [removed = [], added = []] = ["-", "+"].map((sign) => run.lines.filter((text) => text.startsWith(sign)));
  if (removed.length !== added.length || removed.every(({ length }) => length <= longestShown))
    return [tellWhole(path, run)];
  return removed.map((old, at) => {
    const [line, fresh] = [run.line + at, added[at]!];
    const part = old.length > longestShown && replacementIn(old.slice(1), fresh.slice(1), old.length / 2);
    return part ? `In ${path}, in line ${line}, ${part}` : tellWhole(path, { line, lines: [old, fresh] });
  });
}

/** git writes each byte of an unusual name in octal. */
function pathAfter(pattern: RegExp, header: string): string | undefined {
  const name = pattern.exec(header)?.[1];
  const bytes = name?.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
  return bytes && `/${Buffer.from(bytes, "latin1").toString()}`;
}

/** A rename or a deletion is an item of a list, as it is among a fix's instructions when no diff can hold it. */
export function changedLines(diff: string): string {
  const told = diff
    .split(/^diff --git .*\n/m)
    .filter(Boolean)
    .flatMap((section) => {
      const [header = ""] = section.split(/^@@/m, 1);
      const from = pathAfter(/^(?:--- "?a\/|rename from "?)(.*?)"?$/m, header);
      const to = pathAfter(/^(?:\+\+\+ "?b\/|rename to "?)(.*?)"?$/m, header);
      if (!to) return `- Delete ${from}.`;
      const changes = runsIn(section.slice(header.length)).flatMap((run) =>
        from ? tellRun(to, run) : `Create ${to}:\n${indent(run.lines.join("\n"))}`,
      );
      return from && from !== to ? [`- Rename ${from} to ${to}.`, ...changes] : changes;
    });
  return told.join("\n");
}

/** Whether what `changedLines` gave has whole lines to remove or add. */
export function hasMarkedLines(changes: string): boolean {
  return /^ {2}[-+]/m.test(changes);
}
