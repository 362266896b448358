// What terminals, pagers and mail programs do to the text that passes through them.
import { stripVTControlCharacters } from "node:util";

export function withoutColours(line: string): string {
  if (!line.includes("\x1b")) return line;
  // A recorded terminal also sets its window's title, and returns to the margin before a command's output.
  // eslint-disable-next-line no-control-regex
  return stripVTControlCharacters(line.replace(/\x1b\][^\x07\x1b]*\x07/g, "")).replace(/^\r(?=.)/, "");
}

/** The marks with which a mail quotes a line. Empty if it has none. */
export function quoteMarks(line: string): string {
  return /^(?:>[ \u00a0]?){0,20}/.exec(line)![0];
}

export function isFence(line: string): boolean {
  return /^\s*(```|~~~|\{(code|noformat)\b[^}]*\}|<\/?(pre|code)>\s*$)/.test(line);
}

/** Whether the line is a pager's own, and if so whether the pager had come to the end of its text. */
export function pagerStatus(line: string): "end" | "more" | undefined {
  const status = /^\s*(lines \d+-\d+|(\S+ )?\(END\)|--More--|:\s*$)/.test(line);
  if (!status) return undefined;
  return /\(END\)|100%/.test(line) ? "end" : "more";
}

/** Whether a line ends in the mark that a pager, or `systemctl status`, leaves where the screen ends. */
export function isCutAtScreenEdge(line: string): boolean {
  const text = line.trimEnd();
  if (text.length < 40) return false;
  const closesBracket = (): boolean => text.lastIndexOf("<") > text.lastIndexOf(">", text.length - 2);
  return text.endsWith("…") || (text.endsWith(">") && !closesBracket());
}

const lineNumber = /^ {0,8}(\d{1,6})(?:\t| {1,4}[│|] ?|:| |$)/;

/** Takes off the numbers of `cat -n`, `grep -n` or an editor, if every line that is not blank has the next one. */
export function withoutLineNumbers(lines: readonly string[]): string[] {
  const numbers = lines.filter((line) => line.trim() !== "").map((line) => Number(lineNumber.exec(line)?.[1]));
  const isNumbered = numbers.length > 0 && numbers.every((number, index) => number === index + 1);
  return lines.map((line) => (isNumbered ? line.replace(lineNumber, "") : line));
}
