// Logs that a tool has exported as JSON, YAML or CSV. Each value is read as the plain entry that it once was.
import type { Info } from "csv-parse/sync";
import type { CST as Tokens } from "yaml";
import { csv, yaml } from "../../../support/libraries.js";
import { runtimesOpening } from "./error-words.js";

/** The lines of one value, and the line of the log on which it starts. */
export interface ExportedValue {
  line: number;
  text: string;
}

type RecordFields = Record<string, unknown>;

const deepest = 200;
/** The fields of a structured entry that only make sense together. */
const entryFields = ["level", "msg", "err", "error", "image", "host"];

function parsedJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function textsOf(value: unknown, depth = 0): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  if (depth > deepest) return [JSON.stringify(value)];
  const fields = value as RecordFields;
  const { MESSAGE: message, SYSLOG_IDENTIFIER: speaker, msg, err, error, cmd } = fields;
  if (message) {
    // journalctl gives a message with control characters as a list of bytes.
    const texts = Array.isArray(message) ? [Buffer.from(message).toString()] : textsOf(message, depth + 1);
    return texts.map((text) => (typeof speaker === "string" ? `${speaker}[1]: ${text}` : text));
  }
  if (typeof msg === "string" && typeof (err ?? error) === "string") {
    const present = entryFields.filter((name) => typeof fields[name] === "string");
    const written = (name: string): string => JSON.stringify(fields[name]).replace(/^"(\w+)"$/, "$1");
    return [present.map((name) => `${name}=${written(name)}`).join(" ")];
  }
  // Ansible's command announces the pull, and may stand after its output.
  const words = cmd ? textsOf(cmd, depth + 1).join(" ") : undefined;
  const command = words === undefined ? [] : [`+ ${words.replaceAll("\n", " ")}`];
  const rest = Object.entries(fields).filter(([name]) => !/^(cmd|invocation|env|std(out|err)_lines)$/.test(name));
  return [...command, ...rest.flatMap(([, inner]) => textsOf(inner, depth + 1))];
}

/**
 * The strings of the JSON on one line: a whole document after any prefix, or one member of a pretty one. Going by
 * lines also reads documents that follow each other, or that were pasted in part.
 */
export function jsonTextsIn(line: string): string[] | undefined {
  const member = line.trim().replace(/,$/, "");
  const pretty = /^".*"$/s.test(member) && (parsedJson(`{${member}}`) ?? parsedJson(member));
  if (pretty) return textsOf(pretty);
  const start = line.search(/(\[ ?)?\{ ?"/);
  const prefix = line.slice(0, start);
  // JSON within an error is a server's answer.
  if (start < 0 || prefix.search(runtimesOpening) >= 0) return undefined;
  const document = parsedJson(line.slice(start, line.lastIndexOf(line[start] === "[" ? "]" : "}") + 1));
  const speaker = /\S{1,60}\[\d+\]: $/.exec(prefix.slice(-80))?.[0] ?? "";
  return document === undefined ? undefined : textsOf(document).map((text) => speaker + text);
}

/** The lexer alone is used, since it takes a document of any size, and one that was pasted in part. */
function* yamlValues(log: string): Generator<ExportedValue> {
  const { CST, Lexer } = yaml();
  let line = 1;
  let previous = "";
  let header: string | undefined;
  for (const source of new Lexer().lex(log)) {
    const type = previous === CST.SCALAR ? "scalar" : CST.tokenType(source);
    if (type === "block-scalar-header") header = source;
    if (source !== CST.SCALAR && /^(|single-quoted-|double-quoted-)scalar$/.test(type ?? "")) {
      const token = { type, source, offset: 0, indent: 0 } as Tokens.FlowScalar;
      const folded = header?.startsWith(">") ? source.replace(/\s*\n\s*/g, " ") : source;
      yield { line, text: header ? folded : CST.resolveAsScalar(token, false, () => undefined).value };
      header = undefined;
    }
    line += source.split("\n").length - 1;
    previous = source;
  }
}

function csvValues(log: string, delimiter: string): ExportedValue[] {
  const options = { delimiter, info: true, relax_column_count: true, relax_quotes: true, bom: true };
  const rows = csv().parse(log, options) as unknown as { record: string[]; info: Info }[];
  return rows.flatMap(({ record }, at) => record.map((text) => ({ line: (rows[at - 1]?.info.lines ?? 0) + 1, text })));
}

/** Undefined unless the whole log is YAML or CSV. A title or a command may stand above either. */
export function exportedValues(log: string): Iterable<ExportedValue> | undefined {
  const head = log.slice(0, 4096);
  if (/^(- )?(apiVersion|items|status):( [\w./]+)?\r?$/m.test(head) && !/\w\[\d+\]: |^Events:/m.test(log))
    return yamlValues(log);
  const header = head
    .split(/[\r\n]+/, 6)
    .find(
      (line) =>
        /^[\w@."' ()/\ufeff-]*([,;\t][\w@."' ()/-]*)+$/.test(line) &&
        /message|\b(log|line|msg|_raw|content)\b|payload/i.test(line),
    );
  if (!header) return undefined;
  try {
    return csvValues(log, /[,;\t]/.exec(header)![0]);
  } catch {
    // An export that was cut within a value is still a text with errors in it.
    return undefined;
  }
}
