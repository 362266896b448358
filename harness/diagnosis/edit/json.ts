// Changes to a JSON file that leave its other bytes, and the numbers of its lines, as they are.
import { encoded, spliced, type Splice } from "../../formats/bytes.js";
import type { JsonMember, JsonValue } from "../../formats/json.js";
import type { SetupFile } from "../setup.js";
import { insertAfter } from "./files.js";
import { lineNumberAt, type Span } from "../../formats/lines.js";

export function lineOf({ content }: SetupFile, { start }: Span): number {
  return lineNumberAt(content, start);
}

export function withSplices(file: SetupFile, splices: readonly Splice[]): SetupFile {
  return { ...file, content: spliced(file.content, splices) };
}

export function replacing({ start, end }: Span, value: unknown): Splice {
  return { start, end, bytes: encoded(JSON.stringify(value)) };
}

/** Only the line ends of the span stay. */
export function erasing({ content }: SetupFile, { start, end }: Span): Splice {
  while (content[start - 1] === 0x20 || content[start - 1] === 0x09) start--;
  return { start, end, bytes: content.toString("latin1", start, end).replace(/[^\r\n]/g, "") };
}

export function removeMember(file: SetupFile, object: JsonValue, member: JsonMember): SetupFile {
  const at = object.members.indexOf(member);
  const before = at === object.members.length - 1 ? object.members[at - 1] : member;
  const comma = before && file.content.indexOf(",", before.end);
  const commas = comma === undefined ? [] : [{ start: comma, end: comma + 1, bytes: "" }];
  return withSplices(file, [erasing(file, member), ...commas]);
}

/** The new member goes first, so that no other line needs a comma. */
export function addMember(file: SetupFile, object: JsonValue, key: string, value: unknown): SetupFile {
  const [first] = object.members;
  const text = `${JSON.stringify(key)}: ${JSON.stringify(value)}${first ? "," : ""}`;
  const [start, line] = [object.start + 1, lineOf(file, object)];
  const rest = file.content.toString("latin1", start);
  if (!/^[ \t]*[\r\n]/.test(rest)) return withSplices(file, [{ start, end: start, bytes: encoded(text) }]);
  return insertAfter(file, line, [(/\n([ \t]*)"/.exec(rest)?.[1] ?? "  ") + text]);
}

/** The new item goes last, since the order of a list may count. */
export function addItem(file: SetupFile, array: JsonValue, item: string): SetupFile {
  const last = array.items.at(-1);
  const start = last?.end ?? array.start + 1;
  return withSplices(file, [{ start, end: start, bytes: (last ? ", " : "") + encoded(JSON.stringify(item)) }]);
}
