/** Spells words so that a POSIX shell reads each back as it is. */
export function shellWords(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w@%+:,./-][\w@%+:,./=-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}
