// JSON as its author meant it, with the place of each value and of each slip. Offsets count bytes.
import { UsageError } from "../support/errors.js";
import { byteOrderMark, decoded, type Splice } from "./bytes.js";
import type { FileOnNode } from "./node-file.js";
import type { Span } from "./lines.js";

export interface JsonToken extends Span {
  kind: "string" | "word" | "mark" | "comment";
  /** Of a string, its value. */
  text: string;
}

export interface JsonValue extends Span {
  kind: "string" | "word" | "object" | "array";
  text: string;
  items: JsonValue[];
  members: JsonMember[];
}

export interface JsonMember extends Span {
  key: JsonToken;
  value: JsonValue;
}

/** Something that is not JSON, in words, and its repair. */
interface JsonFlaw extends Splice {
  what: string;
}

export interface JsonFile {
  /** With the members of any further objects. */
  root: JsonValue;
  tokens: JsonToken[];
  flaws: JsonFlaw[];
}

const mostBytes = 2 ** 20;
const deepest = 64;

const curlyQuote = String.raw`\xe2\x80[\x98\x99\x9c\x9d]`;
const oddSpace = String.raw`\xc2\xa0|\xe2\x80[\x80-\x8b\xaf]|\xe3\x80\x80|${byteOrderMark}`;
const wideMarks: Record<string, string> = { "\xef\xbc\x8c": ",", "\xef\xbc\x9a": ":", "=": ":" };
const mark = String.raw`[{}[\],:]|${Object.keys(wideMarks).join("|")}`;

function tokenPattern(quote: string): RegExp {
  const kinds = [
    String.raw`(?<space>${oddSpace})`,
    String.raw`(?<comment>(?:#|//)[^\r\n]*|/\*[^]*?(?:\*/|$))`,
    String.raw`(?:${quote})(?<quoted>(?:\\.|(?!${quote})[^\\\r\n])*)(?:${quote})|'(?<singleQuoted>[^'\r\n]*)'`,
    String.raw`(?<mark>${mark})`,
    String.raw`[^ \t\r\n](?:(?!${mark}|${oddSpace})[^ \t\r\n"])*`,
  ];
  return new RegExp(kinds.join("|"), "g");
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function tokensOf(text: string, flaws: JsonFlaw[]): JsonToken[] {
  const pattern = tokenPattern(isJson(text) ? '"' : `"|${curlyQuote}`);
  return [...text.matchAll(pattern)].flatMap(({ 0: written, index: start, groups = {} }): JsonToken[] => {
    const span = { start, end: start + written.length };
    const flaw = (what: string, bytes: string): void => void flaws.push({ ...span, what, bytes });
    if (groups.space) {
      if (written === byteOrderMark) flaw("a byte order mark", "");
      else flaw("a non-breaking or invisible space, as copied from a web page", " ");
      return [];
    }
    if (groups.comment) {
      flaw("a comment", "");
      return [{ ...span, kind: "comment", text: written }];
    }
    if (groups.mark) {
      const plain = wideMarks[written];
      if (plain) flaw(`another character in place of "${plain}"`, plain);
      return [{ ...span, kind: "mark", text: plain ?? written }];
    }
    const inside = groups.quoted ?? groups.singleQuoted;
    if (inside === undefined) return [{ ...span, kind: "word", text: written }];
    const sound = isJson(`"${inside}"`) ? `"${inside}"` : JSON.stringify(inside);
    if (written !== `"${inside}"`) flaw(groups.quoted === undefined ? "single quotes" : "curly quotes", sound);
    else if (written !== sound) flaw("a backslash or a tab that is not escaped", sound);
    return [{ ...span, kind: "string", text: JSON.parse(decoded(sound)) as string }];
  });
}

class JsonReader {
  private at = 0;

  constructor(
    private readonly path: string,
    private readonly tokens: readonly JsonToken[],
    private readonly flaws: JsonFlaw[],
  ) {}

  root(): JsonValue {
    const opening = this.take("{");
    const start = (opening ?? this.next)?.start ?? 0;
    if (!opening) this.insert(start, "no opening brace", "{");
    const root = this.collection("object", start, 0);
    while (this.next) this.readPastEnd(root);
    return root;
  }

  private get next(): JsonToken | undefined {
    return this.tokens[this.at];
  }

  private get lastEnd(): number {
    return this.tokens[this.at - 1]?.end ?? 0;
  }

  private take(marks: string): JsonToken | undefined {
    return this.next?.kind === "mark" && marks.includes(this.next.text) ? this.tokens[this.at++] : undefined;
  }

  private insert(at: number, what: string, bytes: string): void {
    this.flaws.push({ start: at, end: at, what, bytes });
  }

  private drop({ start, end }: Span, what: string): void {
    this.flaws.push({ start, end, what, bytes: "" });
  }

  /** More settings were appended to the file, in braces of their own or in none. */
  private readPastEnd(root: JsonValue): void {
    const what = "more after the closing brace of the one object that is allowed";
    const opening = this.take("{");
    if (opening) this.drop(opening, what);
    else if (this.next!.kind !== "string") return this.drop(this.tokens[this.at++]!, what);
    const { members, end } = this.collection("object", root.end, 0);
    const bytes = root.members.length > 0 && members.length > 0 ? "," : "";
    this.flaws.push({ start: root.end - 1, end: root.end, what, bytes });
    Object.assign(root, { members: [...root.members, ...members], end });
  }

  private collection(kind: "object" | "array", start: number, depth: number): JsonValue {
    if (depth > deepest) throw new UsageError(`${this.path}: it is nested too deeply to be read as JSON.`);
    const [items, members]: [JsonValue[], JsonMember[]] = [[], []];
    const closing = kind === "object" ? "}" : "]";
    for (;;) {
      const previousEnd = this.lastEnd;
      const commas: JsonToken[] = [];
      for (let comma; (comma = this.take(","));) commas.push(comma);
      const { next } = this;
      const isEnd = !next || (next.kind === "mark" && [closing, "}"].includes(next.text));
      const needsComma = !isEnd && items.length + members.length > 0;
      for (const comma of commas.slice(needsComma ? 1 : 0)) this.drop(comma, "a comma that no value follows");
      if (isEnd) break;
      if (needsComma && commas.length === 0) this.insert(previousEnd, "no comma after a value", ",");
      const stray = this.take(kind === "object" ? "{[]:" : ":");
      if (stray) this.drop(stray, `a stray "${stray.text}"`);
      else if (kind === "array") items.push(this.value(depth));
      else members.push(this.member(depth));
    }
    if (!this.take(closing)) this.insert(this.lastEnd, `no closing "${closing}"`, closing);
    return { kind, start, end: this.lastEnd, text: "", items, members };
  }

  private member(depth: number): JsonMember {
    const key = this.tokens[this.at++]!;
    if (key.kind === "word") this.quote(key);
    if (!this.take(":")) this.insert(key.end, "no colon after a key", ":");
    const value = this.value(depth);
    return { start: key.start, end: value.end, key, value };
  }

  private value(depth: number): JsonValue {
    const opening = this.take("{[");
    if (opening) return this.collection(opening.text === "{" ? "object" : "array", opening.start, depth + 1);
    const token = this.next;
    const empty = { items: [], members: [] };
    if (!token || token.kind === "mark") {
      this.insert(this.lastEnd, "a key with no value", "");
      return { ...empty, kind: "word", start: this.lastEnd, end: this.lastEnd, text: "" };
    }
    this.at++;
    if (token.kind === "word" && !isJson(token.text)) this.quote(token);
    return { ...token, ...empty, kind: token.kind === "string" ? "string" : "word" };
  }

  private quote({ start, end, text }: JsonToken): void {
    const bytes = /^(true|false)$/i.test(text) ? text.toLowerCase() : `"${text.replace(/^"/, "")}"`;
    this.flaws.push({ start, end, what: "a word that lacks its quotes", bytes });
  }
}

/** Reads a file that is meant to be one object. */
export function readJson({ path, content }: FileOnNode): JsonFile {
  if (content.length > mostBytes)
    throw new UsageError(`${path} is over 1 MiB, which no settings need. Take it out of the input.`);
  const flaws: JsonFlaw[] = [];
  const tokens = tokensOf(content.toString("latin1"), flaws);
  const significant = tokens.filter(({ kind }) => kind !== "comment");
  const root = new JsonReader(path, significant, flaws).root();
  return { root, tokens, flaws: flaws.sort((one, other) => one.start - other.start) };
}

/** Of a key that is repeated, the last counts. */
export function memberOf(object: JsonValue | undefined, key: string): JsonMember | undefined {
  return object?.members.findLast((member) => member.key.text === key);
}
