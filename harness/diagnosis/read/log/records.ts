import { z } from "zod";
import { wholeWords } from "../../../evidence/excerpt.js";
import { pagerStatus, quoteMarks, withoutColours } from "../../../formats/terminal.js";
import { plainSpaces } from "../../../formats/text.js";

/** In characters. Only this much of a line, or of a wrapped entry, is read. */
const longestLine = 16 * 1024;
const mostWrappedLines = 60;

/** One entry of a log, which a paste may have wrapped over several lines. */
export interface LogRecord {
  line: number;
  parts: string[];
}

const entryStart = new RegExp(
  `^\\s{0,8}(${[
    /\p{L}{3,4}\.? [ \d]?\d \d\d:\d\d/u, // the journal and syslog
    /\[?(\d{4}[-/]\d\d[-/]\d\d[T ]|\d\d:\d\d:\d\d[. ])|\[ *\d+\.\d+\]/,
    /time=|\{"|[A-Z]{4}\[\d{4}\]|(ctr|docker|Error|ERROR): |Error response from|Trying to pull |Unable to (find image|connect to the)/,
    /\[(ERROR|WARNING) \w|\[preflight\]/, // kubeadm
    /(unit|machine)-\S+: /, // Juju
    /([^\s@]+@\S+)?[$#] |```|-- |\/\S+:\d+: |\S+\.service: /,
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

/** journalctl gives a message with control characters as a list of bytes. */
const messageBytes = z.array(z.number()).transform((bytes) => Buffer.from(bytes).toString());
const jsonEntry = z.object({
  MESSAGE: z.string().or(messageBytes).optional(),
  SYSLOG_IDENTIFIER: z.string().optional(),
  log: z.string().optional(),
});

/** The message of a journal or container log entry in JSON. */
function jsonMessage(line: string): string {
  try {
    const { MESSAGE, SYSLOG_IDENTIFIER, log } = jsonEntry.parse(JSON.parse(line));
    if (MESSAGE && SYSLOG_IDENTIFIER) return `${SYSLOG_IDENTIFIER}[1]: ${MESSAGE}`;
    return MESSAGE ?? log ?? line;
  } catch {
    return line;
  }
}

function plain(coloured: string): string {
  const line = plainSpaces(withoutColours(coloured)).replaceAll("\t", " ");
  return line.slice(quoteMarks(line).length);
}

export function* recordsIn(log: string): Generator<LogRecord> {
  let open: LogRecord | undefined;
  let length = 0;
  let number = 0;
  const lineEnd = /\r{0,2}\n|\r|$/g;
  for (let start = 0; start < log.length; start = lineEnd.lastIndex) {
    const end = lineEnd.exec(log)?.index ?? log.length;
    const line = plain(
      end - start > longestLine ? wholeWords(log.slice(start, start + longestLine)) : log.slice(start, end),
    );
    number += 1;
    length += line.length;
    const isBlank = line.trim() === "";
    if (open && !isBlank && length <= longestLine && open.parts.length < mostWrappedLines && !startsEntry(line)) {
      open.parts.push(line);
    } else {
      if (open) yield open;
      open = isBlank ? undefined : { line: number, parts: [line.startsWith('{"') ? plain(jsonMessage(line)) : line] };
      length = line.length;
    }
    if (end === log.length) break;
  }
  if (open) yield open;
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
