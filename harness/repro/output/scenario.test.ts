import { transformSync } from "esbuild";
import fc from "fast-check";
import { expect, test } from "vitest";
import { StandIns } from "../../formats/secrets/stand-ins.js";
import { readToml, tomlPairs } from "../../formats/toml.js";
import { contentLiteral, fillerSource } from "./literals.js";
import { secretsOf } from "./secrets.js";
import { printScenario } from "./scenario.js";
import { textsOf } from "../../diagnosis/quoting/secrets.js";
import { file, onVersion, observation, reproduction, setupOf } from "./testing/reproductions.js";

const standInsFor = (content) => new StandIns(textsOf(setupOf([file(content)])));

const filler = transformSync(fillerSource, { loader: "ts" }).code;

/** The bytes that the printed source gives `node.write`. */
function written(content, standIns = standInsFor(content)) {
  const value = new Function(`${filler}\nreturn ${contentLiteral(Buffer.from(content), standIns)};`)();
  return Buffer.concat([value].flat().map((piece) => Buffer.from(piece)));
}

test("any bytes come out of the source as they went in", () => {
  const text = fc.array(fc.constantFrom("`", "${", "}", "\\", "\u2028", "\r", "\n", "\0", "“", "𝑥", "*/", "u", "$"));
  const texts = text.map((parts) => Buffer.from(`a=${parts.join("")}`));
  const utf16 = texts.map((bytes) => Buffer.from(`\ufeff${bytes}`, "utf16le"));
  const raw = fc.uint8Array().map((bytes) => Buffer.concat([Buffer.from("a="), bytes]));
  const property = fc.property(fc.oneof(texts, utf16, raw), (bytes) => void expect(written(bytes)).toEqual(bytes));
  fc.assert(property, { seed: 5, numRuns: 300 });
});

test.for([200_000, 5_000_000])("a list of %i bytes is generated at its length, with its ends", (bytes) => {
  const line = `Environment="HTTPS_PROXY=http://bob:hunter22@p.test" "NO_PROXY=${"10.1.2.33,".repeat(bytes / 10)}end"\n`;
  const content = `[Service]\n${line}Restart=no\n`;
  expect(contentLiteral(Buffer.from(content), standInsFor(content)).length).toBeLessThan(1000);
  const made = written(content).toString();
  expect(made.length).toBe(content.length);
  expect(made.slice(0, 200)).toBe(content.slice(0, 200).replace("hunter22", "xxxxxxxx"));
  expect(made.slice(-200)).toBe(content.slice(-200));
});

test.for([
  ["hunter22", "hunter22", true],
  ["hunter23", "hunter22", false],
  ["%68unter%2322", "hunter#22", true],
  ["%68%75%6e%74", "hunt", true],
  ["ab%2541", "ab%41", true],
  ["%21%24", "!$", true],
])("written as %s, the password %s stays right or wrong", ([spelling, password, isRight]) => {
  const content = `HTTPS_PROXY=http://bob:${spelling}@p.test:3128\n`;
  const standIns = standInsFor(content);
  const login = standIns.login({ user: "bob", password });
  const sent = decodeURIComponent(new URL(written(content, standIns).toString().slice(12)).password);
  expect(sent === login.password).toBe(isRight);
  expect([sent, login.password]).not.toContain(password);
});

test("a registry's login in config.toml is masked alike in each spelling", () => {
  const toml = (user, password) =>
    `[plugins.cri.registry.auths.a]\nusername = "${user}"\npassword = "${password}"\nauth = "${btoa(`${user}:${password}`)}"\n`;
  const standIns = standInsFor(toml("bob", "hunter-22"));
  expect(written(toml("bob", "hunter-22"), standIns).toString()).toBe(toml("xxx", "xxxxxx-xx"));
  expect(standIns.login({ user: "bob", password: "hunter-22" }).password).toBe("xxxxxx-xx");
});

test("header values of one shape get stand-ins of just that shape", () => {
  const toml = (one, other) => `[host.a.header]\nA = "${one}"\nB = "Bearer ${other}"\n`;
  expect(written(toml("abc-1", "def-2")).toString()).toBe(toml("xxx-x", "xxx-x"));
});

test("a token that stands as the user is the one that the lab wants", () => {
  const content = "HTTPS_PROXY=http://ghp_Zebra9@p.test:3128\n";
  const standIns = standInsFor(content);
  expect(written(content, standIns).toString()).toBe("HTTPS_PROXY=http://xxx_xxxxxx@p.test:3128\n");
  expect(standIns.login({ user: "ghp_Zebra9", password: "" })).toEqual({ user: "xxx_xxxxxx", password: "" });
});

test("a TOML file with stand-ins parses, and has the same keys and types", () => {
  const text = fc.string({ unit: fc.constantFrom(..."aZ9\"'\\#=[]{}:/@%&? \né"), minLength: 1 });
  const spellings = [
    text.map((one) => JSON.stringify(one)),
    text.map((one) => `'${one.replace(/['\n]/g, "-")}'`),
    text.map((one) => `'''\n${one.replaceAll("'", "-")}'''`),
    text.map((one) => `[\n${JSON.stringify(one)},\n"b"]`),
    fc.constantFrom("12345", "0xBEEF", "1.5e3", "true"),
  ];
  const outline = (content) => tomlPairs({ path: "", content }).map(({ path, value }) => [path, value.kind]);
  const property = fc.property(fc.oneof(...spellings), fc.oneof(...spellings), (one, other) => {
    const content = Buffer.from(`[plugins.cri.registry]\nheaders.X-Key = ${one}\nauths.a = { password = ${other} }\n`);
    const masked = written(content);
    expect(readToml({ path: "", content: masked }).errorLine).toBeUndefined();
    expect(outline(masked)).toEqual(outline(content));
    expect(masked.toString()).not.toMatch(/(?<!%)Z|12345|BEEF/);
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});

test("each version asserts its own outcome, and the fixed twin meets a rejecting firewall", () => {
  const [broken, fixed] = [setupOf([file("[Servce]\n")]), setupOf([file("[Service]\n")])];
  const works = onVersion("2.1", undefined, { observed: observation(undefined, "2.1.0"), failure: null });
  const whole = reproduction(broken, [onVersion("1.6", fixed), onVersion("1.7", fixed), works]);
  const source = printScenario(whole, secretsOf(whole));
  expect(source).toMatch(/"1\.6 \|\| 1\.7".*\n.*\n.*asFound.*toFailWith\("dial-timeout", \{ via: "direct" \}\)/);
  expect(source).toMatch(/"2\.1".*\n.*\n.*asFound.*toSucceed\(\{ via: "proxy" \}\)/);
  expect(source).toMatch(/function asFound[^]*egress: "drop"[^]*function withFix[^]*egress: "reject"/);
  expect(() => transformSync(source, { loader: "ts" })).not.toThrow();
});
