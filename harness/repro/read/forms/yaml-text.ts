import { isUtf8 } from "node:buffer";
import { UsageError } from "../../../errors.js";
import { pastLimit, sizeInWords, type Limits } from "../limits.js";
import { isFence, typedCommand } from "../text.js";
import { asUtf8, plainQuotes, plainSpaces } from "../../../formats/text.js";
import type { InputFile } from "./form.js";

/** A wrapper's lines under their own numbers. Prompts, fences and the prose around fences become blank or `---`. */
export function wrapperLines({ label, content }: InputFile, limits: Limits): string[] {
  if (content.length > limits.yamlBytes) throw pastLimit(label, `it is larger than ${sizeInWords(limits.yamlBytes)}`);
  const bytes = asUtf8(content);
  const text = isUtf8(bytes) ? bytes.toString() : fromWindows1252(bytes);
  const lines = text.replace(/\cZ$/, "").split(/\r{0,2}\n|\r/);
  const nul = lines.findIndex((line) => line.includes("\0"));
  if (nul >= 0) throw new UsageError(`${label}:${nul + 1}: it has a NUL byte. Save it as UTF-8 text.`);

  const fences = (line: string): boolean => !/^\s/.test(line) && isFence(line);
  let outside = lines.filter(fences).length > 1;
  const fenced = outside;
  return lines.map((line) => {
    if (fences(line) && fenced) outside = !outside;
    if (fences(line) || typedCommand(plainSpaces(line)) !== undefined) return "---";
    // A note that someone added to JSON.
    return outside || line.startsWith("//") ? "" : line;
  });
}

function fromWindows1252(bytes: Buffer): string {
  return bytes.toString("latin1").replace(/[\x91-\x94]/g, (quote) => "‘’“”"[quote.charCodeAt(0) - 0x91]!);
}

/** Mends what editors do to YAML. A block's text is a node's file, so only its indentation is touched. */
export function mendYaml(lines: string[], tabWidth: number): string {
  const spaces = (indent: string): string => plainSpaces(indent).replaceAll("\t", " ".repeat(tabWidth));
  let block: { parent: number; indent?: number } | undefined;

  function mend(line: string): string {
    const lead = /^\s*/.exec(line)![0];
    const depth = spaces(lead).length;
    if (block && lead === line) return block.indent === undefined ? "" : spaces(line);
    if (block && depth > block.parent) {
      block.indent ??= depth;
      let cut = 0;
      for (let width = 0; cut < lead.length && width < block.indent;) width += spaces(lead[cut++]!).length;
      return spaces(lead.slice(0, cut)) + line.slice(cut);
    }
    const rest = line.slice(lead.length);
    const quoted = /^(?:- )?content: +["']/.test(rest);
    const mended =
      spaces(lead) + (quoted ? rest : plainSpaces(rest).replace(/(?<=^|[\s:,[{])[“„‘][^“„‘”’]*[”’]/g, plainQuotes));
    const opensBlock = /:[ \t]+(?:[!&]\S{1,80} +)?[|>][-+\d]{0,2}[ \t]*(?:#.*)?$/.test(mended.slice(0, 300));
    block = opensBlock ? { parent: /^[ -]*/.exec(mended)![0].length } : undefined;
    return mended;
  }
  return lines.map(mend).join("\n");
}
