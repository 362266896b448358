import { plainQuotes, plainSpaces } from "./text.js";

/** Mends what editors do to YAML. A block's text is a node's file, so only its indentation is touched. */
export function mendYaml(lines: readonly string[], tabWidth: number): string {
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
