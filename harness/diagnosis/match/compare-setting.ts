// Compares a written setting's tables, key and value with those of a spelling.
import { decodeText } from "../../formats/text.js";
import { formatKey } from "../../formats/toml.js";
import { compareAddress, exactFit, isMeantAsKey, isPlaceholder, isTypo, combinedFit } from "./compare-words.js";
import { nearestOf, slipped, type Fit, type Search } from "./compare-words.js";
import type { Written } from "./spelling.js";
import { holdingOf, writtenBeside } from "./written.js";

const lineOf = ({ file }: Written, line = 0): string => decodeText(file.content).split("\n", line).at(-1) ?? "";

/** The line on which a part of the setting's path is written. */
export function lineOfName(written: Written, name: string, depth: number): number | undefined {
  const { path, keyLines = [], line } = written;
  if (depth === path.length - 1) return keyLines.at(-1) ?? line;
  const word = new RegExp(String.raw`(?<![\w-])${name.replace(/\W/g, "\\$&")}(?![\w-])`);
  return keyLines.find((one) => word.test(lineOf(written, one))) ?? line;
}

const atLine = (fit: Fit, line: number | undefined): Fit => ({
  ...fit,
  slips: fit.slips.map((slip) => ({ ...slip, line })),
});

function compareValue(written: Written, pattern: string, search: Search): Fit | undefined {
  const { value, line } = written;
  if (!value) return undefined;
  if (pattern.endsWith("*")) return value.toUpperCase().startsWith(pattern.slice(0, -1)) ? exactFit : undefined;
  if (isPlaceholder(pattern)) {
    const fit = compareAddress(value, pattern, search);
    return fit && atLine(fit, line);
  }
  if (value.toLowerCase() !== pattern && !(pattern === "true" && /^(yes|on)$/i.test(value))) return undefined;
  const quoted = /^(true|false)$/.test(pattern) && /(["'])(true|false)\1/i.exec(lineOf(written, line))?.[0];
  return quoted && !written.isFlag ? atLine(slipped("quoting", quoted, pattern), line) : exactFit;
}

/** The parsers of TOML take a key in any case. */
function compareLiteral(name: string, right: string, isKey: boolean, isToml: boolean): Fit | undefined {
  if (name === right || (isToml && name.toLowerCase() === right.toLowerCase())) return exactFit;
  if (isKey) return isMeantAsKey(name, right) ? slipped("key", name, right) : undefined;
  return isTypo(name, right) ? slipped("table", name, right) : undefined;
}

/** Lines the two paths up, so that a table may be missing, extra or another. A table's spelling takes any key below it. */
function comparePath(written: Written, pattern: string[][], search: Search): Fit | undefined {
  const { path } = written;
  const isTable = search.spelling.value === undefined;
  const isToml = holdingOf(written.file) === "toml";
  const rightPath = formatKey(pattern.map(([usual]) => usual!));
  const wrongTable = slipped("table", "", rightPath, false);

  function compareNames(at: number, depth: number, count: number): Fit | undefined {
    const name = path.slice(depth, depth + count).join(".");
    const isKey = !isTable && at === pattern.length - 1;
    const fit = nearestOf(
      pattern[at]!.map((right) =>
        isPlaceholder(right) ? compareAddress(name, right, search) : compareLiteral(name, right, isKey, isToml),
      ),
    );
    if (!fit || count === 1) return fit;
    // Without quotes, TOML takes each dot of a name for another table.
    return fit.slips.length === 0 && !fit.mirror ? combinedFit(fit, slipped("quoting", name, name)) : undefined;
  }

  const known = new Map<string, Fit | undefined>();
  function from(at: number, depth: number): Fit | undefined {
    if (at === pattern.length) return isTable || depth === path.length ? exactFit : undefined;
    if (depth === path.length) return undefined;
    if (known.has(`${at} ${depth}`)) return known.get(`${at} ${depth}`);
    const mostNames = isToml ? path.length - depth : 1;
    const aligned = Array.from({ length: mostNames }, (_, extra) => {
      const fit = compareNames(at, depth, extra + 1);
      const rest = fit && from(at + 1, depth + extra + 1);
      return rest && combinedFit({ ...fit, slips: fit.slips.map((slip) => ({ ...slip, depth })) }, rest);
    });
    // A host is never passed over, since it tells whose setting this is.
    const skipped = [
      at < pattern.length - 1 && !pattern[at]!.some(isPlaceholder) ? from(at + 1, depth) : undefined,
      /^io\.|^[\w-]+$/.test(path[depth]!) ? from(at, depth + 1) : undefined,
    ].map((rest) => (!rest || rest.slips.includes(wrongTable.slips[0]!) ? rest : combinedFit(wrongTable, rest)));
    known.set(`${at} ${depth}`, nearestOf([...aligned, ...skipped]));
    return known.get(`${at} ${depth}`);
  }

  const fit = from(0, 0);
  const slips = fit?.slips.map((slip) => ({
    ...slip,
    line: slip.depth === undefined ? written.line : lineOfName(written, slip.written, slip.depth),
  }));
  return slips && { ...fit, slips };
}

function compareBeside(written: Written, search: Search): Fit | undefined {
  const { beside } = search.spelling;
  if (!beside) return exactFit;
  const members = writtenBeside(written, beside.up);
  for (const right of beside.keys) {
    const exact = members.find(({ path }) => path.at(-1) === right);
    const member = exact ?? members.find(({ path }) => isTypo(path.at(-1)!, right));
    if (!member) continue;
    const ofValue = compareValue(member, beside.value, search);
    const ofKey = exact ? exactFit : atLine(slipped("key", member.path.at(-1)!, right), member.line);
    return ofValue && combinedFit(ofKey, ofValue);
  }
  return undefined;
}

export function compareSetting(written: Written, search: Search): Fit | undefined {
  const { path, value } = search.spelling;
  if (!path || written.path.length === 0) return !path && written.path.length === 0 ? exactFit : undefined;
  const pattern = path.filter((part) => part !== "[]").map((part) => [part].flat());
  const ofValue = value === undefined ? exactFit : compareValue(written, value, search);
  const ofPath = ofValue && comparePath(written, pattern, search);
  const ofBeside = ofPath && compareBeside(written, search);
  return ofBeside && combinedFit(ofPath, ofBeside, ofValue);
}
