// A diff as a person follows it by hand: where each change goes, and only the lines that change.
import { indent } from "../../evidence/describe-step.js";

/** Each run of changed lines, with its place in the file as it is now. */
function changesIn(hunks: string): { place: string; lines: string[] }[] {
  const runs: { line: number; lines: string[] }[] = [];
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
  return runs.map(({ line: at, lines }) => {
    const inserted = at === 1 ? "at the top" : `after line ${at - 1}`;
    return { place: lines[0]!.startsWith("-") ? `at line ${at}` : inserted, lines };
  });
}

/** git writes each byte of an unusual name in octal. */
function pathAfter(pattern: RegExp, header: string): string | undefined {
  const name = pattern.exec(header)?.[1];
  const bytes = name?.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
  return bytes && `/${Buffer.from(bytes, "latin1").toString()}`;
}

export function changedLines(diff: string): string {
  const told = diff
    .split(/^diff --git .*\n/m)
    .filter(Boolean)
    .flatMap((section) => {
      const [header = ""] = section.split(/^@@/m, 1);
      const from = pathAfter(/^(?:--- "?a\/|rename from "?)(.*?)"?$/m, header);
      const to = pathAfter(/^(?:\+\+\+ "?b\/|rename to "?)(.*?)"?$/m, header);
      if (!to) return `Delete ${from}.`;
      const changes = changesIn(section.slice(header.length)).map(
        ({ place, lines }) => `${from ? `In ${to}, ${place}` : `Create ${to}`}:\n${indent(lines.join("\n"))}`,
      );
      return from && from !== to ? [`Rename ${from} to ${to}.`, ...changes] : changes;
    });
  return told.join("\n");
}
