import { expect, test } from "vitest";
import { didYouMean } from "./nearest.js";

const choices = ["via", "env", "as", "deadline", "clientTimeout"];

test.each([
  ["vai", "via"],
  ["ENV", "env"],
  ["dedline", "deadline"],
  ["timeout", "clientTimeout"],
])("%s is near %s", (word, choice) => expect(didYouMean(word, choices)).toBe(` Did you mean "${choice}"?`));

test.each(["cwd", "user", "password", "retries", ""])("%j is near nothing", (word) => {
  expect(didYouMean(word, choices)).toBe("");
});
