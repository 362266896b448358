import { byteOrderMark, decoded } from "./bytes.js";

// Where each thing stands in a TOML file, which TOML libraries do not tell. It carries on past a line that is wrong.

export interface Span {
  start: number;
  end: number;
}

export type TomlValue = Span &
  (
    | { kind: "string"; text: string }
    | { kind: "bare"; text: string }
    | { kind: "array"; items: TomlValue[] }
    | { kind: "table"; members: TomlPair[] }
  );

export interface TomlPair extends Span {
  kind: "pair";
  /** From the root of the file. */
  path: string[];
  value: TomlValue;
}

export type TomlStatement =
  | TomlPair
  | (Span & { kind: "header"; path: string[] })
  /** `path` is a guess at what was meant. */
  | (Span & { kind: "malformed"; path: string[]; header: boolean });

/** Stands in a path for an element of an array. */
const arrayElement = "[]";
export const tomlSizeLimit = 1024 * 1024;

const deepest = 32;
const keyPart = /[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'/y;
const stringValue = /"""(?:[^\\]|\\[^])*?"{3,5}|'''[^]*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'/y;
const bareValue = /(?:true|false|[+-]?(?:inf|nan|\d[\w:.+-]*(?: \d\d:[\w:.+-]*)?))/y;

function unquoted(written: string): string {
  const quotes = /^(?:"""|'''|["']|)/.exec(written)![0].length;
  return decoded(written.slice(quotes, written.length - quotes)).replace(/^\r?\n/, "");
}

class Scanner {
  at = 0;
  readonly comments: Span[] = [];

  constructor(private readonly text: string) {}

  take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }

  skipGap(): void {
    this.take(/[ \t\r\n]*/y);
    for (let start = this.at; this.take(/#[^\r\n]*/y); start = this.at) {
      this.comments.push({ start, end: this.at });
      this.take(/[ \t\r\n]*/y);
    }
  }

  key(): string[] | undefined {
    const parts: string[] = [];
    do {
      const part = this.take(keyPart);
      if (part === undefined || parts.length > deepest) return undefined;
      parts.push(unquoted(part));
    } while (this.take(/[ \t]*\.[ \t]*/y));
    return parts;
  }

  pair(table: string[]): TomlPair | undefined {
    const start = this.at;
    const key = this.key();
    if (!key || !this.take(/[ \t]*=[ \t]*/y)) return undefined;
    const path = [...table, ...key];
    const value = this.value(path);
    return value && { kind: "pair", path, value, start, end: this.at };
  }

  header(): TomlStatement | undefined {
    const start = this.at;
    const array = this.take(/\[\[?[ \t]*/y)?.startsWith("[[");
    const key = this.key();
    if (!key || !this.take(array ? /[ \t]*\]\]/y : /[ \t]*\]/y)) return undefined;
    return { kind: "header", path: array ? [...key, arrayElement] : key, start, end: this.at };
  }

  private list<Item>(close: RegExp, read: () => Item | undefined): Item[] | undefined {
    const items: Item[] = [];
    for (this.skipGap(); !this.take(close); this.skipGap()) {
      const item = read();
      if (!item) return undefined;
      items.push(item);
      this.skipGap();
      if (!this.take(/,/y)) return this.take(close) ? items : undefined;
    }
    return items;
  }

  private value(path: string[]): TomlValue | undefined {
    const start = this.at;
    if (path.length > deepest) return undefined;
    if (this.take(/\[/y)) {
      const items = this.list(/\]/y, () => this.value([...path, arrayElement]));
      return items && { kind: "array", items, start, end: this.at };
    }
    if (this.take(/\{/y)) {
      const members = this.list(/\}/y, () => this.pair(path));
      return members && { kind: "table", members, start, end: this.at };
    }
    const quoted = this.take(stringValue);
    if (quoted) return { kind: "string", text: unquoted(quoted), start, end: this.at };
    const text = this.take(bareValue);
    return text ? { kind: "bare", text, start, end: this.at } : undefined;
  }
}

function guessedKey(line: string): string[] {
  const straight = decoded(line).replace(/[“”‘’']/g, '"');
  return [...straight.split("=", 1)[0]!.matchAll(/"([^"\]]*)"?|[\w-]+/g)].map(([bare, quoted]) => quoted ?? bare);
}

/** `text` is the file as bytes. Escapes in strings and keys stay as written. */
export function tomlLayout(text: string): { statements: TomlStatement[]; comments: Span[] } {
  const scanner = new Scanner(text);
  const statements: TomlStatement[] = [];
  let table: string[] = [];
  if (text.startsWith(byteOrderMark)) scanner.at = byteOrderMark.length;
  for (scanner.skipGap(); scanner.at < text.length; scanner.skipGap()) {
    const start = scanner.at;
    const header = text[start] === "[";
    let statement = header ? scanner.header() : scanner.pair(table);
    if (!statement || scanner.take(/[ \t]*(?=[#\r\n]|$)/y) === undefined) {
      scanner.at = start;
      const key = guessedKey(scanner.take(/[^\r\n]*/y)!);
      statement = { kind: "malformed", header, path: header ? key : [...table, ...key], start, end: scanner.at };
    }
    if (header) table = statement.path;
    statements.push(statement);
  }
  return { statements, comments: scanner.comments };
}
