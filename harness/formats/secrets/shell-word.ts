// Reads one word of a command that may stand anywhere: in a script, in a log, or within another command's quotes.

export interface ShellWord {
  /** Where `secret` starts. */
  start: number;
  /** As it is written, less the quotes around it. */
  secret: string;
  /** What the program gets. */
  meaning: string;
  /** The shell puts something else in its place, such as a variable's value. */
  isExpansion: boolean;
  end: number;
}

const quoted = String.raw`\$?'[^'\n]*'|"[^"\\\n]*(?:\\.[^"\\\n]*)*"`;
const expansion = String.raw`\$\([^()\n]*\)|\$?\{\{[^{}\n]*\}\}`;
const unquoted = String.raw`[^\s"'\\;|&<>()\x60$]+|\$|\\(?!"(?!\w))[^\r\n]`;
/** A comma ends an array's item. A later quote that a space follows is taken to close a command around this one. */
const word = new RegExp(
  String.raw`\\"[^"\n]*\\"|(?:${quoted})(?=[,\]])|(?:${quoted}|${expansion}|${unquoted})(?:${expansion}|(?!["'][\s,;)\]])(?:${quoted})|${unquoted}){0,4096}`,
  "y",
);
const quoting = new RegExp(String.raw`${quoted}|\\.`, "g");
const outerQuotes = /^(?:\$?(')|(\\?")).*(?:\1\2)$/;

function unquote(piece: string): string {
  if (piece.startsWith("\\")) return piece.slice(1);
  const inner = piece.slice(piece.startsWith("$") ? 2 : 1, -1);
  return piece.startsWith("'") ? inner : inner.replace(/\\([\\"'$`])/g, "$1");
}

export function shellWordAt(text: string, at: number): ShellWord | undefined {
  word.lastIndex = at;
  const written = word.exec(text)?.[0];
  if (written === undefined) return undefined;
  const [, single, double] = outerQuotes.exec(written) ?? [];
  const closing = (single ?? double ?? "").length;
  const opening = single && written.startsWith("$") ? 2 : closing;
  const secret = written.slice(opening, written.length - closing);
  return {
    start: at + opening,
    secret,
    meaning: closing === 2 ? secret : written.replace(quoting, unquote),
    isExpansion: /^\$?\{\{/.test(secret) || (!single && isExpansion(secret)),
    end: at + written.length,
  };
}

export function isExpansion(written: string): boolean {
  return /^\$(?:[A-Za-z_]\w*|\d|\{[\w:?]+\}|\(.*\))$/.test(written);
}
