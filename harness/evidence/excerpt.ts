// The node's agent leaves this mark where it cut a long word. It holds the number of bytes left out.
// eslint-disable-next-line no-control-regex
const cutMark = /\x01(\d+)\x01/g;

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} bytes`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(0)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

/** The size in bytes that the text had before it was abridged. */
export function abridgedLength(text: string): number {
  const leftOut = [...text.matchAll(cutMark)].reduce((sum, [, count]) => sum + Number(count), 0);
  return Buffer.byteLength(text.replace(cutMark, "")) + leftOut;
}

export function matchesAbridged(abridged: string, whole: string): boolean {
  const [start = ""] = abridged.split(cutMark);
  return whole.startsWith(start) && Buffer.byteLength(whole) === abridgedLength(abridged);
}

/** The text, or its start and its size. It is cut between words, since half a secret would escape redaction. */
export function excerpt(text: string, limit = 200): string {
  const [start = ""] = text.split(cutMark, 1);
  if (start === text && text.length <= limit) return text;
  return `${wholeWords(start.slice(0, limit))}… (${formatBytes(abridgedLength(text))})`;
}

export function wholeWords(start: string): string {
  const end = Math.max(...[" ", "\n", ","].map((separator) => start.lastIndexOf(separator)));
  return start.slice(0, end + 1);
}

export function lastLines(text: string, count: number): string {
  return text.trimEnd().split("\n").slice(-count).join("\n");
}
