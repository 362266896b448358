// The ways in which a fix respells a login, each as pullrig does it and as a command does it to the node's real one.

export interface TextFilter {
  /** Each character is one byte. */
  apply: (text: string) => string;
  /** It holds no single quote. */
  command: string;
}

function percentEncoding(kept: string): TextFilter {
  const hex = (byte: string): string => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  const table = String.raw`for(i=1;i<256;i++)h[sprintf(\"%c\",i)]=sprintf(\"%%%02X\",i)`;
  const loop = String.raw`for(i=1;i<=length;i++){c=substr(\$0,i,1);printf \"%s\",(c~/[${kept}]/?c:h[c])}`;
  return { apply: (text) => text.replace(new RegExp(`[^${kept}]`, "g"), hex), command: `awk "{${table};${loop}}"` };
}

const unreserved = "0-9A-Za-z_.!~*-";
const halve: TextFilter = { apply: (text) => text.replaceAll("%%", "%"), command: "sed s/%%/%/g" };
const unescape: TextFilter = {
  apply: (text) => text.replace(/\\(.)/g, "$1"),
  command: String.raw`sed -E "s/[\\](.)/\1/g"`,
};
const encode = percentEncoding(unreserved);
const double: TextFilter = { apply: (text) => text.replaceAll("%", "%%"), command: "sed s/%/%%/g" };
const escape: TextFilter = {
  apply: (text) => text.replace(/["\\]/g, "\\$&"),
  command: String.raw`sed "s/[\"\\]/\\\\&/g"`,
};

const chains = [[halve], [unescape], [encode, percentEncoding(`%${unreserved}`)], [double]]
  .reduce<TextFilter[][]>(
    (sofar, stage) => sofar.flatMap((chain) => [chain, ...stage.map((one) => [...chain, one])]),
    [[]],
  )
  .sort((one, other) => one.length - other.length);

/** The fewest filters that make one spelling of the other. */
export function respelling(from: string, to: string): TextFilter[] | undefined {
  const inCapitals = (text: string): string => text.replace(/%[\da-f]{2}/g, (escape) => escape.toUpperCase());
  const gives = (chain: TextFilter[]): string => chain.reduce((text, { apply }) => apply(text), from);
  return chains.find((chain) => inCapitals(gives(chain)) === inCapitals(to));
}

const isOfUnit = (line: string): boolean => /^\s*(Default)?Environment\s*=/.test(line);

/** For a login whose mask does not show its percent signs, as it goes from one line to another. */
export function respellingBetween(from: string, to: string): TextFilter[] {
  return isOfUnit(from) === isOfUnit(to) ? [] : [isOfUnit(to) ? double : halve];
}

/** For a login as the customer types it, which is to stand in a URL or else in double quotes. */
export function spellingIn(line: string): TextFilter[] {
  if (!/\/\/.*@/.test(line)) return [escape];
  return isOfUnit(line) ? [encode, double] : [encode];
}
