import { readToml, type TomlSpan, type TomlPair, type TomlStatement, type TomlValue } from "../../formats/toml.js";
import type { FileDraft } from "./draft.js";
import { fixedNames, allowedAs, type KeyPattern } from "./toml-keys.js";

export interface TomlRules {
  keys: readonly KeyPattern[];
  /** For the string of an allowed setting. */
  keepsString(path: readonly string[], text: string): boolean;
  /** Top-level keys of which no malformed line is kept. */
  mustParse: string[];
}

/** Strings whose end every TOML parser finds in the same place. */
// eslint-disable-next-line no-control-regex
const plainString = /^(?:"(?:[^"\\\x00-\x1f]|\\["\\tnr])*"|'[^'\x00-\x1f]*'|("""|''')[\w\s.:/@*+-]*\1)$/;

class TomlCleaner {
  private readonly text: string;
  /** The file, with a space for each byte that goes. */
  readonly output: Buffer;
  private readonly keys: readonly KeyPattern[];

  /** In a file that is not `valid`, a parser may take a value for keys, or put a key in another table. */
  constructor(
    private readonly draft: FileDraft,
    private readonly rules: TomlRules,
    private readonly valid: boolean,
  ) {
    this.text = draft.content.toString("latin1");
    this.output = Buffer.from(draft.content);
    this.keys = valid ? rules.keys : fixedNames(rules.keys);
  }

  clean(): void {
    const { statements, comments } = readToml(this.draft);
    for (const comment of comments) this.blank(comment);
    let inForeignTable = false;
    for (const statement of statements) {
      const header = statement.kind === "header" || (statement.kind === "malformed" && statement.header);
      const kept: boolean = (header || !inForeignTable) && this.keeps(statement);
      // A table's keys go with its header, or they would join the table above.
      if (!kept) this.blank(statement);
      if (header) inForeignTable = !kept;
    }
  }

  private blank({ start, end }: Pick<TomlSpan, "start" | "end">): void {
    for (let at = start; at < end; at++) if (!"\r\n".includes(this.text[at]!)) this.output[at] = 0x20;
  }

  private keeps(statement: TomlStatement): boolean {
    const place = allowedAs(statement.path, this.keys);
    if (statement.kind === "header") return place === "table";
    if (statement.kind === "pair") return this.keepsPair(statement);
    const written = this.text.slice(statement.start, statement.end);
    if (this.valid || /[\\{#]|"""|'''/.test(written)) return false;
    if (statement.header) return place === "table" && /^\[[^[\]=]*\]*\s*$/.test(written);
    return place === "setting" && !this.rules.mustParse.includes(statement.path[0]!) && /^[^=]*=?[^=]*$/.test(written);
  }

  private keepsPair({ path, value }: TomlPair): boolean {
    const place = allowedAs(path, this.keys);
    if (value.kind === "table") {
      if (place === "table") this.sift(value, value.members, (member) => this.keepsPair(member));
      return place === "table";
    }
    if (value.kind === "array" && allowedAs([...path, "[]"], this.keys) === "table") {
      const tables = value.items.filter((item) => item.kind === "table");
      if (tables.length < value.items.length) return false;
      for (const table of tables) this.sift(table, table.members, (member) => this.keepsPair(member));
      return true;
    }
    if (place !== "setting") return false;
    if (value.kind !== "array") return this.keepsPlain(path, value);
    this.sift(value, value.items, (item) => this.keepsPlain(path, item));
    return true;
  }

  private keepsPlain(path: readonly string[], value: TomlValue): boolean {
    if (value.kind !== "string") return value.kind !== "array" && value.kind !== "table";
    if (!plainString.test(this.text.slice(value.start, value.end))) return false;
    if (!this.valid && /[=[{]/.test(value.text)) return false;
    return this.rules.keepsString(path, value.text);
  }

  /** Blanks the parts of a list that are not kept, each with its comma. */
  private sift<Part extends TomlSpan>(list: TomlSpan, parts: readonly Part[], keeps: (part: Part) => boolean): void {
    const kept = parts.map(keeps);
    const last = kept.lastIndexOf(true);
    parts.forEach(({ start, end }, at) => {
      const upToNext = parts[at + 1]?.start ?? list.end - 1;
      if (!kept[at]) this.blank({ start, end: upToNext });
      else if (at === last && at < parts.length - 1) this.blank({ start: end, end: upToNext });
    });
  }
}

/** Keeps the allowed settings. A file that does not parse still does not. */
export function cleanToml(draft: FileDraft, rules: TomlRules): void {
  const { errorLine } = readToml(draft);
  const cleaner = new TomlCleaner(draft, rules, errorLine === undefined);
  cleaner.clean();
  const { output } = cleaner;

  const lostItsError = errorLine && !readToml({ path: draft.path, content: output }).errorLine;
  const marked = lostItsError ? draft.lines[errorLine - 1] : undefined;
  for (const line of draft.lines) {
    const bytes = output.toString("latin1", line.start, line.end);
    const empty = /^ *$/.test(bytes);
    if (line === marked) draft.replace(line.start, line.end, empty ? "?" : `?${bytes}`);
    else if (bytes === draft.head(line, Infinity)) continue;
    else if (empty) draft.blank(line);
    else draft.replace(line.start, line.end, bytes);
  }
}
