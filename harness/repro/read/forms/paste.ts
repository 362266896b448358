// A terminal's text, with the output of `systemctl cat` or `cat PATH` in it.
import { posix } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { pastLimit } from "../limits.js";
import type { Intake } from "../intake.js";
import { byteLines, isFence, lineStart, typedCommand } from "../text.js";
import { asUtf8 } from "../../../formats/text.js";
import { Root } from "../tree/root.js";
import { heldTree } from "../tree/tree.js";
import type { Form } from "./form.js";

interface Section {
  path: string;
  source: string;
  /** The line that announces the file. Whatever was done to it was done by the paste, and is undone below it. */
  heading: Buffer;
  lines: Buffer[];
}

const mostLines = 200_000;
const mostFiles = 200;
const newline = Buffer.from("\n");

/** The path in a comment such as `systemctl cat` puts above each file. */
export function headingPath(line: string): string | undefined {
  return /^#\s+(\/(?:etc|run|lib|usr)\/(?:\S*\/)?systemd\/\S+\.(?:service|conf))$/.exec(line)?.[1];
}

function catPath(line: string): string | undefined {
  return /^(?:sudo )?cat (\/[^\s*|;]+)$/.exec(typedCommand(line) ?? "")?.[1];
}

/** Without colours, or the marks of a quoted mail. */
function bare(line: string): string {
  return (line.includes("\u001b") ? stripVTControlCharacters(line) : line).replace(/^[>\s]+/, "");
}

function contentOf({ heading, lines }: Section): Buffer {
  const headingText = heading.toString("latin1", 0, 4096);
  const margin = /^(?:[> \t]|\xc2\xa0)*/.exec(headingText)![0];
  const crlf = /\r\n?$/.test(headingText);
  const padded = / \r?\n?$/.test(headingText);
  const hardSpaces = headingText.slice(margin.length).trimEnd().includes("\xc2\xa0");
  const end = lines.findLastIndex((line) => bare(lineStart(line)) !== "") + 1;
  const pieces = lines.slice(0, end).flatMap((line) => {
    let from = 0;
    while (from < margin.length && line[from] === heading[from]) from++;
    let to = line.length - Number(line.at(-1) === 0x0a);
    if (crlf && line[to - 1] === 0x0d) to--;
    while (padded && to > from && line[to - 1] === 0x20) to--;
    const kept = line.subarray(from, to);
    return [hardSpaces ? Buffer.from(kept.toString("latin1").replaceAll("\xc2\xa0", " "), "latin1") : kept, newline];
  });
  return Buffer.concat(pieces);
}

function sectionsOf(content: Buffer, label: string, intake: Intake): Section[] {
  const sections: Section[] = [];
  let open: Section | undefined;
  let number = 0;
  for (const line of byteLines(asUtf8(content))) {
    if (++number > mostLines) throw pastLimit(label, `the paste has over ${mostLines} lines`);
    const text = bare(lineStart(line));
    const named = headingPath(text);
    // A file's own first line is often a comment with its path.
    const path = open?.lines.length === 0 || open?.path === named ? catPath(text) : (named ?? catPath(text));
    if (path) {
      open = { path: posix.normalize(path), source: `${label}:${number}`, heading: line, lines: [] };
      if (sections.push(open) > mostFiles) throw pastLimit(label, `it has over ${mostFiles} files`);
    } else if (isFence(text) || typedCommand(text) !== undefined || /^(lines \d+-\d+|\(END\)$)/.test(text))
      open = undefined;
    else if (/^cat: .*: (No such file|Permission denied)/.test(text) && open?.lines.length === 0) {
      sections.pop();
      open = undefined;
    } else if (open) open.lines.push(line);
    else if (/^Environment(File)?=/.test(text)) {
      intake.note("ignored", `${label}:${number}: a setting with no "# /path" line above it to say whose it is`);
    }
    if (/^# Warning: \S+ changed on disk/.test(text)) {
      intake.note(
        "assumptions",
        `${label}:${number} says that systemd has not reloaded these files. They are tried as if it had.`,
      );
    }
  }
  return sections;
}

export const paste: Form = {
  recognises({ lines, path }) {
    const named = lines.map(bare).flatMap((line) => headingPath(line) ?? catPath(line) ?? []);
    const isTheFileItself =
      named.length === 1 &&
      posix.basename(named[0]!) === posix.basename(path) &&
      !lines.some((line) => typedCommand(line));
    return named.length > 0 && !isTheFileItself;
  },

  read({ content, label }, intake) {
    // A root each, so that two different texts for one path are found out.
    for (const section of sectionsOf(content, label, intake)) {
      const file = { content: contentOf(section), source: section.source };
      intake.roots.push(new Root(heldTree(label, new Map([[section.path, file]])), "", intake.limits));
      if (["“", "”", "‘", "’", "\u00a0"].some((mark) => file.content.includes(mark))) {
        intake.note(
          "assumptions",
          `The curly quotes or non-breaking spaces below ${section.source} are taken to be in ${section.path}, though a mail program may have made them.`,
        );
      }
    }
  },
};
