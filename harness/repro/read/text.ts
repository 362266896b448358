// Text for recognising and following a file. What reaches the lab is the bytes, never this.

const longestLine = 4096;

export function utf16Order(bytes: Buffer): "le" | "be" | undefined {
  const [a, b, c, d] = bytes;
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return "be";
  return undefined;
}

/** UTF-8 or UTF-16 as UTF-8, with no byte-order mark. UTF-8 is not copied. */
export function asUtf8(bytes: Buffer): Buffer {
  const order = utf16Order(bytes);
  let utf8 = bytes;
  if (order) {
    const pairs = bytes.subarray(0, bytes.length & ~1);
    utf8 = Buffer.from((order === "le" ? pairs : Buffer.from(pairs).swap16()).toString("utf16le"));
  }
  return utf8[0] === 0xef && utf8[1] === 0xbb && utf8[2] === 0xbf ? utf8.subarray(3) : utf8;
}

/** Each line with its line end, as a view of the same bytes. */
export function* byteLines(bytes: Buffer): Generator<Buffer> {
  const lineEnd = bytes.includes("\n") ? 0x0a : 0x0d;
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(lineEnd, start) + 1 || bytes.length;
    yield bytes.subarray(start, end);
    start = end;
  }
}

export function plainSpaces(text: string): string {
  return text.replace(/[\u00a0\u2007\u2009\u202f\u3000]/g, " ").replace(/[\u200b\ufeff]/g, "");
}

export function plainQuotes(text: string): string {
  return text.replace(/[“”„]/g, '"').replace(/[‘’]/g, "'");
}

/** The start of a line, since the whole can be hundreds of megabytes. */
export function lineStart(line: Buffer): string {
  return plainSpaces(line.toString("utf8", 0, longestLine)).trimEnd();
}

/** The trimmed starts of a file's first lines. */
export function skim(bytes: Buffer): string[] {
  const lines: string[] = [];
  for (const line of byteLines(asUtf8(bytes))) if (lines.push(lineStart(line).trimStart()) === 50_000) break;
  return lines;
}

export function setsProxy(bytes: Buffer): boolean {
  return skim(bytes).some((line) => !/^[#;]/.test(line) && /(https?|all|no)_proxy/i.test(line));
}

export function isFence(line: string): boolean {
  return /^\s*(```|~~~)/.test(line);
}

const prompt =
  /^(?:\([\w.-]+\) )?(?:\[[\w.-]+@[^\]]{1,200}\] ?[$#]|[\w.-]+@[\w.-]+[: ][^$#%=]{0,200}[$#%]|PS [^>]{1,200}>|[$%❯]|#(?= (?:sudo )?(?:systemctl cat|juju) ))(?: +|$)/;

/** What follows a shell's prompt, if the line starts with one. */
export function typedCommand(line: string): string | undefined {
  const found = prompt.exec(line);
  return found ? line.slice(found[0].length) : undefined;
}

export function unquote(value: string): string {
  return /^(["']).*\1$/s.test(value) ? value.slice(1, -1) : value;
}
