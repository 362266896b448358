// A wrapper is YAML, JSON or a table that holds a node's settings. It is often pasted, so all around it is blanked.
import { UsageError } from "../../../support/errors.js";
import { isCutAtScreenEdge, isFence, pagerStatus, withoutLineNumbers } from "../../../formats/terminal.js";
import { readYaml, type YamlValue } from "../../../formats/yaml.js";
import type { Intake } from "../intake.js";
import { pastLimit, sizeInWords, type ReadLimits } from "../limits.js";
import { isProse } from "../paste/line-kinds.js";
import { pastedLines, type PastedLine } from "../paste/lines.js";
import { typedAt } from "../paste/prompt.js";
import type { InputFile } from "./form.js";

const keyOrRow = /^[\s\d]*(- )?["'“]?[a-z][\w-]*["'”]?(:(\s|$)|\s{2})/;

function damageAt({ text }: PastedLine): string | undefined {
  if (text.includes("\0") || /^[^#]*\ufffd/.test(text)) return "this is not UTF-8 text. Save the file as UTF-8";
  if (pagerStatus(text) === "more") return "the pager had not come to its end. Ask for the file itself";
  const isCut = isCutAtScreenEdge(text) && !/: +>$|^\s*#/.test(text) && /proxy/i.test(text);
  return isCut ? "a pager has cut this line at the edge of the screen. Ask for the file itself" : undefined;
}

/** In a mail, the wrapper is quoted as deeply as most keys are. */
function depthOfKeys(lines: PastedLine[]): number {
  const counts = new Map<number, number>();
  for (const { text, quoteDepth } of lines)
    if (keyOrRow.test(text) || /^[{[]/.test(text)) counts.set(quoteDepth, (counts.get(quoteDepth) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0] ?? 0;
}

/** A wrapper's lines under their own numbers. Prompts, fences and prose become blank or `---`. */
export function wrapperLines({ label, content }: InputFile, limits: ReadLimits): string[] {
  if (content.length > limits.yamlBytes) throw pastLimit(label, `it is larger than ${sizeInWords(limits.yamlBytes)}`);
  const lines = pastedLines(content, limits.yamlBytes);
  const depth = depthOfKeys(lines);
  const fences = ({ text }: PastedLine): boolean => !/^\s/.test(text) && isFence(text);
  const fenced = lines.filter(fences).length > 1;
  let outside = fenced;
  const kept = lines.map((line) => {
    const { text, raw, number, quoteDepth } = line;
    if (fences(line) && fenced) outside = !outside;
    if (fences(line) || typedAt(text) || pagerStatus(text) === "end") return "---";
    const isRemark =
      text.startsWith("//") || (isProse(text) && !keyOrRow.test(text) && !/^[\s-]|^Attribute /.test(text));
    if (outside || quoteDepth !== depth || isRemark) return "";
    const damage = damageAt(line);
    if (damage) throw new UsageError(`${label}:${number}: ${damage}.`);
    return raw.replace(/\r{1,2}$/, "");
  });
  const unnumbered = withoutLineNumbers(kept.map((line) => (line === "---" ? "" : line)));
  return unnumbered.map((line, index) => (kept[index] === "---" ? "---" : line));
}

/** If the file is broken it has no documents, and the problems are noted. */
export function documentsOf(file: InputFile, intake: Intake, lines = wrapperLines(file, intake.limits)): YamlValue[] {
  const { documents, errors } = readYaml(file.label, lines, { mostValues: intake.limits.yamlValues });
  for (const { line, cause } of errors)
    intake.problem(`${file.label}:${line}`, `this is not valid YAML: ${cause}. Correct it, or ask for the original.`);
  return documents;
}
