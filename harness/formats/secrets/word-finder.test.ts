import fc from "fast-check";
import { expect, test } from "vitest";
import { WordFinder, wordsIn } from "./word-finder.js";

const letters = (minLength, maxLength) => fc.string({ unit: fc.constantFrom(..."abé"), minLength, maxLength });
const covered = (spans) => new Set(spans.flatMap(({ start, end }) => [...Array(end).keys()].slice(start)));

test("finds what a plain search finds, as words are added", () => {
  const property = fc.property(fc.array(letters(1, 5)), letters(0, 40), (words, text) => {
    const finder = new WordFinder();
    const expected = [];
    for (const word of words) {
      finder.add(word);
      for (let start = 0; start < text.length; start++)
        if (text.startsWith(word, start)) expected.push({ start, end: start + word.length });
      expect(covered(finder.spansIn(text))).toEqual(covered(expected));
    }
    expect(wordsIn(text, words)).toEqual(new Set(words.filter((word) => text.includes(word))));
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});
