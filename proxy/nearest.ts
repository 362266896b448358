import { distance } from "fastest-levenshtein";

const lettersOf = (word: string): string => [...word].sort().join("");

/** How many slips of the hand lie between two words. Swapped letters count as one, and so does a missing part. */
function slipsBetween(one: string, other: string): number {
  const isPart = Math.min(one.length, other.length) > 3 && (one.includes(other) || other.includes(one));
  return Math.min(distance(one, other), isPart || lettersOf(one) === lettersOf(other) ? 1 : Infinity);
}

/** The question, with a space before it, to put after a word that is none of the choices. Empty if none is near. */
export function didYouMean(word: string, choices: readonly string[]): string {
  const [nearest] = choices
    .map((choice) => ({ choice, slips: slipsBetween(word.toLowerCase(), choice.toLowerCase()) }))
    .filter(({ choice, slips }) => slips <= Math.max(word.length, choice.length) / 3)
    .sort((a, b) => a.slips - b.slips);
  return nearest ? ` Did you mean "${nearest.choice}"?` : "";
}
