import type { LineCounter } from "yaml";
import { yaml } from "../support/libraries.js";
import { UsageError } from "../support/errors.js";
import type { Placed } from "./node-file.js";
import { mendYaml } from "./yaml-mending.js";

interface Context {
  file: string;
  lines: LineCounter;
  targets: Map<unknown, unknown>;
}

/** A value of a document, which may be absent. Aliases are followed when asked for, and never written out. */
export class YamlValue {
  private readonly node: unknown;

  constructor(
    node: unknown,
    private readonly context: Context,
    readonly line: number,
  ) {
    this.node = context.targets.get(node) ?? node;
  }

  get where(): string {
    return `${this.context.file}:${this.line}`;
  }

  get exists(): boolean {
    if (!yaml().isScalar(this.node)) return yaml().isNode(this.node);
    return this.node.type !== "PLAIN" || !/^(|~|null)$/i.test(String(this.node.value ?? ""));
  }

  get isMap(): boolean {
    return yaml().isMap(this.node);
  }

  get isList(): boolean {
    return yaml().isSeq(this.node);
  }

  get isBinary(): boolean {
    return yaml().isScalar(this.node) && this.node.tag === "tag:yaml.org,2002:binary";
  }

  private child(node: unknown, placed: unknown): YamlValue {
    const offset = yaml().isNode(placed) ? placed.range?.[0] : undefined;
    return new YamlValue(
      node,
      this.context,
      offset === undefined ? this.line : this.context.lines.linePos(offset).line,
    );
  }

  entries(): [string, YamlValue][] {
    if (!yaml().isMap(this.node)) return [];
    return this.node.items.map(({ key, value }) => [
      yaml().isScalar(key) ? String(key.value) : "",
      this.child(value, key),
    ]);
  }

  /** A single value counts as a list of one. */
  items(): YamlValue[] {
    if (yaml().isSeq(this.node)) return this.node.items.map((item) => this.child(item, item));
    return this.exists ? [this] : [];
  }

  get(key: string): YamlValue {
    const entries = this.entries();
    const named = (wanted: string): YamlValue[] =>
      entries.filter(([name]) => name === wanted).map(([, value]) => value);
    const [first, second] = named(key);
    if (first && second) throw new UsageError(`${second.where}: ${key} is also set at line ${first.line}. Keep one.`);
    if (first) return first;
    const merged = named("<<").flatMap((maps) => maps.items().map((map) => map.get(key)));
    return merged.find(({ exists }) => exists) ?? this.child(undefined, undefined);
  }

  text(): string | undefined {
    if (!this.exists) return undefined;
    if (!yaml().isScalar(this.node))
      throw new UsageError(`${this.where}: a single value is expected here, not a list or map.`);
    return this.node.source ?? String(this.node.value);
  }

  /** A list is taken as its items, joined by commas. */
  placed(): Placed | undefined {
    if (!this.exists) return undefined;
    const value = this.items().map((item) => item.text()?.trim());
    return { value: value.join(","), file: this.context.file, line: this.line };
  }

  isTrue(): boolean {
    return /^(true|yes|on)$/i.test(this.text() ?? "");
  }
}

/** Ties each alias to its anchor, and refuses a document that would be too large with them written out. */
function resolveAliases(contents: unknown, { file, lines, targets }: Context, mostValues: number): void {
  const anchors = new Map<string, unknown>();
  const sizes = new Map<unknown, number>();
  function sizeOf(node: unknown): number {
    if (yaml().isPair(node)) return sizeOf(node.key) + sizeOf(node.value);
    if (!yaml().isNode(node)) return 0;
    const where = (): string => `${file}:${lines.linePos(node.range?.[0] ?? 0).line}`;
    let size = 1;
    if (yaml().isAlias(node)) {
      if (!anchors.has(node.source)) throw new UsageError(`${where()}: a value that starts with * needs quotes.`);
      targets.set(node, anchors.get(node.source));
      size = sizes.get(anchors.get(node.source)) ?? Infinity;
    } else if (node.anchor) anchors.set(node.anchor, node);
    if (yaml().isCollection(node)) for (const item of node.items) size += sizeOf(item);
    if (size > mostValues)
      throw new UsageError(`${where()}: its aliases expand past the limit of ${mostValues} values.`);
    sizes.set(node, size);
    return size;
  }
  sizeOf(contents);
}

interface ParsedYaml {
  lines: LineCounter;
  contents: unknown[];
  errors: { code: string; line: number }[];
}

function parse(text: string): ParsedYaml {
  const lines = new (yaml().LineCounter)();
  const options = { lineCounter: lines, schema: "failsafe", uniqueKeys: false, prettyErrors: false } as const;
  const documents = [...yaml().parseAllDocuments(text, { ...options, logLevel: "silent" })];
  const errors = documents.flatMap((document) => document.errors.slice(0, 5));
  return {
    lines,
    contents: documents.map(({ contents }) => contents),
    errors: errors.map(({ code, pos }) => ({ code, line: lines.linePos(pos[0]).line })),
  };
}

/** Where some lines are indented by tabs and others by spaces, a tab's width decides which key a line belongs to. */
function parseMended(lines: readonly string[]): ParsedYaml {
  const widths = lines.some((line) => line.includes("\t")) ? [2, 4, 8] : [2];
  const readings = widths.map((width) => parse(mendYaml(lines, width)));
  const valid = readings.filter(({ errors }) => errors.length === 0);
  const line = lines.findIndex((text) => /^ *\t\s*[^\s#]/.test(text)) + 1;
  const isMixed = line > 0 && lines.some((text) => /^ +[^\s#]/.test(text));
  if (isMixed && new Set(valid.map(({ contents }) => JSON.stringify(contents))).size > 1)
    return { ...valid[0]!, errors: [{ code: "TAB_AS_INDENT", line }] };
  return valid[0] ?? readings.at(-1)!;
}

const causes: Record<string, string> = {
  BAD_INDENT: "the indentation is wrong, or a bracket is left open",
  BLOCK_AS_IMPLICIT_KEY: "the indentation is wrong, or a value with a colon lacks quotes",
  TAB_AS_INDENT: "a line is indented with a tab",
  MISSING_CHAR: "a quote, colon, dash or comma is missing",
  MULTILINE_IMPLICIT_KEY: "a key lacks its colon, or a long line was wrapped",
};

interface YamlFile {
  /** None, if it has errors. */
  documents: YamlValue[];
  /** In our own words, since the parser's can quote the file, and so a secret. */
  errors: { line: number; cause: string }[];
}

/** `mostValues` counts with every alias written out. Without `mend`, tabs and curly quotes stay. */
export function readYaml(file: string, lines: readonly string[], { mostValues = 100_000, mend = true } = {}): YamlFile {
  try {
    const parsed = mend ? parseMended(lines) : parse(lines.join("\n"));
    const causeOf = (code: string): string => causes[code] ?? code.toLowerCase().replaceAll("_", " ");
    const errors = parsed.errors.map(({ code, line }) => ({ line, cause: causeOf(code) }));
    if (errors.length > 0) return { documents: [], errors };
    const context = { file, lines: parsed.lines, targets: new Map() };
    for (const contents of parsed.contents) resolveAliases(contents, context, mostValues);
    return { documents: parsed.contents.map((contents) => new YamlValue(contents, context, 1)), errors };
  } catch (error) {
    if (error instanceof RangeError) throw new UsageError(`${file}: it is nested too deeply to be read as YAML.`);
    throw error;
  }
}
