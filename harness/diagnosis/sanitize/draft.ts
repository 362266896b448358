import { UsageError } from "../../support/errors.js";
import { splitLines, type Line } from "../../formats/lines.js";
import { asUtf8, utf16Encoding } from "../../formats/text.js";
import { type Splice, spliced } from "../../formats/bytes.js";

/** A file with the changes to be made to it. None of them moves a line. */
export class FileDraft {
  readonly lines: Line[];
  private readonly edits: Splice[] = [];

  constructor(
    readonly path: string,
    readonly content: Buffer,
  ) {
    this.lines = splitLines(content);
  }

  /** The start of a line, as bytes. */
  head({ start, end }: Line, most = 1024): string {
    return this.content.toString("latin1", start, Math.min(end, start + most));
  }

  replace(start: number, end: number, bytes: string): void {
    this.edits.push({ start, end, bytes });
  }

  blank(line: Line, standIn = ""): void {
    if (line.start === line.end && !standIn) return;
    const before = this.lines[line.number - 2];
    const ending = ({ end, next }: Line): string => this.content.toString("latin1", end, next);
    // With nothing between them, a CR and an LF would become one line end. And an empty unit file is a masked unit.
    const needsSpace = line.end === line.next || (before && ending(before) !== ending(line));
    this.replace(line.start, line.end, standIn || (needsSpace ? " " : ""));
  }

  /** The very same buffer, if nothing has changed. */
  result(): Buffer {
    return this.edits.length === 0 ? this.content : spliced(this.content, this.edits);
  }
}

const utf16SizeLimit = 16 * 1024 * 1024;

/** Runs `clean` on a file. One in UTF-16 is cleaned as the text that its author saw, and stays UTF-16. */
export function cleaned(path: string, content: Buffer, clean: (draft: FileDraft) => void): Buffer {
  const run = (bytes: Buffer): Buffer => {
    const draft = new FileDraft(path, bytes);
    clean(draft);
    return draft.result();
  };
  const encoding = utf16Encoding(content);
  if (!encoding) return run(content);
  if (content.length > utf16SizeLimit)
    throw new UsageError(`${path} is over 16 MiB of UTF-16. Convert it to UTF-8, or take it out of the input.`);

  const saved = Buffer.from(`\ufeff${run(asUtf8(content)).toString()}`, "utf16le");
  return encoding === "utf-16be" ? saved.swap16() : saved;
}
