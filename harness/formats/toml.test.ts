import { expect, test } from "vitest";
import { intendedToml } from "./intent/toml.js";
import { readToml, scalarsOf, tomlPairs } from "./toml.js";

const toml = (text, encoding = "utf8") => ({ path: "/a.toml", content: Buffer.from(text, encoding) });
const values = (file) =>
  tomlPairs(file).flatMap(({ path, value }) =>
    scalarsOf(value).map(({ line, text }) => `${line} ${path.join("/")} ${text}`),
  );

test("positions count bytes, and strings are text", () => {
  const file = toml('\ufeff# é\n[a."é"]\nb = { "\\u0163" = "é\\u00e9", c = 1 }\n');
  expect(values(file)).toEqual(["3 a/é/b/ţ éé", "3 a/é/b/c 1"]);
  const { start, end } = tomlPairs(file).at(-1);
  expect(file.content.toString("utf8", start, end)).toBe("c = 1");
});

test("reading goes on past a refused line and a repeated table", () => {
  const file = toml('a = oops\n[t]\nb = [\n "x", # one\n]\n[t]\nc = """\n[u]\n"""\n[v\nd = 1\n');
  expect(readToml(file).errorLine).toBe(1);
  expect(values(file)).toEqual(["4 t/b x", "7 t/c [u]\n", "11 v/d 1"]);
});

test.each(["utf8", "utf16le"])("the slips of a file in %s are undone for what its author meant", (encoding) => {
  const file = toml('\ufeffa = [\n  “x”,\n]\nb = /y\nc = ["z"\n', encoding);
  expect(values(intendedToml(file))).toEqual(["2 a x", "4 b /y", "5 c z"]);
});

test.each([
  ["is over 1 MiB", "#".repeat(2 ** 20 + 1)],
  ["nests over 32 deep", `a = ${"[".repeat(50_000)}${"]".repeat(50_000)}`],
  ["is not valid TOML at line 1, and too long", `?${"\n".repeat(6000)}`],
])("a file that %s is refused", (problem, text) => expect(() => readToml(toml(text))).toThrow(`/a.toml ${problem}`));
