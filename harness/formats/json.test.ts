import { expect, test } from "vitest";
import { spliced } from "./bytes.js";
import { readJson } from "./json.js";

const read = (text) => readJson({ path: "/a.json", content: Buffer.from(text) });

test.each([
  ['{\r\n\t"a": ["x"],\r\n}', "a comma that no value follows", '{\r\n\t"a": ["x"]\r\n}'],
  ['{“a”: ["é”, “y"]}', "curly quotes", '{"a": ["é", "y"]}'],
  ["{'a': 'x'}", "single quotes", '{"a": "x"}'],
  ['{"a": 1}\n{"b": 2}\n', "more after the closing brace", '{"a": 1,\n"b": 2}\n'],
  ['{"a": 1},\n"b": 2\n', "more after the closing brace", '{"a": 1,\n"b": 2}\n'],
  ['{"a": 1\n"b": "http://x"} // why', "no comma after a value", '{"a": 1,\n"b": "http://x"} '],
  ['"a": ["x"]\n', "no opening brace", '{"a": ["x"]}\n'],
  ['{"a": ["x"}', 'no closing "]"', '{"a": ["x"]}'],
  ['{a: True，\u00a0"b"：1}', "a word that lacks its quotes", '{"a": true, "b":1}'],
  ['{"a": "CORP\\user"}', "a backslash", '{"a": "CORP\\\\user"}'],
])("%j has %s", (text, what, mended) => {
  const { flaws } = read(text);
  expect(flaws[0].what).toContain(what);
  expect(String(spliced(Buffer.from(text), flaws))).toBe(mended);
});

test("sound JSON has no flaw, whatever its strings hold", () => {
  const { root, flaws } = read('{"a\\u0062": "“x”, // \\"", "c": [-1.5e3, null, {}]}');
  expect(flaws).toEqual([]);
  expect(root.members.map(({ key, value }) => [key.text, value.text])).toEqual([
    ["ab", '“x”, // "'],
    ["c", ""],
  ]);
});

test("a file past the limits is refused", () => {
  expect(() => read(`{"a":${"[".repeat(100)}`)).toThrow("nested too deeply");
  expect(() => read(" ".repeat(2 ** 20 + 1))).toThrow("over 1 MiB");
});
