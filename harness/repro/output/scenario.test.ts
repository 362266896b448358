import { transformSync } from "esbuild";
import fc from "fast-check";
import { expect, test } from "vitest";
import { contentLiteral, fillerSource } from "./literals.js";
import { printScenario } from "./scenario.js";
import { Secrets, textsOf } from "./secrets.js";
import { StandIns } from "./stand-ins.js";
import { file, finding, observation, reproduction, setupOf } from "./testing/reproductions.js";

function standInsFor(content, login) {
  const setup = setupOf([file(content)], { login });
  return new StandIns(new Secrets(reproduction(setup, [])), textsOf(setup));
}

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
  const standIns = standInsFor(content, { user: "bob", password });
  const login = standIns.login({ user: "bob", password });
  const sent = decodeURIComponent(new URL(written(content, standIns).toString().slice(12)).password);
  expect(sent === login.password).toBe(isRight);
  expect([sent, login.password]).not.toContain(password);
});

test("a registry's login in config.toml is masked alike in each spelling", () => {
  const basic = (password) => Buffer.from(`bob:${password}`).toString("base64");
  const toml = (password) => `password = "${password}"\nauth = "${basic(password)}"\n`;
  const standIns = standInsFor(toml("hunter-22"));
  expect(written(toml("hunter-22"), standIns).toString()).toBe(toml("xxxxxx-xx"));
  expect(standIns.login({ user: "bob", password: "hunter-22" }).password).toBe("xxxxxx-xx");
});

test("each version asserts its own outcome, and the fixed twin meets a rejecting firewall", () => {
  const [broken, fixed] = [setupOf([file("[Servce]\n")]), setupOf([file("[Service]\n")])];
  const works = finding("2.1", undefined, { observed: observation(undefined, "2.1.0"), failure: null });
  const whole = reproduction(broken, [finding("1.6", fixed), finding("1.7", fixed), works]);
  const source = printScenario(whole, new Secrets(whole));
  expect(source).toMatch(/"1\.6 \|\| 1\.7".*\n.*\n.*asFound.*toFailWith\("dial-timeout", \{ via: "direct" \}\)/);
  expect(source).toMatch(/"2\.1".*\n.*\n.*asFound.*toSucceed\(\{ via: "proxy" \}\)/);
  expect(source).toMatch(/function asFound[^]*egress: "drop"[^]*function withFix[^]*egress: "reject"/);
  expect(() => transformSync(source, { loader: "ts" })).not.toThrow();
});
