import { differ } from "../../support/libraries.js";

/** Lines that give way to others, from the index `at` of the old file. */
export interface LineEdit {
  at: number;
  removed: Buffer[];
  added: Buffer[];
}

const fullContext = 3;

/** Lines that are replaced one for one are edits of their own, so that each new line is tied to the one that it replaces. */
export function editsBetween(before: Buffer[], after: Buffer[]): LineEdit[] {
  const edits: LineEdit[] = [];
  let at = 0;
  for (const { value, added, removed } of differ().diffArrays(before, after, { comparator: (a, b) => a.equals(b) })) {
    const last = edits.at(-1);
    if (added || removed) {
      const edit = last && last.at + last.removed.length === at ? last : { at, removed: [], added: [] };
      if (edit !== last) edits.push(edit);
      edit[added ? "added" : "removed"] = value;
    }
    if (!added) at += value.length;
  }
  return edits.flatMap((edit) =>
    edit.removed.length === edit.added.length
      ? edit.removed.map((line, n) => ({ at: edit.at + n, removed: [line], added: edit.added.slice(n, n + 1) }))
      : edit,
  );
}

function growthOf(edits: readonly LineEdit[]): number {
  return edits.reduce((sum, { added, removed }) => sum + added.length - removed.length, 0);
}

export function endOf({ at, removed }: LineEdit): number {
  return at + removed.length;
}

function marked(sign: string, lines: Buffer[]): Buffer[] {
  return lines.flatMap((line) => [
    Buffer.from(sign),
    line,
    Buffer.from(line.at(-1) === 0x0a ? "" : "\n\\ No newline at end of file\n"),
  ]);
}

function range(start: number, count: number): string {
  return `${count === 0 ? start : start + 1},${count}`;
}

/** How many of these lines, nearest first, may be shown. The file's own end is no limit. */
function reach(lines: Buffer[], mayShow: (line: Buffer) => boolean): number {
  const first = lines.findIndex((line) => !mayShow(line));
  return first < 0 ? fullContext : first;
}

/** Unified hunks whose context holds only lines that may be shown. */
export function hunksOf(before: Buffer[], edits: LineEdit[], mayShow: (line: Buffer) => boolean): Buffer[] {
  const groups: { start: number; end: number; edits: LineEdit[] }[] = [];
  for (const edit of edits) {
    const last = groups.at(-1);
    if (last && edit.at - last.end <= 2 * fullContext && before.slice(last.end, edit.at).every(mayShow)) {
      last.edits.push(edit);
      last.end = endOf(edit);
    } else groups.push({ start: edit.at, end: endOf(edit), edits: [edit] });
  }
  let shift = 0;
  return groups.flatMap(({ start, end, edits: own }) => {
    // patch takes a hunk with less context on one side to stand at that end of the file, so both sides shrink alike.
    const context = Math.min(
      reach(before.slice(Math.max(0, start - fullContext), start).reverse(), mayShow),
      reach(before.slice(end, end + fullContext), mayShow),
    );
    const [from, to] = [Math.max(0, start - context), Math.min(before.length, end + context)];
    const header = `@@ -${range(from, to - from)} +${range(from + shift, to - from + growthOf(own))} @@\n`;
    shift += growthOf(own);
    const body = own.flatMap((edit, index) => [
      ...marked("-", edit.removed),
      ...marked("+", edit.added),
      ...marked(" ", before.slice(endOf(edit), own[index + 1]?.at ?? to)),
    ]);
    return [Buffer.from(header), ...marked(" ", before.slice(from, start)), ...body];
  });
}
