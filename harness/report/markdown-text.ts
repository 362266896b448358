import { printable } from "../evidence/printable.js";

// GitHub makes links, mentions, emoji and formulas of these even when they are escaped, but not within <code>.
const linkLike = /:\/\/|www\.|[@$]|(#|GH-)\d|:[\w+-]+:/i;

function clip(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit)}…` : text;
}

/** One line that stays text in a table, a list or an HTML element. */
export function inlineText(text: string): string {
  const line = printable(clip(text, 500)).replace(/\s/g, " ");
  const escaped = line.replace(/[&<>\\|*_[\]~`$#]/g, (character) => `&#${character.charCodeAt(0)};`);
  return linkLike.test(line) ? `<code>${escaped}</code>` : escaped;
}

export function codeBlock(text: string): string {
  const body = printable(clip(text, 12_000));
  const fence = "`".repeat(Math.max(2, ...(body.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}text\n${body}\n${fence}`;
}

/** As many of the items, from the first, as fit in so many bytes. */
export function fitting<T>(items: readonly T[], bytes: number, render: (item: T) => string): T[] {
  let used = 0;
  const end = items.findIndex((item) => (used += Buffer.byteLength(render(item)) + 2) > bytes);
  return items.slice(0, end < 0 ? undefined : end);
}
