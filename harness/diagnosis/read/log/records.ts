import { pagerStatus, quoteMarks, withoutColours } from "../../../formats/terminal.js";
import { plainSpaces } from "../../../formats/text.js";
import { exportedValues, jsonTextsIn } from "./exports.js";
import { isPullCommand } from "./subject.js";

/** In characters. No screen wraps an entry of more than this. */
const longestWrapped = 16 * 1024;
const mostWrappedLines = 60;

/** One entry of a log, which a paste may have wrapped over several lines. */
export interface LogRecord {
  line: number;
  parts: string[];
  /** It is one value of an export, so all its parts stand on one line. */
  isValue?: boolean;
}

const entryStart = new RegExp(
  `^\\s{0,8}(${[
    /\p{L}{3,4}\.? [ \d]?\d \d\d:\d\d/u, // the journal and syslog
    /\[?(\d{4}[-/]\d\d[-/]\d\d[T ]|\d\d:\d\d:\d\d[. ])|\[ *\d+\.\d+\]/,
    /time=|\{"|[A-Z]{4}\[\d{4}\]|(ctr|docker|Error|ERROR): |Error response from|Trying to pull |Unable to (find image|connect to the)/,
    /\[(ERROR|WARNING) \w|\[preflight\]/, // kubeadm
    /(unit|machine)-\S+: /, // Juju
    /([^\s@]+@\S+)?[$#] |\++ |```|-- |\/\S+:\d+: |\S+\.service: /,
  ]
    .map(({ source }) => source)
    .join("|")})`,
  "u",
);

/** What the journal, containerd, the kubelet and events write near an entry's start, whatever a tool put before it. */
const entryMark =
  /\w\[\d+\]: |\blevel=[a-z]+ |\b[IWEF]\d{4} \d\d:\d\d|\b(Warning|Normal) {1,40}[A-Z]\w+ |"(MESSAGE|level)":/;
const longestPrefix = 300;

function startsEntry(line: string): boolean {
  const start = line.slice(0, longestPrefix);
  return entryStart.test(start) || entryMark.test(start) || pagerStatus(start) !== undefined;
}

function plain(coloured: string): string {
  const line = plainSpaces(withoutColours(coloured)).replaceAll("\t", " ");
  return line.slice(quoteMarks(line).length);
}

/** JSON may hold JSON as a string, as a log shipper's entry holds the runtime's. */
function* recordsOfValue(text: string, line: number): Generator<LogRecord> {
  for (const { parts } of recordsOfLines(text)) yield { line, parts, isValue: true };
}

function* recordsOfLines(log: string): Generator<LogRecord> {
  let open: LogRecord | undefined;
  let length = 0;
  let number = 0;
  const lineEnd = /\r{0,2}\n|\r|$/g;
  for (let start = 0; start < log.length; start = lineEnd.lastIndex) {
    const end = lineEnd.exec(log)?.index ?? log.length;
    const line = plain(log.slice(start, end));
    number += 1;
    length += line.length;
    const isBlank = line.trim() === "";
    const hasRoom = open && length <= longestWrapped && open.parts.length < mostWrappedLines;
    // The end of a wrapped error may be a quoted word alone, which is JSON too.
    const values = /^"\S*"$/.test(line) ? undefined : jsonTextsIn(line);
    if (open && hasRoom && !values && !isBlank && !startsEntry(line) && !isPullCommand(open.parts[0]!)) {
      open.parts.push(line);
    } else {
      if (open) yield open;
      open = isBlank || values ? undefined : { line: number, parts: [line] };
      length = line.length;
      for (const value of values ?? []) yield* recordsOfValue(value, number);
    }
    if (end === log.length) break;
  }
  if (open) yield open;
}

export function* recordsIn(log: string): Generator<LogRecord> {
  const values = exportedValues(log);
  if (!values) return yield* recordsOfLines(log);
  for (const { line, text } of values) yield* recordsOfValue(text, line);
}

/** The ways to undo a wrap, the likelier first. A terminal breaks at a fixed width, and an editor between words. */
export function unwrapped(parts: readonly string[]): string[] {
  if (parts.length === 1) return [...parts];
  const widths = parts.slice(0, -1).map(({ length }) => length);
  const width = Math.max(...widths);
  const atWidth = parts
    .map((part) => part.padEnd(width))
    .join("")
    .trimEnd();
  const atWords = parts.map((part) => part.trim()).join(" ");
  const full = widths.filter((one) => one === width).length;
  const isFixed = widths.every((one) => one >= width - 1) && (full > 1 || width % 10 === 0);
  return isFixed ? [atWidth, atWords] : [atWords, atWidth];
}

const markdownLink = /\[(https?:[^\s\]]{1,999})\]\(https?:[^\s)]{1,999}\)/g;

/** Undoes the quoting of any number of loggers, and a web page's links. */
export function unescaped(text: string): string {
  return text
    .replace(/\\+(?:u00([2-7][\da-f])|(["/])|(n))?/g, (all, code?: string, kept?: string, newline?: string) =>
      code ? String.fromCharCode(parseInt(code, 16)) : (kept ?? (newline ? " " : all)),
    )
    .replace(/[“”]/g, '"')
    .replace(markdownLink, "$1");
}
