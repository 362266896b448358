import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalLines } from "../edit/variables.js";
import { diagnose, intendedProxies } from "./index.js";
import { abridgeList } from "../../formats/intent/long-lines.js";
import { dropIn, evidenceOf, file, inEnvironmentFile, mend, P, setupOf } from "./testing/cases.js";
import { readLineAlone } from "../../formats/intent/statements.js";

const runs = { seed: 5, numRuns: 500 };
const textOf = (pieces: string[], minLength = 0) =>
  fc.array(fc.constantFrom(...pieces), { minLength, maxLength: 14 }).map((all) => all.join(""));
const marks = [..."ab1@#/?%: \"'\\$=,;é"];

test("no text breaks the rules, and no remedy changes the set-up that it was given", () => {
  const pieces = [
    ...marks,
    ..."\n\r\0“[*(",
    "Environment=",
    "EnvironmentFile=",
    "export ",
    "HTTPS_PROXY=",
    "no_proxy=",
    P,
    "${A}",
    "[Unit]",
  ];
  fc.assert(
    fc.property(textOf(pieces), textOf(pieces), fc.boolean(), (unit, other, internal) => {
      const files = [dropIn(unit), ...inEnvironmentFile(other), file("/etc/environment", "login-environment", other)];
      const setup = setupOf(files, { internal: internal ? ["quay.io"] : [] });
      const before = JSON.stringify(setup);
      for (const { line } of diagnose(evidenceOf(setup))) expect(line ?? 1).toBeGreaterThan(0);
      expect(JSON.stringify(setup)).toBe(before);
    }),
    runs,
  );
});

test("systemd reads back whatever the writer writes", () => {
  fc.assert(
    fc.property(textOf(marks), fc.constantFrom("unit" as const, "environment-file" as const), (value, syntax) => {
      const [line = ""] = canonicalLines([{ name: "NO_PROXY", variable: "NO_PROXY", value }], syntax);
      expect(readLineAlone(Buffer.from(line), syntax, "a.service").get("NO_PROXY")).toBe(value);
    }),
    runs,
  );
});

test("whatever a password holds, the proxy is found and the line is mended", () => {
  fc.assert(
    fc.property(textOf(marks, 1), fc.constantFrom("", '"', "'"), fc.boolean(), (password, quote, inUnit) => {
      const value = `http://svc:x${password}x@proxy.corp.test:3128`;
      const files = inUnit
        ? [dropIn(`Environment=${quote}HTTPS_PROXY=${value}${quote}`)]
        : inEnvironmentFile(`HTTPS_PROXY=${quote}${value}${quote}\n`);
      expect(intendedProxies(setupOf(files), [])[0]).toMatchObject({
        host: "proxy.corp.test",
        port: 3128,
        login: { user: "svc" },
      });
      expect(mend(setupOf(files)).causes).not.toContain("unmended");
    }),
    runs,
  );
});

test("a folded list covers the addresses that it was given, in any order", () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(127), { minLength: 1, maxLength: 128, size: "max" }), (hosts) => {
      const covered = abridgeList(Buffer.from(hosts.map((host) => `10.0.0.${host}`).join()))
        .text.split(",")
        .flatMap((block) => {
          const [first = 0, bits = 32] = block.slice("10.0.0.".length).split("/").map(Number);
          return Array.from({ length: 2 ** (32 - bits) }, (_, offset) => first + offset);
        });
      expect(covered).toEqual(hosts.toSorted((a, b) => a - b));
    }),
    { ...runs, numRuns: 100 },
  );
});
