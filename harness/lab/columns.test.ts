import { homedir } from "node:os";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { parseColumns } from "./columns.js";

test.each([
  ["v1.7.24", "v1.7.24", { release: "1.7.24" }],
  ["2.2.0-rc.1", "v2.2.0-rc.1", { release: "2.2.0-rc.1" }],
  ["pr-12=out/a=b", "pr-12", { path: resolve("out/a=b") }],
  ["mine=~/bin", "mine", { path: `${homedir()}/bin` }],
  ["./my build.tar.gz", "my-build", { path: resolve("my build.tar.gz") }],
  ["/src/a=b/bin/", "bin", { path: "/src/a=b/bin" }],
])("%s is the column %s", (spelling, label, source) => {
  expect(parseColumns(`1.7, ${spelling}`)[1]).toEqual({ label, spelling, image: { kind: "custom", label, source } });
});

test.each([
  ["any=./bin", /reserved/],
  ["1.7=./bin", /reserved/],
  ["v1.7.24,1.7.24", /Two versions have the label "v1.7.24"/],
  ["a/bin,b/bin", /Two versions/],
  ["mine=", /has no path/],
  ["=./bin", /cannot be a label/],
  ["<b>=./bin", /cannot be a label/],
  ["0.9", /Unknown containerd version "0.9"/],
  ["1.7,", /Unknown containerd version ""/],
])("%s is refused", (list, message) => {
  expect(() => parseColumns(list)).toThrow(message);
});
