// What the author of a TOML file that does not parse meant by it.
import type { FileOnNode } from "../node-file.js";
import { asUtf8, decodeText, plainText } from "../text.js";
import { readToml, replaceSpan } from "../toml.js";

/** The usual slips in a line, each undone: a word processor's quotes, a missing bracket, a value with no quotes. */
export const lineRepairs: ((text: string) => string)[] = [
  (text) => text.replace(/[“”‘’](\d+|true|false)[“”‘’]/, "$1"),
  plainText,
  (text) => plainText(text).replace(/^(\s*\[[^\]]*)$/, "$1]"),
  (text) => plainText(text).replace(/^(\s*[\w-]+\s*=\s*\[[^\]]*)$/, "$1]"),
  (text) => plainText(text).replace(/^(\s*[\w-]+)\s*[=:]\s*["']?([^"'[\]\s]+)["']?\s*$/, '$1 = "$2"'),
];

/** The file with each slip undone, under the same line numbers. */
export function intendedToml({ path, content }: FileOnNode): FileOnNode {
  const parses = (bytes: Buffer): boolean => readToml({ path, content: bytes }).errorLine === undefined;
  const saved = asUtf8(content);
  if (parses(saved)) return { path, content: saved };
  const plain = { path, content: Buffer.from(plainText(decodeText(content))) };
  const refused = readToml(plain).statements.filter(({ kind }) => kind === "malformed");
  return refused.reduceRight((file, line) => {
    const written = plain.content.toString("utf8", line.start, line.end);
    const mended = lineRepairs
      .map((repair) => repair(written))
      .find((one) => one !== written && parses(Buffer.from(one)));
    return mended === undefined ? file : replaceSpan(file, line, mended);
  }, plain);
}
