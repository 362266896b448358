import { closest } from "fastest-levenshtein";

/** The question to put after a word that is none of the choices. */
export function didYouMean(word: string, choices: readonly string[]): string {
  return `Did you mean "${closest(word, choices)}"?`;
}
