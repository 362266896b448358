// A section's text as the file on the node has it, or the damage that stands in the way.
import { isCutAtScreenEdge, withoutLineNumbers } from "../../../formats/terminal.js";
import { curlyQuotes } from "../../../formats/text.js";
import { hasOpenQuote, runsOn, type PastedLine } from "./lines.js";
import type { PasteSection } from "./sections.js";

/** A mail program wraps lines no sooner than here, and none lets a line with spaces grow past there. */
const wrapWidths = { least: 70, most: 80 };

/** Links that were made of URLs, HTML's entities, and quoted-printable that was never decoded. */
const mailMarkup = /<(https?:\/\/|mailto:)|\]\(https?:|safelinks\.protection|urldefense\.|&(quot|amp|#\d+);|^\w+=3D/;

/** `cat -A` ends each line with $, and spells out other bytes: ^M is a carriage return, and M- sets the top bit. */
function withoutCatMarks(line: string): string {
  const bytes = line.replace(/\$$/, "").replace(/M-\^?.|\^[@-_]/g, (mark) => {
    const code = mark.at(-2) === "^" ? mark.charCodeAt(mark.length - 1) ^ 0x40 : mark.charCodeAt(mark.length - 1);
    return String.fromCharCode(code + (mark.startsWith("M-") ? 0x80 : 0));
  });
  return Buffer.from(bytes, "latin1").toString();
}

/** Some mail programs make a paragraph of every line, which would end a line that a backslash continues. */
function singleSpaced(lines: string[]): string[] {
  const fromFirst = lines.slice(lines[0] === "" ? 1 : 0);
  const isDoubled = fromFirst.length > 4 && fromFirst.every((line, index) => index % 2 === 0 || line === "");
  return isDoubled ? fromFirst.filter((_, index) => index % 2 === 0) : lines;
}

export function sectionText({ heading, lines, openedBy, marksLineEnds }: PasteSection): string {
  const margin = /^\s*/.exec((openedBy === "prose" ? lines[0]! : heading).raw)![0];
  const crlf = heading.raw.endsWith("\r");
  const padded = / \r?$/.test(heading.raw);
  const hardSpaces = openedBy !== "nothing" && heading.raw.trim().includes("\u00a0");
  const undone = lines.map(({ raw }) => {
    let line = crlf ? raw.replace(/\r$/, "") : raw;
    if (line.startsWith(margin)) line = line.slice(margin.length);
    if (padded) line = line.trimEnd();
    return hardSpaces ? line.replaceAll("\u00a0", " ") : line;
  });
  // bat draws a frame, with the file's name in it.
  const unnumbered = withoutLineNumbers(undone.filter((line) => !/^\s*(─{3}|│ File: )/.test(line)));
  return singleSpaced(unnumbered)
    .map((line) => `${marksLineEnds ? withoutCatMarks(line) : line}\n`)
    .join("");
}

function mayBeWrapped({ text }: PastedLine, next: string, widest: number): boolean {
  const isComplete = text.endsWith('"') && !hasOpenQuote(text) && !/[="\\]/.test(next);
  if (isComplete) return false;
  const wouldReach = text.length + 1 + next.trimStart().split(" ", 1)[0]!.length;
  const isAtEdge = wouldReach > wrapWidths.least && widest <= Math.max(text.length + 1, wrapWidths.most);
  const continuesList = text.startsWith("Environment=") && !text.endsWith("\\") && /^\w+_proxy=/i.test(next);
  return isAtEdge && /^\s*(export )?[\w.]+\s*=/.test(text) && (continuesList || runsOn(text, next));
}

/** The first place where the paste may differ from the file, in a way that cannot be undone. */
export function damageIn(section: PasteSection): { line: number; what: string } | undefined {
  const { heading, lines, flaw, partial, expanded, openedBy } = section;
  if (partial) return { line: heading.number, what: "the command shows only some lines" };
  if (flaw) return { line: heading.number, what: flaw };
  const widest = lines.reduce((most, { text }) => (text.includes(" ") ? Math.max(most, text.length) : most), 0);

  function damageAt(line: PastedLine, index: number): string | undefined {
    const { text } = line;
    if (/^\s*([#;]|Description=|Documentation=)/.test(text)) return undefined;
    if (isCutAtScreenEdge(text)) return "a pager has cut this line at the edge of the screen";
    if (/^\s*[[(<]?(\.{3,}|…|snip|truncated)[\])>]?$/i.test(text)) return "lines were left out here";
    if (text.includes("\ufffd")) return "this line is not UTF-8 text";
    if (mailMarkup.test(text)) return "a mail or chat program has rewritten this line";
    if ((openedBy === "prose" || line.quoteDepth > 0) && curlyQuotes.test(text))
      return "a mail or chat program may have turned these into curly quotes";
    if (expanded && /(?<!\\)\$[\w{(]/.test(text)) return "the shell filled in a value here";
    if (mayBeWrapped(line, lines[index + 1]?.text ?? "", widest))
      return "a terminal or a mail may have wrapped this line";
    return undefined;
  }
  for (const [index, line] of lines.entries()) {
    const what = damageAt(line, index);
    if (what) return { line: line.number, what };
  }
  return undefined;
}
