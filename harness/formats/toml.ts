// A TOML file as statements with their positions. Offsets count bytes, so that an edit leaves all other bytes alone.
import type { AST, ParseError } from "toml-eslint-parser";
import { tomlParser } from "../support/libraries.js";
import { UsageError } from "../support/errors.js";
import { byteOrderMark, decoded } from "./bytes.js";
import { lineAt, splitLines, type Line } from "./lines.js";
import type { FileOnNode } from "./node-file.js";
import { plainQuotes } from "./text.js";

export interface TomlSpan {
  start: number;
  end: number;
  /** Where it starts. */
  line: number;
}

/** A string's text is without its quotes and escapes. Any other's is as written. */
export type TomlScalar = TomlSpan & { kind: AST.TOMLValue["kind"]; text: string };
export type TomlValue =
  TomlScalar | (TomlSpan & { kind: "array"; items: TomlValue[] }) | (TomlSpan & { kind: "table"; members: TomlPair[] });

interface Keyed extends TomlSpan {
  /** From the root of the file. An element of an array has the name `[]`. */
  path: string[];
  /** The parts of the key that is written here. */
  keys: (TomlSpan & { name: string })[];
}

export type TomlPair = Keyed & { kind: "pair"; value: TomlValue };
export type TomlEntry = TomlPair | (Keyed & { kind: "header" });
/** A malformed statement is one whole line, and its path is a guess at what was meant. */
export type TomlStatement = TomlEntry | (TomlSpan & { kind: "malformed"; path: string[]; header: boolean });

interface Toml {
  statements: TomlStatement[];
  comments: TomlSpan[];
  /** Where a parser stops, if the file is not valid. The statements go on past it. */
  errorLine?: number;
}

const sizeLimit = 1024 * 1024;
const deepest = 32;
const tooDeep = `nests over ${deepest} deep, which no config needs. Flatten it.`;
/** Bounds the work on a file that is not valid, whose lines are parsed one by one. */
const mostLinesIfBroken = 5000;
const arrayElement = "[]";
const parserOptions = { tomlVersion: "1.1" } as const;

function guessedKey(line: string): string[] {
  const key = plainQuotes(decoded(line)).replaceAll("'", '"').split("=", 1)[0]!;
  return [...key.matchAll(/"([^"\]]*)"?|[\w-]+/g)].slice(0, deepest).map(([bare, quoted]) => quoted ?? bare);
}

class TomlReader {
  private readonly toml: Toml = { statements: [], comments: [] };
  private readonly text: string;
  private readonly lines: Line[];
  private table: string[] = [];
  /** Where the piece that was last parsed starts. */
  private offset = 0;
  private bytesParsed = 0;

  constructor(private readonly file: FileOnNode) {
    if (file.content.length > sizeLimit) this.refuse("is over 1 MiB, which no config needs. Shorten it.");
    this.text = file.content.toString("latin1").replace(new RegExp(`^${byteOrderMark}`), "   ");
    this.lines = splitLines(file.content);
  }

  read(): Toml {
    const whole = this.parse(this.text);
    if (whole instanceof tomlParser().ParseError) {
      this.toml.errorLine = lineAt(this.lines, whole.index).number;
      for (let index = 0; index < this.lines.length;) index = this.readStatementAt(index);
    } else this.add(whole);
    return this.toml;
  }

  private refuse(problem: string): never {
    throw new UsageError(`${this.file.path} ${problem}`);
  }

  private parse(text: string): AST.TOMLProgram | ParseError {
    try {
      return tomlParser().parseTOML(text, parserOptions);
    } catch (error) {
      if (error instanceof tomlParser().ParseError) return error;
      // The parser ran out of stack.
      if (error instanceof RangeError) this.refuse(tooDeep);
      throw error;
    }
  }

  /** Parses a statement by itself, or sets its first line aside. Returns the index of the line to go on from. */
  private readStatementAt(first: number): number {
    this.offset = this.lines[first]!.start;
    for (let last = first; last < this.lines.length; last++) {
      const { start, end } = this.lines[last]!;
      // Only a line that closes something can end a value of several lines.
      if (last > first && !/[\]}]|"""|'''/.test(this.text.slice(start, end))) continue;
      const piece = `${this.text.slice(this.offset, end)}\n`;
      if ((this.bytesParsed += piece.length) > 2 * sizeLimit || last >= mostLinesIfBroken)
        this.refuse(
          `is not valid TOML at line ${this.toml.errorLine}, and too long to read past it. Correct that line.`,
        );
      const parsed = this.parse(piece);
      if (!(parsed instanceof tomlParser().ParseError)) {
        this.add(parsed);
        return last + 1;
      }
      if (parsed.index < piece.length) break;
    }
    this.setAside(this.lines[first]!);
    return first + 1;
  }

  private setAside({ start, end, number }: Line): void {
    const written = this.text.slice(start, end).replace(/^[ \t]+/, "");
    const span = { start: end - written.length, end, line: number };
    if (written.startsWith("#")) return void this.toml.comments.push(span);
    const header = written.startsWith("[");
    if (header) this.table = guessedKey(written);
    const path = header ? this.table : [...this.table, ...guessedKey(written)];
    this.toml.statements.push({ kind: "malformed", header, path, ...span });
  }

  private add({ body: [top], comments }: AST.TOMLProgram): void {
    for (const comment of comments) this.toml.comments.push(this.span(comment.range));
    for (const node of top.body) {
      if (node.type === "TOMLTable") this.toml.statements.push(this.header(node));
      for (const pair of node.type === "TOMLTable" ? node.body : [node])
        this.toml.statements.push(this.pair(pair, this.table));
    }
  }

  private span([start, end]: AST.Range): TomlSpan {
    return { start: this.offset + start, end: this.offset + end, line: lineAt(this.lines, this.offset + start).number };
  }

  private header({ key, kind, range }: AST.TOMLTable): TomlEntry {
    const keys = this.keys(key);
    const [names, closing] = [keys.map(({ name }) => name), kind === "array" ? "]]" : "]"];
    this.table = this.shallow(kind === "array" ? [...names, arrayElement] : names);
    const end = this.text.indexOf(closing, keys.at(-1)!.end) + closing.length;
    return { kind: "header", path: this.table, keys, ...this.span(range), end };
  }

  private pair(node: AST.TOMLKeyValue, table: string[]): TomlPair {
    const keys = this.keys(node.key);
    const path = [...table, ...keys.map(({ name }) => name)];
    return { kind: "pair", path, keys, value: this.value(node.value, path), ...this.span(node.range) };
  }

  private keys({ keys }: AST.TOMLKey): Keyed["keys"] {
    return keys.map((key) => ({
      name: key.type === "TOMLBare" ? key.name : this.string(key),
      ...this.span(key.range),
    }));
  }

  private shallow(path: string[]): string[] {
    return path.length > deepest ? this.refuse(tooDeep) : path;
  }

  private value(node: AST.TOMLContentNode, path: string[]): TomlValue {
    this.shallow(path);
    const span = this.span(node.range);
    if (node.type === "TOMLArray")
      return { kind: "array", items: node.elements.map((item) => this.value(item, [...path, arrayElement])), ...span };
    if (node.type === "TOMLInlineTable")
      return { kind: "table", members: node.body.map((member) => this.pair(member, path)), ...span };
    const text = node.kind === "string" ? this.string(node) : this.text.slice(span.start, span.end);
    return { kind: node.kind, text, ...span };
  }

  /** The parser was given bytes, so a string that is not ASCII is parsed once more, as text. */
  private string({ value, range }: AST.TOMLQuoted | AST.TOMLStringValue): string {
    if (/^\p{ASCII}*$/u.test(value)) return value;
    const { start, end } = this.span(range);
    const [pair] = tomlParser().parseTOML(`key = ${decoded(this.text.slice(start, end))}`, parserOptions).body[0].body;
    return ((pair as AST.TOMLKeyValue).value as AST.TOMLStringValue).value;
  }
}

const alreadyRead = new WeakMap<Buffer, Toml>();

export function readToml(file: FileOnNode): Toml {
  if (!alreadyRead.has(file.content)) alreadyRead.set(file.content, new TomlReader(file).read());
  return alreadyRead.get(file.content)!;
}

function membersOf(value: TomlValue): TomlPair[] {
  if (value.kind === "array") return value.items.flatMap(membersOf);
  return value.kind === "table" ? value.members.flatMap((member) => [member, ...membersOf(member.value)]) : [];
}

/** Every header and pair that parses, also those inside inline tables, in the file's order. */
export function tomlEntries(file: FileOnNode): TomlEntry[] {
  return readToml(file).statements.flatMap((statement): TomlEntry[] => {
    if (statement.kind === "malformed") return [];
    return statement.kind === "pair" ? [statement, ...membersOf(statement.value)] : [statement];
  });
}

export function tomlPairs(file: FileOnNode): TomlPair[] {
  return tomlEntries(file).filter((entry) => entry.kind === "pair");
}

/** The value itself, or the items of an array. */
export function scalarsOf(value: TomlValue): TomlScalar[] {
  if (value.kind === "array") return value.items.flatMap(scalarsOf);
  return value.kind === "table" ? [] : [value];
}

export function startsWithPath(path: readonly string[], start: readonly string[]): boolean {
  return start.every((name, at) => path[at] === name);
}

export function pairAt(file: FileOnNode, path: readonly string[]): TomlPair | undefined {
  return tomlPairs(file).find((pair) => pair.path.length === path.length && startsWithPath(pair.path, path));
}

/** The file with other text in a span's place. The span's line ends stay, so that no later line changes its number. */
export function replaceSpan<File extends FileOnNode>(
  file: File,
  { start, end }: Omit<TomlSpan, "line">,
  text: string,
): File {
  const { content } = file;
  const lineEnds = content.toString("latin1", start, end).replace(/[^\r\n]/g, "");
  const padded = text.endsWith("]") ? `${text.slice(0, -1)}${lineEnds}]` : text + lineEnds;
  return { ...file, content: Buffer.concat([content.subarray(0, start), Buffer.from(padded), content.subarray(end)]) };
}

export function formatKey(path: readonly string[]): string {
  return path.map((name) => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name))).join(".");
}
