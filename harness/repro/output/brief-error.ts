import { wholeWords } from "../../evidence/excerpt.js";

const [keptAtStart, keptAtEnd] = [100, 300];

/** A redacted error on one line. A long one loses its middle, since Go wraps errors from the left and the cause comes last. */
export function briefError(error: string): string {
  const line = error.trim().replace(/\s*\n\s*/g, " ");
  if (line.length <= keptAtStart + keptAtEnd) return line;
  return `${wholeWords(line.slice(0, keptAtStart))}… ${line.slice(-keptAtEnd).replace(/^\S* /, "")}`;
}
